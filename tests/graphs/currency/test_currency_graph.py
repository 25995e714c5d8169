import calendar
import random
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction

import httpx
import pytest

from bot.features.currency import phrasing
from knowledge.rates import store
from knowledge.rates.frankfurter import Frankfurter
from knowledge.store.schema import now
from tests.fakes.frankfurter import ecb_history
from tests.fakes.openai import error
from tests.fakes.server import DROP, Response

OUTAGE = Response({"status": 503, "message": "timeout"}, 503)


def notes(outcome):
    return " ".join(phrasing.explain(note, "en") for note in outcome.notes)


def days(report):
    return {then.span: str(then.date) for then in report.pairs[0].comparisons}


@pytest.fixture
def later(monkeypatch):
    """Lets the time pass for which a missing rate is not asked for again."""
    return lambda: monkeypatch.setattr(store, "now", lambda: now() + 2 * store.ASK_AGAIN_AFTER)


def published(base, quote, day):
    """The last rate up to that day, exactly, straight from the ECB's file."""
    for earlier in (day - timedelta(days=back) for back in range(15)):
        rates = {"EUR": 1} | ecb_history()[earlier] if earlier in ecb_history() else {}
        if base in rates and quote in rates:
            return earlier, Fraction(rates[quote]) / Fraction(rates[base])
    return None


def months_before(day, months):
    year, month = divmod(day.year * 12 + day.month - 1 - months, 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def agrees(shown, exact):
    return abs(Fraction(shown) - exact) <= Fraction(10) ** shown.as_tuple().exponent / 2


@pytest.mark.parametrize("count", [100, pytest.param(1000, marks=pytest.mark.full)])
def test_seeded_pairs_and_dates_agree_with_the_ecb_file(ask, frankfurter, database, count):
    chance, reports = random.Random(4), 0
    while reports < count:
        day = date(1999, 1, 4) + timedelta(days=chance.randrange(10_184))
        base, quote = chance.sample(sorted(frankfurter.known), 2)
        if not (latest := published(base, quote, day)):
            continue
        reports += 1
        if reports == count // 10:  # The rest come from the store, which is quicker.
            rates = store.Rates(database, Frankfurter(frankfurter.url, "ECB"))
            rates.read(frankfurter.known, date(1999, 1, 4), date(2026, 11, 23))
        amount = chance.randrange(2, 10**7)
        (pair,) = ask(f"{amount:,} {base} {quote} {day}").pairs
        assert pair.date == latest[0] and agrees(pair.rate, latest[1]) and agrees(pair.amount, amount * latest[1])
        assert len(pair.rate.as_tuple().digits) >= 6
        wanted = {"1d": pair.date - timedelta(days=1)}
        wanted |= {span: months_before(day, months) for span, months in (("3m", 3), ("1y", 12), ("3y", 36))}
        expected = {span: found for span, then in wanted.items() if (found := published(base, quote, then))}
        assert [then.span for then in pair.comparisons] == list(expected)
        for then in pair.comparisons:
            when, rate = expected[then.span]
            assert then.date == when and agrees(then.rate, rate)
            assert agrees(then.change_percent, (latest[1] / rate - 1) * 100)


@pytest.mark.parametrize(("asked", "shown"), [("2026-03-08", "2026-03-06"), ("2025-12-25", "2025-12-24")])
def test_closed_day_takes_the_last_rate_under_its_own_date(ask, asked, shown):
    report = ask(f"usd jpy {asked}")
    assert str(report.date) == shown
    assert "No rate was published for" in notes(report)


def test_looking_back_from_the_end_of_a_month_lands_on_the_end_of_february(ask):
    assert days(ask("usd jpy 2024-05-31"))["3m"] == "2024-02-29"
    assert days(ask("usd jpy 2023-05-31"))["3m"] == "2023-02-28"
    assert days(ask("usd jpy 2024-02-29"))["1y"] == "2023-02-28"


def test_rise_from_140_to_150_says_that_the_yen_weakened(ask, frankfurter):
    frankfurter.publish(date(2026, 11, 20), "BANK", USD=1.1, JPY=154)
    frankfurter.publish(date(2026, 11, 23), "BANK", USD=1.1, JPY=165)
    report = ask("usd jpy", provider="BANK")
    (pair,) = report.pairs
    assert phrasing.comparison_rows(report, pair, "en") == [["Previous day", "2026-11-20", "140.000", "+7.14%", "USD"]]
    assert phrasing.movement(report, pair, "en") == "Against the US Dollar, the Japanese Yen weakened on the day."
    assert phrasing.movement(report, pair, "ja") == "米ドルに対して日本円は、前日比で下落。"
    assert "no USD/JPY rate for the week up to 23 Nov 2023" in notes(report)


def test_currencies_that_the_provider_lacks_are_named_and_the_rest_reported(ask):
    report = ask("usd twd jpy bgn dem")
    assert ([pair.currency for pair in report.pairs], report.missing) == (["JPY"], ("TWD", "BGN", "DEM"))
    assert "ECB publishes no rate for TWD" in notes(report)
    assert "The last before it is of 31 Dec 2025" in notes(report)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("twd jpy", "no rate for TWD"),
        ("eur twd", "no rate for TWD"),
        ("twd eur", "no rate for TWD"),
        ("usd cny 2001-06-01", "no rate for CNY"),
        ("usd rub 2022-06-01", "The last before it is of 1 Mar 2022"),
        ("monthly usd twd", "no rate for TWD"),
    ],
)
def test_nothing_to_report_names_the_currency_at_fault(ask, text, cause):
    assert cause in phrasing.explain(ask(text), "en")


