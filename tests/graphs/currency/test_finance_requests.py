"""On Tuesday 24 November 2026, for books in yen whose year ends in March."""

import random
from contextlib import suppress
from datetime import date

import pytest

from bot.features.currency.understood import understood
from graphs.currency.reading import read
from graphs.currency.recognise import rate_request
from graphs.currency.request import Refusal, Typed
from graphs.currency.restating import understand_with_help
from graphs.currency.scan import _vocabulary
from graphs.currency.tokens import FACTS as FACT_ROLES
from graphs.currency.understand import Conventions, understand
from knowledge.language.period_words import Calendar

TEAM = Conventions(("USD", "EUR", "JPY"), "JPY", Calendar(date(2026, 11, 24), 3))
FY2025 = "1 Apr 2025 – 31 Mar 2026"
READINGS = {
    "USD/JPY · 31 Mar 2026": [
        *("R8.3.31 ドル円", "前期末のドル円を教えて", "期末レート ドル円", "ドル円 2026.3末", "usd jpy 0331"),
        *("2026年3月期の期末レートは？ドル円", "What was the USD/JPY closing rate for FY2025?", "三月末のドル円"),
        "What's the USD/JPY rate? I need it as of March 31.",
        "Sorry to bother you — our auditors are asking for USD/JPY as at 31 March 2026. Can you pull that up?",
    ],
    "USD/JPY · 31 Oct 2026": [
        *("usd jpy month end", "usd jpy last month end", "先月末のドル円は？"),
        "I'm closing the books for October, what was USD/JPY on the 31st?",
        "お疲れ様です。月次決算で必要なので、先月末のドル円を教えていただけますか？",
        "Happy Friday! Could you give me the USD/JPY closing rate for October by tomorrow? Thanks!",
    ],
    "USD/JPY · 31 Oct 2025": ["前年同月末 ドル円"],
    "USD/JPY · 20 Nov 2026": ["先週金曜のドル円", "usd jpy Friday last week"],
    "USD/JPY · 31 Dec 2025": ["ドル円 昨年末", "usd jpy year end 2025"],
    "USD/JPY · 24 May 2026": ["半年前のドル円は？", "What was USD to JPY six months ago?"],
    "USD/JPY · March 2026 · closing, average": ["usd jpy Mar-26", "usd jpy 202603", "今年の3月のドル円"],
    f"USD/JPY · {FY2025} · average": ["2025年度 ドル円 平均", "USD/JPY average for the year ended 31 March 2026"],
    f"USD/JPY · {FY2025} · by month · closing, average": ["usd jpy FY2025", "2026年3月期 ドル円 月次"],
    "USD/JPY · 1 Apr 2026 – 30 Sep 2026 · average": ["2026年上期 ドル円 平均", "4〜9月のドル円平均"],
    "EUR/JPY · 1 Oct 2025 – 31 Dec 2025 · average": ["what did the euro average against the yen in Q3 FY2025?"],
    "USD/JPY · 1 Apr 2026 – 24 Nov 2026 · opening, closing, change": ["how much has the yen weakened since April?"],
    "USD/JPY · March 2026 ⇔ September 2026 · closing, average": ["usd jpy March vs September"],
    "USD/JPY, EUR/JPY · latest": ["ドル円 ユーロ円", "What are USD/JPY and EUR/JPY today?", "usd, eur in jpy"],
    "100 USD + 200 EUR → JPY · latest": ["100 usd + 200 eur in jpy", "100ドルと200ユーロの合計を円で"],
    "USD/JPY, EUR/JPY, CNY/JPY · 31 Dec 2025": ["year-end 2025 rates USD EUR CNY", "2025年12月末 ドル ユーロ 元"],
    f"USD/JPY, EUR/JPY · {FY2025} · closing, average": [
        "監査法人から2025年度の期中平均と期末レートを求められています。ドルとユーロでお願いします。"
    ],
    "USD/JPY · 1 Aug 2026 – 31 Oct 2026 · by month · closing, average": ["the last three month-end rates for USD/JPY"],
    "USD/JPY · October 2025 ⇔ October 2026 · closing, average": ["ドル円 10月 前年同月比"],
    "USD/JPY · 1 Apr 2026, 30 Sep 2026": ["期首と9月末のドル円"],
    "6,200.00 USD → JPY · latest": ["500 units at $12.40 each, what's that in yen?", "単価3.10ドルで2000個だと何円？"],
    "80,000 USD → JPY · at your rate 149.50": [
        *("予約レート149.50で8万ドルを円換算してください", "The bank gave us 149.50, so what is USD 80,000 in yen?")
    ],
    "50,000 EUR → JPY · at budget rate": ["5万ユーロ 予算レートで"],
    "9,600 CHF → JPY · 20 Aug 2025": ["請求書No.5521、2025年8月20日付、9,600スイスフランを円でお願いします"],
    "18,000 HKD → JPY · latest": ["至急！ 香港ドル 18,000 円換算おねがいします", "見積もり（HKD 18,000）を円換算して"],
    "540 EUR → JPY · latest": ["1泊180ユーロで3泊、円でいくらになる？", "2名で540ユーロでした。円でいくら？"],
    "612 EUR → JPY · at your rate 163.8": ["My card charged 163.8 per euro. What's 612 euros at that rate?"],
    "USD/JPY · 17 Nov 2026": ["Doing the bank rec. What was USD/JPY on Tuesday?"],
    "13,750 GBP → JPY · September 2026 · average": ["Need to accrue £13,750 at the September average rate, cheers"],
    "9,500 USD, 8,700 EUR → JPY · latest": ["Which is cheaper in yen, $9,500 or €8,700?"],
    "348 USD → JPY · latest": [
        *("The subscription is $29 a month. What's 12 months in yen?", "月額29ドルのツール、1年分だと日本円でいくら？"),
        "348どるを円にして",
    ],
    "EUR/JPY · October 2026 · by week · average": ["weekly EUR/JPY average for October"],
    "2,000 USD → JPY · latest": ["2 grand US in yen plz"],
    "1,120 USD + 9,800 JPY → JPY · latest": ["航空券1,120ドル、現地交通費9,800円の総額を円でお願いします"],
    "1,000,000 INR → JPY · latest": ["10 lakh inr jpy"],
    "10,000 USD → JPY · October 2026 · average": ["1万ドル 10月平均 円", "$10k in yen at the October average rate"],
    "10,000 USD → JPY · at your rate 150": ["10000 usd at 150 jpy", "1ドル150円で1万ドルはいくら？"],
    "10,000 USD → JPY · at budget rate 145": ["1万ドルを想定レート145円で換算すると？"],
    "USD/JPY · latest · budget rate 145 and the reference rate": ["usd jpy vs budget 145", "想定レート145円 ドル円"],
    "12,000 EUR → JPY · 10 Nov 2026": [
        "We got an invoice from a German supplier for 12,000 euros dated Nov 10, how much is that in yen?",
        "ドイツの取引先から12,000ユーロの請求書が来たのですが、11月10日のレートで円だといくらになりますか？",
    ],
    "500 USD → JPY · latest": ["来週の出張の準備をしています。500ドルは今何円くらいでしょうか？"],
    "INR/JPY, THB/JPY · 31 Mar 2026": ["インドとタイの通貨の期末レートをお願いします"],
    "5,000 MXN → JPY · latest": ["5,000 pesos in yen? Mexico, not Philippines", "メキシコのペソで5,000は何円？"],
    "1,200 USD → JPY · latest": [
        *("15% of 8,000 usd in yen", "What's $1,000 plus 20% VAT in yen?", "$1,500 with a 20% discount, in yen"),
        *("Split $3,600 three ways, in yen", "1,500ドルから300ドルを引いた残りを円で", "4,000ドルの3割は何円？"),
        *("120 dollars in yen. Oops, 1,200 dollars", "1,200ユーロ、いや1,200ドルを円に", "1200 dolars in yne"),
    ],
    "86.40 GBP → JPY · 19 Nov 2026": ["I paid 86.40 GBP for a taxi in London last Thursday, what's that in yen?"],
    "240,000 USD → JPY · latest · your rate 160 and the reference rate": [
        "We have a $240k payment due in December. How much more would it cost if the rate goes to 160?"
    ],
    "USD/JPY · October 2025 ⇔ October 2026 · average": [
        *("usd/jpy october average this year vs last year", "usd/jpy october average vs last year"),
        *(
            "usd/jpy october average 2026 vs 2025",
            "ドル円の10月平均、今年と去年で比べて",
            "usd jpy avg oct 2026 vs last year",
        ),
    ],
    "84,000 USD → JPY · at your rate 152.30": [
        "Convert USD 84,000 using 152.30, that's our forward contract rate",
        "Please convert USD 84,000 using 152.30, that's the rate on our forward",
    ],
    "USD/JPY · 1 Oct 2026, 15 Oct 2026": ["USD/JPY on the 1st and 15th of October", "10月1日、15日のドル円"],
    "USD/JPY · 30 Mar 2026": ["USD/JPY the day before 31 March", "3月31日の前日のドル円"],
    "42.50 GBP + 18 GBP → JPY · latest": ["42.50 + 18 GBP in yen"],
    "12,000 EUR → JPY · latest · against 2,000,000 JPY": [
        *(
            "Budget is 2 million yen. Does that cover a 12,000 euro quote?",
            "予算200万円で1万2千ユーロの装置は買えますか？",
        )
    ],
    "USD/JPY · 19 Nov 2026": ["3営業日前のドル円", "USD/JPY three business days ago"],
    "USD/JPY · 9 Nov 2026 – 15 Nov 2026 · average": ["USD/JPY average for the week of Nov 9", "11/9の週のドル円の平均"],
    "Exposure of a year's vendor spend · USD/JPY, EUR/JPY · USD: if the rate is 145 · EUR: if the rate is 170": [
        *("scenario usd 145 eur 170", "ドルが145円、ユーロが170円になったら影響額は？")
    ],
    "Exposure of a year's vendor spend · USD/JPY · if the rate is 170": [
        *("What happens to our costs if USD/JPY goes to 170?", "ドル円が170円になったら影響は？", "もしドル170円なら")
    ],
    "Exposure of a year's vendor spend · USD/JPY · if the rate moves -10": ["10円円高になったら仕入れはどうなる？"],
}
CASES = [(text, reading) for reading, texts in READINGS.items() for text in texts]


