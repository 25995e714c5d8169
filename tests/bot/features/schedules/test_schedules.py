from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path

import pytest

from bot.app.reports import offered_reports
from bot.app.settings import parse_settings
from bot.features.schedules import handlers, managing, posting
from bot.features.schedules.posting import PostScheduled
from bot.runtime import clock, serving
from bot.runtime.clock import tick
from bot.slack.blocks import notice
from knowledge.errors import JibikiError
from tests.fakes.slack import buttons, eventually, shown

WEEKDAYS = {"report": "fx", "channel": "#general", "at": "09:00", "days": "mon-fri"}


class Office:
    """A bot whose clock the test moves, and whose reports are one line each."""

    def __init__(self, start_bot, settle, slack):
        self._start_bot, self._settle, self._slack = start_bot, settle, slack
        self.moment = None
        self.troubles = []

    def report(self, bot, post):
        if self.troubles:
            raise self.troubles.pop()
        bot.delivery.post(post.key, post.channel, notice(" ".join(["report", str(post.day), *post.currencies])))

    def start(self, moment, *schedule, timezone="Asia/Tokyo", **settings):
        self.moment = datetime.fromisoformat(moment)
        self.bot = self._start_bot(timezone=timezone, schedule=list(schedule), documents=[], **settings)
        self._settle()

    def wait(self, until, step=None):
        until = datetime.fromisoformat(until)
        while self.moment < until:
            self.moment = min(self.moment + step, until) if step else until
            tick(self.bot)
            self._settle()

    def reports(self, channel="CGENERAL"):
        texts = (post["text"] for post in self._slack.posts(channel))
        return [text.removeprefix("report ") for text in texts if text.startswith("report ")]

    def subscribe(self, user="UANN", **entered):
        self._slack.command("/jibiki subscribe", user)
        errors = self._slack.submit(user, **entered)
        self._settle()
        return errors

    def listing(self, user="UANN"):
        replies = self._slack.command("/jibiki subscribe list", user)
        return eventually(lambda: replies)[0]

    def press(self, listing, label, user="UANN"):
        (action,) = (name for name, button in buttons(listing).items() if button["text"]["text"] == label)
        replies = self._slack.click(listing, action, user)
        return eventually(lambda: replies)[0]


@pytest.fixture
def office(start_bot, settle, slack, monkeypatch):
    office = Office(start_bot, settle, slack)
    slack.limits_posting = False
    slack.add_channel("CADMIN", ["UBOB"])
    reports = {name: replace(report, post=office.report) for name, report in offered_reports().items()}
    monkeypatch.setattr(posting, "offered_reports", lambda: reports)
    monkeypatch.setattr(clock, "all_handlers", lambda: [handlers.HANDLERS])
    for module in (clock, managing, posting):
        monkeypatch.setattr(module, "now", lambda: office.moment.astimezone(UTC))
    return office


def test_weekdays_at_nine_in_tokyo_whatever_the_server_thinks(office):
    office.start("2026-03-01T12:00+09:00", WEEKDAYS)
    office.wait("2026-03-01T23:59Z")
    assert office.reports() == []
    office.wait("2026-03-02T00:00Z")
    assert office.reports() == ["2026-03-02"]
    office.wait("2026-03-08T23:59Z", timedelta(hours=12))
    assert office.reports() == [f"2026-03-0{day}" for day in range(2, 7)]


@pytest.mark.parametrize(("back", "posted"), [("2026-03-02T09:20", "2026-03-02"), ("2026-03-05T08:55", "2026-03-04")])
def test_downtime_gives_one_late_post_and_a_restart_no_second(office, back, posted):
    office.start("2026-03-02T08:55+09:00", WEEKDAYS)
    office.start(f"{back}+09:00", WEEKDAYS)
    office.start(f"{back}+09:00", WEEKDAYS)
    assert office.reports() == [posted]


@pytest.mark.parametrize(("day", "at"), [("2026-03-08", "02:30"), ("2026-11-01", "01:30")])
def test_time_that_the_clocks_skip_or_repeat_gives_one_post(office, day, at):
    office.start(f"{day}T03:00Z", WEEKDAYS | {"at": at, "days": "daily"}, timezone="America/New_York")
    office.wait(f"{day}T10:00Z", timedelta(minutes=30))
    assert office.reports() == [day]


def test_two_replicas_that_both_take_a_slot_post_once(office):
    office.start("2026-03-02T08:55+09:00", WEEKDAYS)
    office.wait("2026-03-02T09:00+09:00")
    other = serving.make_bot(office.bot.core)
    ((_, job),) = handlers.HANDLERS.due(other, office.moment)
    tick(other)
    job.run(other)
    assert office.reports() == ["2026-03-02"]


def test_schedule_added_or_put_back_at_noon_first_posts_tomorrow(office):
    office.start("2026-03-02T12:00+09:00", WEEKDAYS)
    office.start("2026-03-02T13:00+09:00")
    office.start("2026-03-03T12:00+09:00", WEEKDAYS, WEEKDAYS)
    office.wait("2026-03-04T09:00+09:00")
    assert office.reports() == ["2026-03-04"]


def test_slot_that_was_cut_off_days_ago_gives_way_to_the_latest(office):
    office.start("2026-03-02T08:55+09:00", WEEKDAYS)
    ((_, interrupted),) = handlers.HANDLERS.due(office.bot, office.moment + timedelta(minutes=5))
    office.wait("2026-03-04T10:00+09:00")
    interrupted.run(office.bot)
    assert office.reports() == ["2026-03-04"]