def test_small_and_published_figures_keep_their_digits(ask):
    assert ask("eur inr").pairs[0].rate == Decimal("101.6395")
    report = ask("2 idr usd")
    assert phrasing.headline(report.pairs[0]).endswith("= 0.000110 USD (1 IDR = 0.0000548790 USD)")


def test_jump_is_shown_and_pointed_out(ask):
    assert "EUR/CHF moved -14.40% in one day, on 15 Jan 2015" in notes(ask("eur chf 2015-01-15"))
    assert ask("eur chf 2015-01-14").notes == ()


def test_stale_rates_say_their_age_and_are_compared_from_their_own_date(ask, frankfurter):
    report = ask("usd jpy", today=date(2026, 12, 31))
    assert "38 days old" in notes(report)
    assert days(report)["3y"] == "2023-11-23"
    assert len(frankfurter.requests) == 2


def test_history_is_asked_for_once(ask, frankfurter, later):
    ask("usd eur jpy gbp chf cny krw aud cad inr")
    ask("jpy gbp")
    (request,) = frankfurter.requests
    assert (request.query["base"], request.query["providers"]) == ("EUR", "ECB")
    later()
    ask("usd jpy 2026-11-15")
    ask("usd sek", today=date(2026, 11, 24))
    asked = {request.query["quotes"]: request.query["from"] for request in frankfurter.requests[1:]}
    assert asked == {"USD": "2026-11-24", "SEK": "2023-10-27"}


def test_rate_that_was_not_out_yet_is_picked_up(ask, frankfurter, later):
    frankfurter.published_until = date(2026, 11, 20)
    assert ask("usd jpy").date == date(2026, 11, 20)
    frankfurter.published_until = date(2026, 11, 23)
    later()
    assert ask("usd jpy").date == date(2026, 11, 23)


def test_empty_reply_is_not_remembered_as_history(ask, frankfurter, later):
    frankfurter.failure = Response([])
    assert ask("usd jpy 2020-06-01").kind == "refused"
    frankfurter.failure = None
    later()
    assert ask("usd jpy 2020-06-01").date == date(2020, 6, 1)


ZERO = Response([{"date": "2026-11-24", "base": "EUR", "quote": "USD", "rate": 0}])


@pytest.mark.parametrize("failure", [OUTAGE, DROP, Response(b"<html>"), Response({}, 429), ZERO])
def test_outage_shows_the_stored_rate_and_says_so(ask, frankfurter, failure):
    before = ask("usd jpy")
    frankfurter.failure = failure
    report = ask("usd jpy gbp", today=date(2026, 12, 28))
    assert report.pairs[0].rate == before.pairs[0].rate
    assert "service is down" in notes(report) and "stored rates of 23 Nov 2026" in notes(report)
    assert "No rate for GBP is stored" in notes(report)
    assert ask("gbp chf").reason == "service_down"


def test_providers_are_never_mixed(ask, frankfurter):
    frankfurter.publish(date(2026, 11, 23), "BANK", USD=1, JPY=100, TWD=32)
    ask("usd jpy")
    assert [pair.rate for pair in ask("usd jpy twd", provider="BANK").pairs] == [100, 32]


