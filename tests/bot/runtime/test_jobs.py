from datetime import UTC, date, datetime, time
from zoneinfo import ZoneInfo

from bot.runtime.clock import tick
from bot.runtime.handlers import Handlers
from bot.runtime.jobs import Job, enqueue
from bot.runtime.recurrence import Recurrence
from bot.slack.blocks import notice
from tests.fakes.slack import shown


class Announce(Job):
    attempts = 2
    text: str

    def run(self, bot):
        if self.text == "fail":
            raise ValueError
        bot.client.chat_postMessage(channel="CGENERAL", text=self.text)

    def give_up(self, bot, error):
        bot.delivery.post("gave-up", "CGENERAL", notice(type(error).__name__))


def test_jobs_in_one_line_run_in_order_and_each_key_once(slack, start_bot, settle):
    start_bot()
    for number in "12123":
        enqueue(f"job{number}", Announce(text=number), after_others_in="line")
    settle()
    assert [post["text"] for post in slack.posts()] == ["1", "2", "3"]


def test_job_that_keeps_failing_gets_to_say_so(slack, start_bot, settle):
    start_bot()
    enqueue("job", Announce(text="fail"))
    settle()
    assert shown(*slack.posts()) == "ValueError"


def test_slot_runs_once_across_ticks_and_restarts(slack, start_bot, settle, monkeypatch):
    handlers = Handlers(due=lambda bot, moment: [("slot", Announce(text="due"))])
    monkeypatch.setattr("bot.runtime.clock.all_handlers", lambda: [handlers])
    for _ in range(2):
        bot = start_bot()
        tick(bot)
        tick(bot)
        settle()
    assert len(slack.posts()) == 1


def test_only_the_latest_slot_since_the_schedule_began_is_due():
    weekdays = Recurrence(time(9), range(5), ZoneInfo("Asia/Tokyo"))
    sunday = datetime(2026, 3, 8, 3, tzinfo=UTC)
    assert weekdays.latest(sunday, since=datetime(2026, 3, 1, tzinfo=UTC)) == date(2026, 3, 6)
    assert weekdays.latest(sunday, since=datetime(2026, 3, 6, 3, tzinfo=UTC)) is None