@pytest.mark.parametrize(("text", "reading"), CASES)
def test_a_command_and_a_mention_are_read_alike(text, reading):
    for reader in (understand, rate_request):
        assert understood(reader(Typed(text=text), TEAM), "en") in (reading, f"{reading} · closing")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("How much is 1.5 million dollars in yen as of Q2 end?", "fiscal_or_calendar"),
        ("What is the 3-month forward rate for USD/JPY?", "unsupported"),
        ("What's USD/JPY for October? Please add a 2% fee.", "unsupported"),
        ("What is the skewness of USD/JPY in October?", "unknown_word"),
        ("来年のドル円の見通しは？", "no_forecast"),
        ("今月末のドル円は？", "future_date"),
        ("What was USD/JPY on that day?", "which_time"),
        ("How many pesos is $100?", "unknown_word_like"),
        ("Is the dollar going to hit 170?", "no_forecast"),
        ("How much would we lose on our receivables if the dollar goes to 138?", "only_spend"),
        ("What was USD/JPY on the last Friday of October?", "bad_date"),
        ("What was the 3-month average of USD/JPY as of 30 September?", "bad_range"),
        ("BOJ rate for USD/JPY", "other_provider"),
        ("100 usd + 200 eur in jpy at 150", "rate_needs_pair"),
    ],
)
def test_a_mention_that_is_partly_understood_is_refused(text, reason):
    with pytest.raises(Refusal) as raised:
        rate_request(Typed(text=text), TEAM)
    assert raised.value.refused.reason == reason