def test_monthly_rates_agree_with_the_ecb_file(ask):
    table = ask("monthly usd jpy eur gbp chf cad aud 2017 2026")
    assert len(table.rows) == 6 * 119
    for month in table.rows:
        first = month.end_date.replace(day=1)
        open_days = [day for day in ecb_history() if first <= day < months_before(first, -1)]
        rates = [published("USD", month.currency, day)[1] for day in open_days if day <= date(2026, 11, 23)]
        assert (month.end_date, month.days) == (open_days[len(rates) - 1], len(rates))
        assert agrees(month.rates["closing"], rates[-1]) and agrees(month.rates["average"], sum(rates) / len(rates))
        assert month.complete == (first < date(2026, 11, 1))


def test_month_with_missing_days_is_never_called_final(ask, frankfurter):
    assert [month.complete for month in ask("monthly eur rub 2022").rows] == [True, True, False]
    frankfurter.failure = OUTAGE
    assert ask("monthly eur rub 2021 2022").reason == "service_down"


@pytest.mark.parametrize(
    ("language", "text", "kept"),
    [
        ("en", "The dollar bought 159.073 yen on 23 November, up 0.27% on the day and 6.39% over three years.", True),
        ("ja", "ドルは1ドル=159.073円となり、前日比で0.27%上昇しました。", True),
        ("en", "The dollar rose to 161.2 yen.", False),
        ("en", "The dollar rose 23% against the yen.", False),
        ("en", "The gap between the dollar and the yen is 23%.", False),
        ("en", "The dollar rose by twenty-three percent.", False),
        ("en", "The dollar rose on the day, says rates.example/usd.", False),
        ("en", "The yen is likely to fall further.", False),
        ("en", "The yen fell amid talk of an election.", False),
        ("ja", "日米の金利差を背景に円が下落しました。", False),
        ("ja", "The dollar rose against the yen.", False),
    ],
)
def test_commentary_is_kept_only_if_it_adds_nothing(ask, openai, make_core, language, text, kept):
    openai.script["Commentary"] = {"text": text}
    report = ask("usd jpy", gateway=make_core(synced=False).gateway, language=language)
    assert report.commentary == (text if kept else None)


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("The yen weakened on the day.", True),
        ("The yen strengthened on the day.", False),
        ("Against the dollar, the yen rose 0.27%.", False),
        ("Against the yen, the dollar rose 0.27%.", True),
        ("The day brought a stronger yen.", False),
        ("The yen fell against the U.S. dollar on the day.", True),
        ("The yen fell against the euro on the day.", False),
        ("USD/JPY fell 0.27%.", False),
        ("The yen stood at 159.073. It gained over three years.", False),
        ("The dollar rose 6.39% on the day.", False),
        ("The dollar did not rise on the day.", False),
        ("The dollar rose on the day, while the yen is weaker than three years ago.", True),
        ("前日比で円安ドル高となりました。", True),
        ("前日比で円高が進みました。", False),
        ("円はドルに対して3年前より上昇しました。", False),
    ],
)
def test_commentary_that_has_a_currency_move_the_wrong_way_is_dropped(ask, openai, make_core, text, holds):
    openai.script["Commentary"] = {"text": text}
    report = ask("usd jpy", gateway=make_core(synced=False).gateway, language="en" if text.isascii() else "ja")
    assert report.commentary == (text if holds else None)


def test_report_outlives_the_model(ask, openai, make_core):
    openai.failure = error(401)
    report = ask("usd jpy", gateway=make_core(synced=False).gateway)
    assert (report.pairs[0].rate, report.commentary) == (Decimal("159.073"), None)


def test_the_fake_keeps_the_services_traps(frankfurter):
    def get(**query):
        return httpx.get(f"{frankfurter.url}/v2/rates", params={"date": "2026-11-22", "providers": "ECB"} | query)

    assert get(quotes="USD").text == '[{"date":"2026-11-20","base":"EUR","quote":"USD","rate":1.099}]'
    assert get(quotes="USD", providers="").json()[0]["rate"] != 1.099
    assert get(base="IDR", quotes="USD").json()[0]["rate"] == 0.000055
    assert get(quotes="TWD").json() == []
    assert get(quotes="XYZ").status_code == get(symbols="USD").status_code == 422


