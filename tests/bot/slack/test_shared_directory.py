"""Two replicas' directories, of which each event reaches only one."""

import random

import pytest

from bot.slack import changes, channels
from bot.slack.api import make_client
from bot.slack.changes import Change
from bot.slack.directory import Directory
from tests.fakes.slack_api import BOT, BOT_TOKEN


@pytest.fixture
def replicas(slack, database, monkeypatch):
    monkeypatch.setattr(database, "is_shared", True)
    return [Directory(make_client(BOT_TOKEN, slack.url), database, list, "en") for _ in range(2)]


@pytest.mark.parametrize("long_list", [3, 1000])
def test_both_know_who_can_read_after_every_change(slack, replicas, monkeypatch, long_list):
    monkeypatch.setattr(channels, "LONG_LIST", long_list)
    monkeypatch.setattr(changes, "_KEPT", 3)
    chance, people = random.Random(1), [*slack.add_crowd(4), "UANN"]
    members, outcomes = slack.channels["CGENERAL"]["members"], set()
    for _ in range(200):
        user, hears = chance.choice(people), chance.choice(replicas)
        if chance.random() < 0.5:
            members ^= {user}
            hears.note(Change("joined" if user in members else "left", "CGENERAL", user))
        else:
            slack.users[user] |= {"is_restricted": chance.random() < 0.25, "deleted": chance.random() < 0.1}
            hears.note_user(slack.users[user])
        if chance.random() < 0.5:
            inside = [slack.users[member] for member in members - {BOT}]
            is_staff_only = not any(each.get("is_restricted") and not each["deleted"] for each in inside)
            asked = chance.choice(replicas)
            assert asked.room("CGENERAL").is_staff_only == is_staff_only
            assert asked.is_member(user, "CGENERAL") == (user in members)
            outcomes.add(is_staff_only)
    assert outcomes == {True, False}
