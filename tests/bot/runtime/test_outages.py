"""A revoked token, Slack down at the start, and a clock that jumps."""

import os
import time
from datetime import timedelta
from pathlib import Path
from types import SimpleNamespace

import pytest

from bot.features.answers.questions import find_questions
from bot.features.handovers.store import find_handovers
from bot.runtime import connection
from bot.runtime.clock import tick
from bot.runtime.monitoring import Monitor
from bot.runtime.retention import Expire
from knowledge import true_time
from knowledge.store.schema import now
from tests.fakes.server import DROP
from tests.fakes.slack import eventually, shown
from tests.fakes.slack_api import SCOPES, SERVER_ERROR

LEAVE = "How many days of paid leave do I get?"


@pytest.fixture
def monitor(start_bot, monkeypatch):
    monkeypatch.setattr(connection, "FRESH_SECONDS", 0.05)
    start_bot()
    monitor = Monitor()
    monitor.serving = start_bot.serving
    eventually(lambda: not monitor.why_not_ready())
    return monitor


@pytest.mark.parametrize("mended_by", ["the file", "a restart"])
def test_revoked_token_fails_health_and_the_reply_comes_once_it_is_mended(slack, monitor, start_bot, caplog, mended_by):
    slack.bot_token = "xoxb-new"
    question = slack.mention(f"{LEAVE} Asking for <@{slack.add_user('UNEW')}>")
    assert "SLACK_BOT_TOKEN" in eventually(monitor.why_unhealthy)
    assert "SLACK_BOT_TOKEN" in monitor.why_not_ready()
    eventually(lambda: "The job waits" in caplog.text)
    never_sent = slack.mention(LEAVE, "UBOB", heard=False)
    if mended_by == "the file":
        Path(".env").write_text("SLACK_BOT_TOKEN=xoxb-new")
        eventually(lambda: not monitor.why_not_ready())
    else:
        os.environ["SLACK_BOT_TOKEN"] = "xoxb-new"
        start_bot()
        assert slack.reply_to(never_sent)
    assert "20 days" in shown(slack.reply_to(question))
    assert len(slack.replies(question)) == 1


def test_it_is_not_ready_while_it_could_not_reply(slack, monitor):
    slack.broken["auth.test"] = SERVER_ERROR
    assert "Slack did not answer" in eventually(monitor.why_not_ready)
    assert monitor.why_unhealthy() is None
    slack.broken.clear()
    slack.scopes.remove("chat:write")
    eventually(lambda: "chat:write" in (monitor.why_not_ready() or ""))
    question = slack.mention(LEAVE)
    eventually(lambda: slack.calls("chat.postMessage"))
    slack.scopes.add("chat:write")
    assert "20 days" in shown(slack.reply_to(question))
    eventually(lambda: not monitor.why_not_ready())


def test_question_asked_during_an_outage_is_answered_where_it_was_asked(slack, start_bot, settle):
    start_bot()
    settle()
    slack.broken = dict.fromkeys([*SCOPES, "auth.test"], SERVER_ERROR)
    probes, question = slack.calls("auth.test"), slack.mention(LEAVE)
    eventually(lambda: slack.calls("auth.test") > probes + 1)
    slack.broken = {}
    assert "20 days" in shown(slack.reply_to(question))


def test_command_that_outlived_its_response_url_is_not_met_with_silence(slack, start_bot):
    start_bot(documents=[])
    slack.response_url_seconds = 0
    slack.command("/jibiki status")
    assert "try again" in shown(*eventually(lambda: slack.posts("DUANN")))


def test_slacks_renewal_of_the_socket_loses_nothing(slack, start_bot):
    start_bot()
    eventually(lambda: slack.hub.sockets)
    slack.hub.renew()
    eventually(lambda: slack.hub.connections_made == 2)
    assert "20 days" in shown(slack.reply_to(slack.mention(LEAVE)))


def test_it_waits_for_slack_at_the_start(slack, start_bot):
    slack.faults["auth.test"] = [DROP, SERVER_ERROR]
    slack.faults["apps.connections.open"] = [SERVER_ERROR]
    start_bot()
    assert "20 days" in shown(slack.reply_to(slack.mention(LEAVE)))
    assert slack.faults["auth.test"] == slack.faults["apps.connections.open"] == []


def test_clock_that_jumps_a_year_ahead_and_back_loses_nothing(slack, start_bot, settle, monkeypatch):
    settings = {"experts": [{"channel": slack.add_channel("CHELP", [])}]}
    bot = start_bot(**settings)
    slack.reply_to(slack.mention("Who won the 1998 World Cup?"))
    with monkeypatch.context() as jumped:
        year = timedelta(days=365).total_seconds()
        ahead = SimpleNamespace(time=lambda: time.time() + year, monotonic=time.monotonic)
        jumped.setattr(true_time, "time", ahead)
        assert now().timestamp() == pytest.approx(time.time(), abs=100)
        tick(bot)
        # On some systems both clocks jump, and only Slack's next reply shows it.
        ahead.monotonic = lambda: time.monotonic() + year
        Expire().run(bot)
        assert slack.reply_to(slack.mention(LEAVE))
        bot = start_bot(**settings)
        settle()
    missed = slack.mention(LEAVE, heard=False)
    bot = start_bot(**settings)
    assert slack.reply_to(missed)
    assert len(find_questions(bot.database)) == 3
    assert [handover.state for handover in find_handovers(bot.database)] == ["open"]
    assert len(slack.posts("CHELP")) == 1  # And no reminder.