@pytest.mark.parametrize("count", [60, pytest.param(1000, marks=pytest.mark.full)])
def test_seeded_periods_agree_with_the_ecb_file(ask, count):
    chance, codes = random.Random(18), ["EUR", "USD", "JPY", "GBP", "CHF", "KRW", "AUD"]
    for _ in range(count):
        year, month, part = chance.randrange(2018, 2025), chance.randint(1, 12), chance.randint(1, 4)
        day, length = date(year, month, chance.randint(1, 28)), timedelta(days=chance.randint(7, 400))
        by_months = [
            (f"{year}年{month}月", month, 1),
            (f"Q{part} {year}", 3 * part - 2, 3),
            (f"Q{part} FY{year}", 3 * part + 1, 3),
            (f"{year}年度下期", 10, 6),
            (f"{year + 1}年3月期", 4, 12),
            (f"in {year}", 1, 12),
        ]
        january = date(year, 1, 1)
        periods = [
            (words, months_before(january, 1 - start), months_before(january, 1 - start - months) - timedelta(days=1))
            for words, start, months in by_months
        ]
        words, first, last = chance.choice([*periods, (f"{day} to {day + length}", day, day + length)])
        base, quote = chance.sample(codes, 2)
        (row,) = ask(f"{base}/{quote} closing and average {words}").rows
        rates = [published(base, quote, day) for day in ecb_history() if first <= day <= last]
        assert (row.end_date, row.days) == (rates[-1][0], len(rates))
        assert agrees(row.rates["closing"], rates[-1][1])
        assert agrees(row.rates["average"], sum(rate for _, rate in rates) / len(rates))


def test_a_pair_that_the_provider_lacks_comes_wholly_from_the_second(ask, frankfurter):
    frankfurter.publish(date(2026, 11, 23), "BDI", JPY=200, TWD=40)
    report = ask("USD/JPY TWD/JPY", second="BDI")
    assert [(pair.provider, pair.rate) for pair in report.pairs] == [("ECB", Decimal("159.073")), ("BDI", 5)]
    assert "ECB has no rate for TWD/JPY, so it comes from Banca d'Italia" in notes(report)
    assert [request.query["providers"] for request in frankfurter.requests] == ["ECB", "BDI"]


def test_a_provider_keeps_its_own_digits(ask, frankfurter):
    frankfurter.native["BOJ"] = {("USD", "JPY"), ("EUR", "USD")}
    for day, yen, dollars in ((19, "158.915", "1.1012"), (20, "159.07", "1.0987")):
        frankfurter.publish(date(2026, 11, day), "BOJ", USD=dollars, JPY=Decimal(yen) * Decimal(dollars))
    assert ask("usd jpy 2026-11-19", provider="BOJ").pairs[0].rate == Decimal("158.915")
    assert ask("eur usd", provider="BOJ").pairs[0].rate == Decimal("1.0987")
    assert ask("158,915,000 jpy usd 2026-11-19", provider="BOJ").pairs[0].amount == 1_000_000


def test_a_sum_foots_and_a_given_rate_is_taken_the_way_round_that_fits(ask):
    report = ask("100 usd + 200 eur - 500 jpy in jpy")
    assert [total.amount for total in report.totals] == [15_907 + 34_802 - 500]
    assert ask("1,500,000 jpy to usd at 150").lines[0].result == 10_000
    assert ask("1,100 usd to eur at 1.10").lines[0].result == 1000
    assert ask("100 usd to jpy at 15").reason == "far_rate"


def test_a_rate_across_parity_from_the_markets_is_kept_the_way_that_dealers_quote_it(ask):
    assert ask("eur chf 2025-12-01").pairs[0].rate < 1
    assert ask("1,000 eur to chf at 1.05").lines[0].result == 1050
    assert ask("1,000 eur to gbp at 1.02").lines[0].result == 1020
    assert ask("1,000 usd to eur at 0.92").lines[0].result == 920


def test_yen_are_converted_at_the_average_that_the_books_quote(ask):
    (quoted,), (converted,) = (
        ask(f"{money} FY2025 average").rows for money in ("usd jpy", "15,000,000 JPY to USD at the")
    )
    assert abs(converted.amounts["average"] - 15_000_000 / quoted.rates["average"]) < 1


@pytest.mark.parametrize("text", ["1,500,000 usd jpy 2026-03-31", "987,654,321 jpy usd", "12,345.67 gbp eur"])
def test_the_amount_times_the_rate_shown_is_the_result(ask, text):
    (pair,) = ask(text).pairs
    assert (pair.given * pair.applied).quantize(pair.amount, "ROUND_HALF_UP") == pair.amount
