"""What is erased or deleted is gone from the disk, while the bot runs."""

import subprocess
import sys

import pytest

from bot.runtime import wiping
from bot.runtime.retention import erase
from tests.fakes.openai import rewritten
from tests.fakes.slack import shown

_FIND = "import pathlib, sys; print(*(p.name for p in pathlib.Path(sys.argv[1]).rglob('*') if {}))"


def files_with(bot, word):
    """In another process: closing a database's file in this one would drop SQLite's locks."""
    script = _FIND.format(f"p.is_file() and {word.encode()!r} in p.read_bytes()")
    return subprocess.check_output([sys.executable, "-c", script, bot.database.folder], text=True).split()


@pytest.fixture
def bot(slack, openai, start_bot, write_files):
    openai.script["Rewriting"] = lambda content: rewritten(search=f"again: {content}")
    write_files("hr", {"bonus.md": "The executive bonus pool is 9 million dollars."})
    slack.add_channel("CHR", ["UANN"], is_private=True)
    experts = [{"channel": slack.add_channel("CHELP", ["UBOB"], is_private=True)}]
    return start_bot(documents=[{"path": "hr", "audience": "#hr"}], experts=experts)


def test_erase_empties_the_write_ahead_logs_or_says_that_it_could_not(slack, bot, settle, jibiki, monkeypatch):
    slack.mention("Can I bring my ferret to work?")
    slack.command("/jibiki ask Is a ferret a pet?")
    settle()
    assert {"jibiki.db-wal", "jobs.db-wal"} <= set(files_with(bot, "ferret"))
    with monkeypatch.context() as patched, bot.database.snapshot() as reading:
        patched.setattr(wiping, "PATIENCE_SECONDS", 0)
        reading.exec_driver_sql("SELECT * FROM questions").all()
        assert "write-ahead log" in jibiki("erase", "UANN").stderr
    assert jibiki("erase", "UANN").returncode == 0
    assert files_with(bot, "ferret") == []


def test_deleted_question_leaves_no_word_in_runs_follow_ups_handovers_or_its_copy_in_a_dm(slack, bot, settle):
    question = slack.mention("Can I bring my ferret to work?")
    slack.mention("And what about on Fridays?", thread=question)
    moved = slack.mention("How large is the executive bonus pool, ferret?")
    settle()
    assert "ferret" in shown(*slack.posts("CHELP")) and "ferret" in shown(*slack.posts("DUANN"))
    slack.delete(question)
    slack.delete(moved)
    settle()
    assert files_with(bot, "ferret") == []
    assert files_with(bot, "Fridays")
    assert "ferret" not in shown(*slack.posts("CHELP"))


@pytest.mark.parametrize("how", ["deleted", "erased"])
def test_question_that_goes_while_it_is_being_answered_leaves_nothing(slack, openai, bot, settle, jibiki, how):
    def remove(content):
        (question,) = slack.messages["CGENERAL"]
        slack.delete(question) if how == "deleted" else erase(bot.database, "UANN")
        return rewritten(search="ferret again")

    openai.script["Rewriting"] = remove
    slack.mention("Can I bring my ferret to work?")
    settle()
    assert files_with(bot, "ferret") == [] and slack.posts() == []


def test_question_that_was_deleted_during_downtime_is_forgotten_at_the_next_start(slack, start_bot, settle):
    start_bot()
    _, gone, tombstone, _ = (slack.mention(f"May I keep a {pet}?") for pet in ("parrot", "ferret", "gecko", "newt"))
    slack.say("Is there a gym?", channel=slack.dm("UANN"))
    slack.command("/jibiki ask May I keep an axolotl?")
    settle()
    slack.say("Is there a pool?", channel="DUANN")
    settle()
    slack.messages["CGENERAL"].remove(gone)
    tombstone.update(subtype="tombstone", user="USLACKBOT", text="This message was deleted.")
    bot = start_bot()
    settle()
    assert [bool(files_with(bot, pet)) for pet in ("parrot", "ferret", "gecko", "newt")] == [True, False, False, True]
    assert files_with(bot, "axolotl")
