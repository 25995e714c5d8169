import json
import re
from datetime import UTC, date, datetime, timedelta

import pytest

from bot.features.currency import alerts, services
from bot.runtime import clock
from bot.runtime.clock import tick
from knowledge.rates import store
from tests.fakes.server import Response
from tests.fakes.slack import buttons, eventually, shown

DAILY = {"report": "fx", "channel": "#general", "at": "18:00", "days": "daily", "currencies": ["USD", "JPY"]}


@pytest.fixture
def set_day(frankfurter, monkeypatch):
    """Moves every clock to an hour of that day, when its rates are out. It starts at noon on 19 November 2026."""

    def set_day(day, hour=20):
        frankfurter.published_until = date.fromisoformat(day)
        for module in (clock, services, store):
            monkeypatch.setattr(module, "now", lambda: datetime.fromisoformat(day).replace(hour=hour, tzinfo=UTC))

    set_day("2026-11-19", 12)
    return set_day


@pytest.fixture
def start(frankfurter, start_bot, set_day, settle):
    """Starts the bot, and returns a function that lets days pass."""

    def start(**settings):
        bot = start_bot(documents=[], **settings)

        def pass_days(*days, hour=20):
            for day in days:
                set_day(day, hour)
                tick(bot)
                settle()

        pass_days.bot = bot
        return pass_days

    return start


@pytest.fixture
def fx(slack, settle):
    def fx(text, user="UANN", channel="CGENERAL"):
        replies = slack.command(f"/fx {text}", user, channel)
        settle()
        assert all(reply["response_type"] == "ephemeral" for reply in replies)
        return {"channel": channel, "blocks": [block for reply in replies for block in reply["blocks"]]}

    return fx


def test_replies_are_private_and_in_the_askers_language(start, slack, fx):
    slack.add_user("UKEN", locale="ja-JP")
    start(fx={"currencies": ["GBP", "CHF"]})
    assert "1 GBP = " in shown(fx(""))
    assert "米ドルに対して日本円は" in shown(fx("100ドルは何円"))
    assert "為替レート" in shown(fx("usd jpy", "UKEN"))
    assert "is ambiguous" in shown(fx("1.234 EUR in yen", "UKEN"))
    assert "<" not in shown(fx("usd &lt;!channel&gt;"))
    assert slack.posts() == []


@pytest.mark.parametrize("word", ["help", "ヘルプ"])
def test_every_example_in_the_help_works(start, fx, word):
    start()
    examples = re.findall("`/fx (.+?)`", shown(fx(word)))
    assert len(examples) == 9
    for example in examples:
        assert re.search("ECB|USD/JPY", shown(fx(example))), example


def test_every_currency_at_once_fits_slack(start, fx, frankfurter):
    start()
    codes = list(frankfurter.providers["ECB"][date(2026, 11, 19)])
    assert shown(fx(f"1,000,000 EUR {' '.join(codes)}")).count("3 years ago") == len(codes)


def test_share_posts_what_was_seen_once_with_its_chart(start, slack, fx, settle, openai):
    openai.script["Commentary"] = {"text": "The yen weakened over 3 years. <!channel>"}
    pass_days = start()
    reply = fx("100 usd jpy")
    pass_days("2026-11-20")
    for _ in range(2):
        slack.click(reply, "fx_share")
    settle()
    (post,) = slack.posts()
    assert post["blocks"][:-1] == reply["blocks"][:-1] and "Shared by <@UANN>" in shown(post)
    assert "&lt;!channel&gt;" in shown(post) and len(openai.calls) == 1
    (chart,) = slack.uploads.values()
    assert chart["thread_ts"] == post["ts"] and chart["content"].startswith(b"\x89PNG")


def test_command_and_sharing_work_where_the_bot_is_no_member(start, slack, fx, settle):
    slack.add_channel("CSECRET", ["UANN"], with_bot=False, is_private=True)
    start()
    reply = fx("usd jpy", channel="CSECRET")
    first, second = (slack.click(reply, "fx_share") for _ in range(2))
    settle()
    (shared,) = first + second
    assert shared["response_type"] == "in_channel"
    assert "1 USD = " in shown(shared) and "/invite" in shown(shared)