@pytest.mark.parametrize(
    "text",
    [
        *("What's the hotel limit in yen?", "Can I pay in USD or EUR?", "海外出張の日当は何ドルですか？"),
        *("I spent $50 on a taxi, how much can I claim in yen?", "Is the $500 equipment budget per year?"),
        *("経費精算のときの為替レートはどれを使えばいいですか？", "100ドル以上の経費は領収書が必要ですか？"),
        *("What's the average salary in USD for 2025?", "What rate do contractors get in USD?"),
        *("What was our revenue in USD last quarter?", "ドル建ての請求書はどこに提出しますか？"),
        "What did last month's finance meeting minutes say about the weak yen?",
        "How do I convert my salary from JPY to USD in Workday?",
    ],
)
def test_questions_that_only_mention_money_go_to_the_documents(text):
    assert rate_request(Typed(text=text), TEAM) is None


@pytest.mark.parametrize(
    ("earlier", "text", "reading"),
    [
        ("USD/JPY average in October?", "and EUR/JPY?", "EUR/JPY · October 2026 · average"),
        ("USD/JPY average in October?", "what about September?", "USD/JPY · September 2026 · average"),
        ("100 USD in yen on 31 March", "and in euros?", "100 USD → EUR · 31 Mar 2026"),
    ],
)
def test_a_follow_up_keeps_what_it_leaves_out(earlier, text, reading):
    assert understood(rate_request(Typed(text=text, earlier=earlier), TEAM), "en") == reading


