from datetime import timedelta

import pytest

from bot.features.answers.questions import StoredQuestion, find_questions, record_question
from bot.runtime import catch_up, serving
from bot.runtime.jobs import forget_finished_jobs
from bot.runtime.retention import erase
from bot.slack import socket
from knowledge.store.schema import now
from tests.fakes.slack import eventually, shown
from tests.fakes.slack_api import BOT

LEAVE = "How many days of paid leave do I get?"
A_FIRST_START_LOOKS_BACK = catch_up.BEFORE_FIRST_START  # The `slack` fixture turns that off.


def ago(**length):
    return f"{(now() - timedelta(**length)).timestamp():.6f}"


@pytest.fixture
def restart(start_bot, settle):
    def restart():
        bot = start_bot()
        settle()
        return bot

    return restart


def test_what_was_missed_is_answered_once_and_nothing_else_is(slack, restart):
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
    assert slack.replies(chatter) == []


def test_mentions_from_before_it_first_listened_are_answered_unless_the_app_has_replied(slack, restart, monkeypatch):
    monkeypatch.setattr(catch_up, "BEFORE_FIRST_START", A_FIRST_START_LOOKS_BACK)
    too_old, dealt_with, waiting = (slack.mention(LEAVE, heard=False, ts=ago(days=days)) for days in (8, 6, 5))
    slack.say("An older program's reply", BOT, thread=dealt_with, heard=False, bot_id="B1")
    restart()
    assert [len(slack.replies(message)) for message in (too_old, dealt_with, waiting)] == [0, 1, 1]


def test_missed_reply_in_an_old_thread_and_missed_edit_are_answered(slack, restart):
    thread, edited = (slack.say(LEAVE, heard=False, ts=ago(days=days)) for days in (200, 3))
    restart()
    in_thread = slack.mention(LEAVE, "UBOB", thread=thread, heard=False)
    edited.update(text=f"<@{BOT}> {LEAVE}", edited={"ts": slack.next_ts()})
    restart(), restart()
    assert len(slack.replies(in_thread)) == len(slack.replies(edited)) == 1


@pytest.mark.parametrize("days", [1, 500])
def test_old_message_that_gains_a_mention_is_answered_whatever_was_asked_since(slack, start_bot, days):
    old = slack.say(LEAVE, heard=False, ts=ago(days=days))
    bot = start_bot()
    for minutes in range(2, 62):
        ts = ago(minutes=minutes)
        record_question(bot.database, StoredQuestion.at_message("CGENERAL", ts, ts, "UANN", "Why?"))
    slack.edit(old, f"<@{BOT}> {LEAVE}")
    assert "20 days" in shown(slack.reply_to(old))


def test_erased_askers_and_old_messages_are_left_alone(slack, restart):
    bot = restart()
    bot.database.set_note("first_seen catch_up", (now() - timedelta(days=25)).isoformat())
    bot.database.set_note(catch_up.LISTENED_UNTIL, (now() - timedelta(days=20)).isoformat())
    too_old, *recent = (slack.mention(LEAVE, heard=False, ts=ago(hours=hours)) for hours in (15 * 24, 13 * 24, 25))
    erased = slack.mention(LEAVE, "UBOB", heard=False)
    erase(bot.database, "UBOB")
    asked_since = slack.mention(LEAVE, "UBOB", heard=False)
    restart()
    assert [len(slack.replies(message)) for message in (too_old, *recent, erased, asked_since)] == [0, 1, 1, 0, 1]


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
