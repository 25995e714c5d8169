"""A large workspace, with Slack's rate tiers. Its minute is shortened, and what must be quick is shown by holding a
call back, so that no test depends on the machine's speed. benchmarks/workspace.py has the seconds."""

import json
import threading
import time

import pytest

from bot.features.answers import answering
from bot.runtime import jobs
from bot.slack import opening, pacing
from bot.slack.api import make_client
from bot.slack.readings import Readings
from tests.fakes.openai import judged
from tests.fakes.slack import eventually, shown
from tests.fakes.slack_api import BOT_TOKEN, SERVER_ERROR

LEAVE = "How many days of paid leave do I get?"
DOG = "Can I bring my dog to work?"
ABOUT_PEOPLE = "users.info", "users.list"


@pytest.fixture
def strict(slack, monkeypatch):
    slack.be_strict(latency=0, minute_seconds=1, trigger_seconds=60)
    monkeypatch.setattr(pacing, "MINUTE_SECONDS", 2)  # A busy machine can delay a call on its way.
    slack.page_size = 1000
    yield
    assert slack.refused_for_rate == {}


@pytest.fixture
def hold_back(slack):
    """Slack sits on these methods until the function that is returned is called."""
    released = threading.Event()

    def hold(*methods):
        slack.broken |= dict.fromkeys(methods, lambda: released.wait(90) and None)
        return released.set

    yield hold
    released.set()


@pytest.fixture
def with_experts(slack, start_bot):
    slack.add_channel("CHELP", [slack.add_user("UEVE")], is_private=True)
    return lambda: start_bot(experts=[{"channel": "#help"}])


def is_answered(slack, question):
    return "20 days" in shown(slack.reply_to(question))


def test_status_changes_cost_no_call_and_no_expert_their_rights(slack, strict, with_experts):
    crowd = slack.add_crowd(150)
    with_experts()
    assert is_answered(slack, slack.mention(LEAVE))
    calls = slack.calls(*ABOUT_PEOPLE)
    for user in [*crowd, "UEVE"]:
        slack.change_user(user, profile={"status_text": "At lunch"})
    slack.shortcut(slack.say("It is on the third floor.", "UEVE"), "teach_thread", "UEVE")
    assert slack.modals["UEVE"]["callback_id"] == "teach"
    assert slack.calls(*ABOUT_PEOPLE) == calls


@pytest.mark.parametrize("method", ["conversations.members", "conversations.info", "users.info"])
def test_failed_look_up_says_try_again_and_not_that_an_expert_may_not(slack, with_experts, settle, method):
    slack.broken["users.list"] = SERVER_ERROR
    bot = with_experts()
    slack.reply_to(slack.mention(DOG))
    (card,) = slack.posts("CHELP")
    slack.click(card, "write", "UEVE")
    settle()
    bot.directory.forget_all()
    slack.broken[method] = SERVER_ERROR
    replies = [slack.shortcut(card, "teach_thread", "UEVE"), slack.click(card, "claim", "UEVE")]
    assert "try again" in slack.submit("UEVE", answer="Yes.")["answer"]
    eventually(lambda: all(replies))
    assert all("try again" in shown(*each) for each in replies)


def test_form_opens_before_slack_has_said_who_is_in_the_channel(slack, openai, with_experts, hold_back, monkeypatch):
    openai.script["Judging"] = judged(8, usefulness=0, relevance=0)
    slack.add_crowd(19)
    bot = with_experts()
    slack.reply_to(question := slack.mention(LEAVE))
    monkeypatch.setattr(opening, "PLACEHOLDER_AFTER_SECONDS", 0.05)
    bot.directory.forget_all()
    release = hold_back(*ABOUT_PEOPLE, "conversations.members")
    slack.click(slack.posts("CHELP")[0], "edit_draft", "UEVE", wait=False)
    slack.shortcut(question, "teach_thread", "UBOB", wait=False)
    eventually(lambda: len(slack.modals) == 2 and not slack.hub.envelopes)
    assert {shown(view) for view in slack.modals.values()} == {"One moment…"}
    release()
    eventually(lambda: "20 days" in json.dumps(slack.modals["UEVE"]))
    eventually(lambda: "experts" in shown(slack.modals["UBOB"]))