@pytest.mark.parametrize(
    ("month", "first"), [(3, "2025-04-01"), (6, "2024-07-01"), (9, "2024-10-01"), (12, "2025-01-01")]
)
def test_a_financial_year_follows_its_last_month(month, first):
    team = Conventions(TEAM.usual, "JPY", Calendar(TEAM.calendar.today, month))
    assert str(understand(Typed(text="usd jpy FY2025"), team).whole.first) == first


PLAIN = ["usd jpy", "What is 100 USD in yen?", "100ドル は 何円", "EUR/GBP for October", "先月 の ドル円 を 教えて"]
PLAIN += ["Hi! Could you give me USD/JPY on 2026-03-31 please?", "convert $5,000 to JPY at 150"]
FACTS = [
    "2024",
    "yesterday",
    "last year",
    "FY2025",
    "Q2",
    "CHF",
    "250",
    "2%",
    "tomorrow",
    "Brazil",
    "昨日",
    "前期",
    "タイ",
]
MEANINGFUL = [*FACTS, "forward", "median", "monthly", "TTM", "budget", "highest", "not"]
MEANINGFUL += ["四半期ごと", "手数料", "仲値"]


def is_changed_or_named(plain, text, added):
    try:
        request = understand(Typed(text=text), TEAM)
    except Refusal:
        return True
    is_named = added.lower() in " ".join(request.aside)
    return is_named or request.model_copy(update={"aside": ()}) != understand(Typed(text=plain), TEAM)


def insertions(choices):
    chance = random.Random(18)
    for _ in range(600):
        plain, added = chance.choice(PLAIN), chance.choice(choices)
        words = plain.split()
        words.insert(chance.randint(added == "not" and words[0] == "Hi!", len(words)), added)  # "Not hi" asks nothing.
        yield plain, " ".join(words), added


def test_a_word_that_changes_the_meaning_changes_the_reading_or_is_named():
    assert not {text for plain, text, added in insertions(MEANINGFUL) if not is_changed_or_named(plain, text, added)}