def test_failure_is_retried_and_then_reported(office, slack, monkeypatch):
    monkeypatch.setattr(PostScheduled, "attempts", 2)
    office.start("2026-03-02T08:55+09:00", WEEKDAYS, admin_channel="#admin")
    office.troubles.append(JibikiError("The feed is down."))
    office.wait("2026-03-02T09:00+09:00")
    assert (office.reports(), slack.posts("CADMIN")) == (["2026-03-02"], [])
    office.troubles += [JibikiError("The feed is down.")] * 2
    office.wait("2026-03-03T09:00+09:00")
    told = shown(*slack.posts("CADMIN"))
    assert told == "Currency report for #general, 3 Mar 2026: it failed after several tries. The feed is down."


@pytest.mark.parametrize(
    ("channel", "state", "advice"),
    [
        ("#fin", {"with_bot": False}, "not a member. Type /invite"),
        ("CFIN", {"is_archived": True}, "is archived"),
        ("#fin", {"is_private": True, "with_bot": False}, "could not find"),
    ],
)
def test_admin_is_told_which_channel_cannot_be_posted_in(office, slack, channel, state, advice):
    slack.add_channel("CFIN", ["UANN"], **state)
    office.start("2026-03-02T08:55+09:00", WEEKDAYS | {"channel": channel}, admin_channel="#admin")
    office.wait("2026-03-02T09:00+09:00")
    (told,) = slack.posts("CADMIN")
    assert "#fin" in shown(told) and advice in shown(told)


def test_subscribe_pause_resume_and_remove(office, slack):
    office.start("2026-03-02T12:00+09:00")
    assert office.subscribe(at="10:30", days=["0", "1", "2", "3"], currencies="ユーロ、gbp") is None
    assert "<@UANN> scheduled a post here: Currency report (EUR → GBP), every Mon, Tue" in shown(*slack.posts())
    office.wait("2026-03-03T11:00+09:00", timedelta(hours=12))
    paused = office.press(office.listing("UBOB"), "Pause", "UBOB")
    office.wait("2026-03-04T11:00+09:00")
    resumed = office.press(paused, "Resume")
    office.wait("2026-03-05T11:00+09:00", timedelta(hours=12))
    assert "no scheduled posts" in shown(office.press(resumed, "Remove"))
    office.wait("2026-03-09T11:00+09:00")
    assert office.reports() == ["2026-03-03 EUR GBP", "2026-03-05 EUR GBP"]
    assert "<@UBOB> paused" in shown(*slack.posts())


def test_form_names_what_is_wrong(office, slack):
    slack.add_channel("CFIN", ["UANN"], with_bot=False)
    office.start("2026-03-02T12:00+09:00", WEEKDAYS)
    errors = office.subscribe(channel="CFIN", currencies="usd jpu", days=[])
    assert "/invite" in errors["channel"] and "JPY" in errors["currencies"] and "days" in errors
    office.subscribe()
    assert "already has that report" in shown(*slack.posts("DUANN"))
    assert "jibiki.toml" in shown(listing := office.listing()) and not buttons(listing)


def test_only_staff_in_the_channel_and_admins_manage_its_schedules(office, slack):
    guest, outsider = slack.add_user("UGUEST", is_restricted=True), slack.add_user("UOUT", team_id="T2")
    slack.add_channel("CDEAL", ["UANN", guest, outsider], is_private=True)
    office.start("2026-03-02T12:00+09:00", admins=[slack.add_user("UROOT")])
    office.subscribe(channel="CDEAL")
    listing = office.listing()
    for user in (guest, outsider):
        replies = slack.command("/jibiki subscribe", user, "CDEAL")
        assert "Only staff" in shown(*eventually(replies.copy)) and user not in slack.modals
    for user in (guest, outsider, "UBOB"):
        assert "CDEAL" not in shown(office.listing(user))
        assert "Only staff who are in a channel" in shown(office.press(listing, "Remove", user))
    office.subscribe("UBOB", channel="CDEAL", at="10:00")
    office.subscribe(channel="CDEAL", report="risk")
    assert "Only staff who" in shown(*slack.posts("DUBOB")) and "for staff" in shown(*slack.posts("DUANN"))
    assert len(buttons(office.listing())) == 2
    slack.channels["CDEAL"]["is_archived"] = True
    assert "no scheduled posts" in shown(office.press(office.listing("UROOT"), "Remove", "UROOT"))


def read(**changes):
    return parse_settings({"schedule": [WEEKDAYS | changes]}, Path("jibiki.toml")).schedule[0]


@pytest.mark.parametrize("written", ["21:00", "9pm", "9:00 PM", "21:00:00", "２１：００", "21時", time(21)])
def test_times_as_people_write_them(written):
    assert read(at=written).at == time(21)


@pytest.mark.parametrize(
    ("written", "days"),
    [
        *((written, "01234") for written in ("Mon - Fri", "weekdays", "月〜金", "平日", "Monday to Friday")),
        ("every day", "0123456"),
        ("sun-thu", "60123"),
        ("tues, thurs", "13"),
        (["mon", "水曜日"], "02"),
    ],
)
def test_days_as_people_write_them(written, days):
    assert read(days=written).days == set(map(int, days))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        *(({"at": at}, r"schedule\[1\].at: .* is not a time") for at in ("24:00", "9", 9, "13pm", date(2026, 1, 1))),
        *(({"days": days}, "is not a day of the week") for days in ("1-5", "mon-fry", "", [], "mon-")),
        ({"currencies": ["USD", "JPN"]}, "did you mean JPY"),
        ({"report": "risk", "currencies": ["USD", "JPY"]}, "go only with"),
    ],
)
def test_bad_schedule_names_the_cause(changes, cause):
    with pytest.raises(JibikiError, match=cause):
        read(**changes)
