"""It says what it could not do, and finishes the question later where it can."""

import json
import threading
from datetime import timedelta

import pytest

from bot.features.answers import answering
from bot.features.documents import syncing
from bot.features.documents.services import index_of
from bot.runtime.clock import tick
from bot.slack.directory import Directory, Room
from knowledge.audience import OUTSIDERS
from knowledge.errors import JibikiError
from knowledge.index.backlog import files_to_read
from knowledge.readers.isolation import Reader
from knowledge.store.schema import now
from tests.fakes.slack import eventually, shown
from tests.fakes.slack_api import SERVER_ERROR
from tests.files import pdf, zipped

PARKING = "Where is the staff car park?"
FILES = {"a.md": "# Lunch\nLunch is served at noon.", "z.md": "# Parking\nThe staff car park is behind the station."}


@pytest.fixture
def settings(slack, write_files):
    write_files("docs", FILES)
    return {"documents": [{"path": "docs"}], "experts": [{"channel": slack.add_channel("CHELP", [], is_private=True)}]}


@pytest.mark.parametrize("was_killed", [False, True])
def test_question_during_the_first_sync_is_answered_when_it_has_read(
    slack, start_bot, settle, settings, monkeypatch, was_killed
):
    def read_all_but_the_last(reader, path, *more):
        if path.name == "z.md" and not may_go_on.wait(0 if was_killed else 90):
            raise JibikiError("Killed.")
        return read(reader, path, *more)

    may_go_on, read = threading.Event(), Reader.read
    monkeypatch.setattr(Reader, "read", read_all_but_the_last)
    monkeypatch.setattr(syncing, "HEAD_START_SECONDS", 0)
    monkeypatch.setattr(answering, "_SECONDS_FOR_A_FEW_FILES", 0)
    bot = start_bot(synced=False, **settings)
    if was_killed:
        with pytest.raises(JibikiError):
            index_of(bot.core).sync()
        bot = start_bot(synced=False, **settings)
    else:
        syncing.sync_before_serving(index_of(bot.core))
        eventually(index_of(bot.core).paths)
    parking, ferret, withdrawn = map(slack.mention, (PARKING, "Can I bring my ferret to work?", "Is there a gym?"))
    slack.mention("never mind", thread=withdrawn)
    tick(bot)
    settle()
    assert all("still reading" in shown(*slack.replies(question)) for question in (parking, ferret))
    assert "could not find" not in shown(*slack.posts()) and slack.posts("CHELP") == []
    may_go_on.set()
    index_of(bot.core).sync()
    assert files_to_read(bot.database) == {}
    for _ in range(2):
        tick(bot)
        settle()
    assert [len(slack.replies(question)) for question in (parking, ferret, withdrawn)] == [2, 2, 1]
    assert "station" in shown(slack.replies(parking)[1]) and "still reading" not in shown(slack.replies(parking)[1])
    assert shown(slack.replies(parking)[0]) == "This question had to wait. My reply is below."
    assert "ferret" in shown(*slack.posts("CHELP")) and len(slack.posts("CHELP")) == 1


def test_room_that_slack_describes_only_at_the_second_look_is_searched_for_again(
    slack, start_bot, settle, settings, monkeypatch
):
    start_bot(**settings)
    looks, room = [Room("CGENERAL", OUTSIDERS, is_private=True, is_known=False)], Directory.room
    monkeypatch.setattr(Directory, "room", lambda *given, **more: looks.pop() if looks else room(*given, **more))
    question = slack.mention(PARKING)
    settle()
    (reply,) = slack.replies(question)
    assert "station" in shown(reply) and "could not" not in shown(reply)
    assert not looks and slack.posts("CHELP") == []


def test_question_is_finished_once_slack_can_say_who_is_there(slack, start_bot, settle, settings, monkeypatch):
    bot = start_bot(**settings)
    slack.add_user("UNEW")
    slack.broken |= dict.fromkeys(["users.info", "users.list", "conversations.members"], SERVER_ERROR)
    question = slack.mention(PARKING, "UNEW", slack.add_channel("CNEW", ["UNEW"]))
    settle()
    assert "I will try again" in shown(*slack.replies(question))
    slack.broken.clear()
    tick(bot, now() + timedelta(minutes=1))
    settle()
    assert ["station" in shown(reply) for reply in slack.replies(question)] == [False, True]
    assert slack.posts("CHELP") == []


def test_skipped_file_is_named_where_it_fits_the_question_and_the_audience(
    slack, start_bot, settle, settings, write_files, jibiki
):
    locked = {
        name: pdf(name, encrypt="secret") for name in ("DentalPlan_2026.pdf", "育児休業規程.pdf", "Severance pay.pdf")
    }
    write_files("hr", {"Severance pay.pdf": locked.pop("Severance pay.pdf")})
    write_files("docs", locked | {"all.zip": zipped({"a.md": "Welcome.", "vpn-setup.doc": "x"})})
    slack.add_channel("CHR", ["UANN"], is_private=True)
    start_bot(**settings | {"documents": [{"path": "docs"}, {"path": "hr", "audience": "#hr"}]})

    def reply(*question):
        return shown(slack.reply_to(slack.mention(*question)))

    dental = reply("Does our dental plan cover braces?")
    assert "may be in DentalPlan_2026.pdf, which I could not read: it needs a password" in dental
    assert "could not find" not in dental
    assert "育児休業規程.pdf にあるかもしれません" in reply("育児休業は何か月取れますか？")
    assert "part of all.zip that I could not read: vpn-setup.doc" in reply("How do I set up the VPN?")
    assert "Severance pay.pdf" in reply("How much severance pay is there?", "UANN", "CHR")
    assert ".pdf" not in reply("How much severance pay is there?", "UBOB") + reply("Can I bring my ferret to work?")
    settle()
    assert "Severance pay.pdf" not in json.dumps(slack.posts("CHELP"))
    assert "DentalPlan_2026.pdf" in jibiki("ask", "Does our dental plan cover braces?").stdout


def test_folder_that_was_never_read_is_not_passed_off_as_searched(slack, start_bot, settings):
    start_bot(**settings | {"documents": [{"path": "docs"}, {"path": "unmounted"}]})
    reply = shown(slack.reply_to(slack.mention("Can I bring my ferret to work?")))
    assert "could not read one folder of documents at all: it is missing" in reply and "could not find" not in reply


def test_outage_that_ends_before_the_reply_does_not_send_it_to_the_dm(slack, start_bot, settle, settings):
    start_bot(**settings)
    slack.broken["conversations.members"] = SERVER_ERROR
    slack.faults["conversations.open"].append(slack.broken.clear)
    question = slack.mention(PARKING, channel=slack.add_channel("CNEW", ["UANN"]))
    settle()
    assert "station" in shown(*slack.replies(question)) and slack.posts("DUANN") == []
