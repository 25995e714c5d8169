from datetime import timedelta

import pytest

from bot.features.answers.questions import find_questions
from bot.runtime import catch_up, serving
from bot.runtime.jobs import forget_finished_jobs
from bot.runtime.retention import erase
from bot.slack import socket
from knowledge.store.schema import now
from tests.fakes.slack import eventually

LEAVE = "How many days of paid leave do I get?"


@pytest.fixture
def restart(start_bot, settle):
    def restart():
        bot = start_bot()
        settle()
        return bot

    return restart


def test_what_was_missed_is_answered_once_and_nothing_else_is(slack, restart):
    before_the_first_start = slack.mention(LEAVE, heard=False)
    old_thread = slack.say("Planning", "UBOB", heard=False)
    bot = restart()
    slack.reply_to(answered := slack.mention(LEAVE))
    missed = [
        slack.mention(LEAVE, "UBOB", heard=False),
        slack.say(LEAVE, channel=slack.dm("UANN"), heard=False),
        slack.mention(LEAVE, thread=old_thread, heard=False),
        slack.say("What is the hotel limit in Osaka?", thread=answered, heard=False),
    ]
    chatter = slack.say("Lunch, anyone?", heard=False)
    for _ in range(2):
        bot = restart()
        forget_finished_jobs(bot.database, now())
    assert [len(slack.replies(message)) for message in missed] == [1] * 4
    assert len(slack.replies(answered)) == 2  # Its own, and its follow-up's.
    assert slack.replies(before_the_first_start) == slack.replies(chatter) == []


def test_erased_askers_and_old_messages_are_left_alone(slack, restart):
    bot = restart()
    bot.database.set_note("first_seen catch_up", (now() - timedelta(days=5)).isoformat())
    bot.database.set_note(catch_up.LISTENED_UNTIL, (now() - timedelta(days=4)).isoformat())
    too_old, recent = (
        slack.mention(LEAVE, heard=False, ts=f"{(now() - timedelta(hours=hours)).timestamp():.6f}")
        for hours in (25, 23)
    )
    erased = slack.mention(LEAVE, "UBOB", heard=False)
    erase(bot.database, "UBOB")
    asked_since = slack.mention(LEAVE, "UBOB", heard=False)
    restart()
    assert [len(slack.replies(message)) for message in (too_old, recent, erased, asked_since)] == [0, 1, 0, 1]


def test_one_reading_of_a_channel_serves_the_gaps_before_it_and_no_other(slack, restart):
    bot = restart()
    gap = {"since": now(), "until": now()}
    catch_up.CatchUpOn(channel="CGENERAL", is_shared=False, **gap).run(bot)
    later = slack.mention(LEAVE, heard=False)
    catch_up.CatchUpOn(channel="CGENERAL", is_shared=False, **gap).run(bot)
    assert find_questions(bot.database) == []
    catch_up.CatchUpOn(channel="CGENERAL", is_shared=False, **gap | {"until": now()}).run(bot)
    assert slack.reply_to(later)


def test_a_break_in_the_socket_is_caught_up_on_past_a_channel_that_refuses(slack, start_bot, monkeypatch):
    monkeypatch.setattr(socket, "PING_SECONDS", 0.3)
    monkeypatch.setattr(serving, "TICK_SECONDS", 0.3)
    start_bot()
    eventually(lambda: slack.hub.sockets)
    slack.scopes.remove("channels:history")
    missed = slack.say(LEAVE, channel=slack.dm("UANN"), heard=False)
    slack.hub.drop()
    assert slack.reply_to(missed)