def test_trigger_that_has_expired_is_answered_with_try_again(slack, start_bot):
    start_bot(documents=[])
    slack.trigger_seconds = 0
    replies = slack.command("/jibiki subscribe")
    assert "try again" in shown(*eventually(lambda: replies))


def test_20000_people_are_listed_once_for_all_questions_and_events_keep_them_current(slack, strict, start_bot):
    crowd = slack.add_crowd(20_000)
    bot = start_bot()
    assert all(is_answered(slack, question) for question in [slack.mention(LEAVE, user) for user in crowd[:4]])
    eventually(lambda: slack.calls("users.list") == 21)
    assert slack.calls("users.info") < 30
    slack.join(guest := slack.add_user("UGUEST", is_restricted=True), "CGENERAL")
    assert not bot.directory.room("CGENERAL").is_staff_only
    listed = slack.calls("conversations.members")
    slack.leave(guest, "CGENERAL")
    assert bot.directory.room("CGENERAL").is_staff_only
    slack.change_user(crowd[-1], is_restricted=True)
    assert not bot.directory.room("CGENERAL").is_staff_only
    slack.change_user(crowd[-1], deleted=True)
    assert is_answered(slack, slack.mention(LEAVE))
    assert (slack.calls("users.list"), slack.calls("conversations.members")) == (21, listed)


def test_questions_that_wait_for_the_list_hold_up_no_other(slack, start_bot, hold_back, monkeypatch):
    monkeypatch.setitem(jobs._seats, "conversation", threading.Semaphore(1))
    crowd = slack.add_crowd(100)
    release = hold_back("users.list")
    start_bot()
    waiting = [slack.mention(LEAVE, user) for user in crowd[:2]]
    assert is_answered(slack, slack.say(LEAVE, channel=slack.dm("UANN")))
    assert slack.posts() == []
    release()
    assert all(is_answered(slack, question) for question in waiting)


def test_asker_who_waits_long_for_the_list_is_told_why_and_answered_there(slack, start_bot, hold_back, monkeypatch):
    monkeypatch.setattr(answering, "SILENT_SECONDS", 0.1)
    slack.add_crowd(100)
    release = hold_back("users.list")
    start_bot()
    assert "I will answer here" in shown(slack.reply_to(question := slack.mention(LEAVE)))
    release()
    assert "20 days" in shown(slack.reply_to(question, 2))


def test_thread_that_names_300_people_needs_none_of_their_names(slack, strict, start_bot, hold_back):
    others = [slack.add_user(f"UX{number}", team_id="T2") for number in range(300)]
    bot = start_bot()
    assert is_answered(slack, slack.mention(LEAVE))
    thread = slack.say("Roll call", "UBOB", heard=False)
    for user in others:
        slack.say(f"<@{user}> is here", "UBOB", thread=thread, heard=False)
    asked_about, fetch = set(), slack.users_info
    slack.users_info = lambda given: (asked_about.add(given["user"]), fetch(given))[1]
    assert is_answered(slack, slack.mention(LEAVE, thread=thread))
    assert len(asked_about & set(others)) <= 20
    hold_back("users.info")
    assert bot.directory.names(["UANN", *others[:200]]) == {"UANN": "Ann"}


def test_system_notices_are_no_questions(slack, start_bot, settle):
    start_bot(documents=[])
    for user in ("USLACK", "USLACKBOT"):
        slack.say("You were removed from #planning", user, slack.dm("UANN"))
    settle()
    assert slack.posts("DUANN") == []


def test_more_busy_channels_than_their_tier_allows_are_described_in_one_call(slack, start_bot, monkeypatch):
    slack.be_strict(latency=0)
    monkeypatch.setattr(pacing, "MINUTE_SECONDS", 62)
    bot = start_bot(documents=[])
    channels = [slack.add_channel(f"C{number}", ["UANN"], is_ext_shared=number == 69) for number in range(70)]
    assert [channel for channel in channels if not bot.directory.room(channel).is_staff_only] == ["C69"]
    assert slack.calls("conversations.info") < 50