def test_monthly_rates_arrive_as_a_file_in_a_direct_message(start, slack, fx):
    start()
    assert "2025-12  USD/JPY  2025-12-31" in shown(fx("monthly usd jpy 2025"))
    (file,) = slack.uploads.values()
    assert (file["channel"], file["name"]) == ("DUANN", "rates-USD-2025-01-to-2025-12.csv")
    assert file["content"].count(b"\r\n") == 13


def test_schedule_posts_a_report_with_a_chart_or_one_line_when_nothing_is_new(start, slack):
    start(schedule=[DAILY])("2026-11-20", "2026-11-21", "2026-11-22", "2026-11-23")
    friday, saturday, sunday, monday = slack.posts()
    assert "20 Nov 2026" in shown(friday) and "1 USD = 159.073 JPY" in shown(monday)
    assert shown(saturday) == shown(sunday)
    assert (
        shown(sunday)
        == "No new exchange rates since the last post: the latest from ECB are still those of 20 Nov 2026."
    )
    assert [file["thread_ts"] for file in slack.uploads.values()] == [friday["ts"], monday["ts"]]


def test_outage_is_never_called_no_news(start, slack, fx, frankfurter, monkeypatch):
    monkeypatch.setattr("bot.features.currency.report.TRIES_WHILE_OFFLINE", 2)
    slack.add_channel("CADMIN", ["UBOB"])
    pass_days = start(schedule=[DAILY], admin_channel="#admin")
    fx("usd jpy")
    frankfurter.failure = Response({}, 429)
    pass_days("2026-11-20", "2026-11-23")
    stored, unchecked = slack.posts()
    assert "stored rates of 19 Nov 2026" in shown(stored) and "could not check" in shown(unchecked)
    assert shown(*slack.posts("CADMIN")).count("did not answer after several tries") == 2
    assert len(frankfurter.requests) == 1 + 2 * 2


def publish(frankfurter, *yen):
    """USD/JPY, day by day from 19 November."""
    days = [date(2026, 11, 19) + timedelta(days=offset) for offset in range(len(yen))]
    for day, rate in zip(days, yen, strict=True):
        frankfurter.publish(day, USD=1, JPY=rate)
    return [str(day) for day in days[1:]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("alert usd jpy 160", ["risen to 160 or above: 161.000", "fallen below 160: 155.000", "above: 160.000"]),
        ("alert me when USD/JPY falls below 160", ["fallen below 160: 155.000 on 22 Nov 2026, from 162.000"]),
        ("1ドル160円を超えたら通知", ["2026年11月20日は 161.000", "2026年11月23日は 160.000"]),
        ("alert usd jpy over 3%", ["fell more than 3%", "rose more than 3%"]),
    ],
)
def test_alert_is_posted_once_for_each_crossing(start, slack, fx, frankfurter, text, expected):
    days = publish(frankfurter, 159, 161, 162, 155, 160, 160.5)
    pass_days = start()
    assert "159.000" in shown(fx(text))
    pass_days(*days[:2])
    pass_days(days[1], hour=21)
    frankfurter.failure = Response({}, 429)
    pass_days(days[2])
    frankfurter.failure = None
    pass_days(days[-1])
    for words, post in zip(expected, slack.posts(), strict=True):
        assert words in shown(post)


def test_alerts_are_for_staff_and_can_be_removed(start, slack, fx, frankfurter):
    days = publish(frankfurter, 159, 161, 159)
    slack.add_channel("CFIN", ["UANN", slack.add_user("UGUEST", is_restricted=True)], with_bot=False)
    pass_days = start()
    for text, cause in [("jpy usd 160", "far from"), ("usd 160", "two currencies"), ("usd twd 30", "no rate for TWD")]:
        assert cause in shown(fx(f"alert {text}"))
    assert "Only staff" in shown(fx("alert usd jpy 160", "UGUEST", "CFIN"))
    assert "by direct message" in shown(fx("alert usd jpy 160", channel="CFIN"))
    assert "already set" in shown(fx("alert usd jpy 160.0", channel="CFIN"))
    assert "no alerts" in shown(fx("alerts", "UBOB"))
    pass_days(days[0])
    (remove,) = buttons(listing := fx("alerts"))
    assert "Only staff in" in shown(*eventually(slack.click(listing, remove, "UBOB").copy))
    assert "removed" in shown(*eventually(slack.click(listing, remove).copy))
    pass_days(days[1])
    assert len(slack.posts("DUANN")) == 1