@pytest.mark.parametrize(
    "text",
    [
        *("usd jpy {}", "{} EUR/GBP October", "What is the {} rate for the dollar?", "What is 100 USD in {} yen?"),
        *("Give me the {} average for EUR in March", "What is $100 in {}?", "What was the euro at {}?"),
        *("ドル円 {}", "ドルの{}レートを教えて", "先月の{}平均をユーロ円で", "100ドルは何{}？"),
    ],
)
def test_an_unknown_word_is_named_where_it_could_change_the_request(text):
    for word in ("zorp", "quillish", "brontine") if text.isascii() else ("奇怪", "ゾルプ"):
        assert is_changed_or_named(text.format(""), text.format(word), word), word


def test_no_fact_is_lost_even_if_the_model_takes_it_for_an_aside(monkeypatch):
    dice = random.Random(3)
    monkeypatch.setattr(
        "graphs.currency.asides.chance", lambda _, cues: 0.99 * ("is <code>" not in cues and dice.random() < 0.5)
    )
    for _, text, added in insertions(FACTS):
        reading = read(text, TEAM.calendar, "JPY")
        accounted_for = " ".join(
            [*reading.aside, *(token.written for token in reading.tokens if token.role in FACT_ROLES)]
        )
        assert added.lower().rstrip("%") in accounted_for, text


@pytest.mark.parametrize("count", [1500, pytest.param(40_000, marks=pytest.mark.full)])
def test_no_input_raises(count):
    chance = random.Random(7)
    pieces = [word for text, _ in CASES for word in text.split()] + MEANINGFUL + [*"0129.,-/$円年月日末%()=@\n\0"]
    pieces += [
        "0000",
        "9999",
        "9999年度",
        "999 years ago",
        "q4",
        "ytd",
        "前年同期",
        "31st",
        "2/29",
        "0 months",
        "1-",
        "ドル",
    ]
    words = list(_vocabulary()[1])
    for _ in range(count):
        chosen = [chance.choice(pieces if chance.random() < 0.7 else words) for _ in range(chance.randint(1, 7))]
        text = chance.choice([" ", " ", ""]).join(chosen)
        for reader in (understand, rate_request):
            with suppress(Refusal):
                request = reader(Typed(text=text, earlier=chance.choice([None, None, *PLAIN])), TEAM)
                assert request is None or understood(request, "ja"), text


FORM = {"not_covered": None, "pairs": [{"amount": "500", "base": "USD", "quote": "JPY"}], "time": "October"}
FORM |= {"measures": ["average"], "step": None, "own_rate": None, "given_rate": None}


@pytest.mark.parametrize(
    ("changed", "is_used"),
    [
        ({}, True),
        ({"time": None}, False),
        ({"time": "September"}, False),
        ({"measures": []}, False),
        ({"given_rate": "150"}, False),
        ({"pairs": [{"amount": "5000", "base": "USD", "quote": "JPY"}]}, False),
        ({"not_covered": "blended"}, False),
    ],
)
def test_a_models_form_is_used_only_if_it_keeps_what_was_said(openai, make_core, changed, is_used):
    openai.script["RateForm"] = FORM | changed
    typed, gateway = Typed(text="500 USD into yen at the blended October average"), make_core(synced=False).gateway
    if is_used:
        request = understand_with_help(typed, TEAM, gateway, "run")
        assert understood(request, "en") == "500 USD → JPY · October 2026 · average"
        assert request.left_to_model == ("blended",)
    else:
        with pytest.raises(Refusal, match="unknown_word"):
            understand_with_help(typed, TEAM, gateway, "run")


@pytest.mark.parametrize(
    "year", ["FY2025", "FY25", "FY 2025", "fiscal 2025", "the financial year 2025", "last fiscal year"]
)
@pytest.mark.parametrize(
    ("edge", "day"), [("end of", "2026-03-31"), ("close of", "2026-03-31"), ("start of", "2025-04-01")]
)
def test_a_financial_year_has_the_same_ends_however_it_is_written(year, edge, day):
    request = understand(Typed(text=f"USD rate at the {edge} {year}"), TEAM)
    assert (str(request.on), request.legs) == (day, (("USD", "JPY", None),))