def test_reading_that_waited_for_its_tier_is_shared_and_still_fresh(slack):
    client = make_client(BOT_TOKEN, slack.url)
    readings = Readings(lambda user: client.users_info(user=user)["user"], seconds=60)
    client.pacer.hold("users.info", 1)
    first = readings.start("UANN")
    since = time.monotonic()
    readings.start("UANN", since).result(), first.result()
    assert readings.held("UANN", since)
    assert slack.calls("users.info") == 1


def test_more_calls_than_a_tier_allows_wait_their_turn(slack, strict, start_bot):
    bot = start_bot(documents=[])
    channels = [slack.add_channel(f"C{number}", ["UANN"]) for number in range(120)]
    assert all(bot.directory.room(channel).is_staff_only for channel in channels)


@pytest.mark.parametrize("size", [0, 1500])
def test_guest_whose_event_is_lost_sees_no_company_text(slack, start_bot, size):
    slack.add_crowd(size)
    start_bot()
    assert is_answered(slack, slack.mention(LEAVE))
    slack.channels["CGENERAL"]["members"].add(slack.add_user("UGUEST", is_restricted=True))
    assert not is_answered(slack, slack.mention(LEAVE))


def test_nothing_known_before_a_break_in_the_socket_is_trusted_after_it(slack, start_bot, monkeypatch):
    monkeypatch.setattr("bot.slack.socket.PING_SECONDS", 0.3)
    crowd = slack.add_crowd(50)
    bot = start_bot(documents=[])
    assert bot.directory.room("CGENERAL").is_staff_only
    slack.users[crowd[7]]["is_restricted"] = True
    eventually(lambda: slack.hub.sockets)
    slack.hub.drop()
    eventually(lambda: not bot.directory.room("CGENERAL").is_staff_only, 30)


def test_late_event_does_not_make_a_guest_staff_again(slack, start_bot):
    bot = start_bot(documents=[])
    as_staff = slack.users["UBOB"]
    slack.change_user("UBOB", is_restricted=True)
    slack.emit({"type": "user_change", "user": as_staff})
    assert not bot.directory.person("UBOB").is_staff
    slack.change_user("UBOB", is_restricted=False)
    assert bot.directory.person("UBOB").is_staff


@pytest.mark.parametrize("fields", [{"subtype": "channel_convert_to_public"}, {}])
def test_channel_made_public_is_known_from_its_next_message(slack, start_bot, fields):
    bot = start_bot(documents=[])
    assert not bot.directory.is_public(slack.add_channel("CHR", ["UANN"], is_private=True))
    slack.channels["CHR"]["is_private"] = False
    slack.say("Hello", channel="CHR", **fields)
    assert bot.directory.is_public("CHR")


def test_channel_is_found_when_its_first_look_up_fails(slack, start_bot):
    bot = start_bot(documents=[])
    eventually(lambda: slack.calls("conversations.list"))
    slack.faults["conversations.list"] = [SERVER_ERROR] * 2
    assert bot.directory.require_channel("#general") == "CGENERAL"
    assert slack.faults["conversations.list"] == []


def test_channel_that_the_bot_has_left_does_not_use_up_the_tier(slack, start_bot):
    bot = start_bot(documents=[])
    slack.add_channel("CLEFT", ["UANN"], is_private=True, with_bot=False)
    before = slack.calls("conversations.info")
    assert not any(bot.directory.can_post("CLEFT") for _ in range(20))
    assert slack.calls("conversations.info") - before == 1
    slack.join("UBOT", "CLEFT")
    eventually(lambda: bot.directory.can_post("CLEFT"), 10)


def test_asker_is_told_when_their_own_channels_are_slow_to_read(slack, start_bot, hold_back, monkeypatch):
    start_bot()
    assert is_answered(slack, slack.mention(LEAVE))
    monkeypatch.setattr(answering, "SILENT_SECONDS", 0.5)
    release = hold_back("users.info")
    slack.add_user("UNEW")  # Not in the channel's list yet, so the room is known at once.
    assert "I will answer here" in shown(slack.reply_to(question := slack.mention(LEAVE, "UNEW")))
    release()
    assert "20 days" in shown(slack.reply_to(question, 2))