def test_alert_for_a_channel_that_is_gone_reaches_its_owner_until_they_are_erased(start, slack, fx, frankfurter):
    days = publish(frankfurter, 159, 161, 159)
    pass_days = start()
    fx("alert usd jpy 160")
    slack.channels["CGENERAL"]["is_archived"] = True
    pass_days(days[0])
    alerts.erase(pass_days.bot.database, "UANN")
    pass_days(days[1])
    assert len(slack.posts("DUANN")) == 1


def test_a_button_that_the_first_release_posted_still_shares(start, slack, fx, settle):
    start()
    reply = fx("usd jpy")
    request = {"base": "USD", "quotes": ["JPY", "EUR"], "amount": "100", "on": None, "ignore_after": "2026-11-18"}
    reply["blocks"][-1]["elements"][0]["value"] = json.dumps({"request": request, "language": "en", "run_id": "fx:1"})
    slack.click(reply, "fx_share")
    settle()
    assert "18 Nov 2026" in shown(*slack.posts()) and shown(*slack.posts()).count("100.00 USD = ") == 2


def test_the_companys_figures_are_for_staff_alone(start, slack, fx, settle, write_files):
    write_files(".", {"budget.csv": "Currency,FY2026\nUSD,145.25", "vendors.csv": "name,currency,spend\nAcme,USD,1000"})
    slack.add_channel("CMIXED", ["UANN", slack.add_user("UGUEST", is_restricted=True)])
    start(home_currency="JPY", fx={"own_rates": "budget.csv"}, risk={"watchlist": "vendors.csv"})
    assert "14,525 JPY" in shown(fx("100 usd at our budget rate"))
    assert "At 1 USD = 170.000 JPY: 170,000 JPY" in shown(fx("what if USD/JPY goes to 170?"))
    assert "170,000 JPY" in shown(slack.reply_to(slack.mention("What if USD/JPY goes to 170?")))
    assert "TTM is a bank's own rate" in shown(fx("usd jpy TTM"))
    for text in ("usd jpy vs budget", "what's our USD exposure?"):
        assert "only for staff" in shown(fx(text, "UGUEST", "CMIXED"))
    reply = fx("usd jpy vs budget", channel="CMIXED")
    assert "1 USD = 145.25 JPY" in shown(reply)
    slack.click(reply, "fx_share")
    slack.reply_to(slack.mention("USD/JPY against our budget rate?", channel="CMIXED"))
    settle()
    assert "145.25" not in shown(*slack.posts("CMIXED"))


def test_the_sheet_is_posted_on_the_first_working_day_and_nothing_on_holidays(start, slack, set_day):
    set_day("2025-12-30", 23)
    sheet = {"report": "fx_sheet", "channel": "#general", "days": "first working day", "currencies": ["USD", "EUR"]}
    pass_days = start(schedule=[sheet, DAILY | {"days": "mon-fri"}], holidays="jp", home_currency="JPY")
    pass_days("2025-12-31", "2026-01-01", "2026-01-02")
    assert slack.posts() == []
    pass_days("2026-01-05", "2026-01-06", hour=10)
    (post,) = (post for post in slack.posts() if "by month" in shown(post))
    assert "USD/JPY, EUR/JPY · 1 Apr 2025 – 31 Dec 2025" in shown(post)
    files = [file["name"] for file in slack.uploads.values() if file["thread_ts"] == post["ts"]]
    assert files == ["rates-2025-04-to-2025-12.xlsx", "rates-2025-04-to-2025-12.png"]


def test_a_chatty_mention_opens_with_what_was_understood(start, slack):
    start(home_currency="JPY")
    asked = "Hi! Could you give me the average USD/JPY rate for October? It's for the board deck. Thanks!"
    reply = shown(slack.reply_to(slack.mention(asked)))
    assert "USD/JPY · October 2026 · average" in reply and "157.934" in reply
    assert "I cannot do “forward”" in shown(slack.reply_to(slack.mention("What is the USD/JPY forward rate?")))
