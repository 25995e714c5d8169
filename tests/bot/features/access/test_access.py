"""When access is in doubt, it is withheld until an admin confirms."""

import json
import shutil
import stat
from copy import deepcopy
from datetime import date
from pathlib import Path

import pytest
from sqlalchemy import delete

from bot.app.tables import channel_bindings
from bot.features.access.handlers import watch
from bot.features.documents import live_settings
from bot.features.documents.live_settings import narrowed
from bot.features.documents.syncing import keep_in_sync, keep_to_settings
from bot.features.learning.services import learned_of
from bot.runtime.clock import tick
from knowledge.learned.answers import LearnedAnswer
from knowledge.sources.source import Source
from tests.fakes.openai import judged
from tests.fakes.slack import buttons, shown
from tests.fakes.slack_api import RATE_LIMITED
from tests.files import zipped

BONUS = "How large is the executive bonus pool?"
PARKING = "Where is the staff car park?"
STAFF, HR = {"path": "handbook"}, {"path": "handbook/hr", "audience": "#hr"}


@pytest.fixture
def company(slack, start_bot, write_files, monkeypatch):
    """UANN is in HR and an admin. UBOB is neither."""
    monkeypatch.setattr(live_settings, "_SETTLING_SECONDS", 0)
    slack.limits_posting = False
    slack.add_channel("CHR", ["UANN"], is_private=True)
    slack.add_channel("CADMIN", ["UANN", "UBOB"], is_private=True)
    bonus = "# Secret pay plan\nThe executive bonus pool is 9 million dollars."
    write_files(
        "handbook", {"hr/bonus.md": bonus, "parking.md": "# Parking\nThe staff car park is behind the station."}
    )

    def start(documents=(STAFF, HR), **settings):
        bot = start_bot(documents=list(documents), admin_channel="#admin", admins=["UANN"], **settings)
        watch(bot)
        return bot

    return start


@pytest.fixture
def ask(slack, settle):
    """All that the bot then says, anywhere but to the admins."""

    def posts():
        return [post for channel in list(slack.channels) if channel != "CADMIN" for post in slack.posts(channel)]

    def ask(text, user, channel=None):
        before = posts()
        slack.mention(text, user, channel or slack.dm(user))
        settle()
        return shown(*(post for post in posts() if post not in before))

    return ask


def told(slack):
    return [post for post in slack.posts("CADMIN") if "confirm_access" in buttons(post)]


def save_answer(bot, label, answer):
    vouched = {"owner": "UANN", "owner_name": "Ann", "confirmed_on": date(2026, 1, 1), "review_on": date(9000, 1, 1)}
    learned_of(bot.core).save(
        LearnedAnswer(id=label, question="Who is leaving?", answer=answer, label=label, **vouched)
    )


def test_renamed_inner_source_does_not_answer_in_general_and_the_admins_are_told(slack, company, ask, settle):
    bot = company()
    Path("handbook/hr").rename("handbook/people")
    keep_in_sync(bot)
    watch(bot)
    watch(bot)
    (message,) = told(slack)
    assert "number 2 has gone missing" in shown(message)
    assert not any(name in json.dumps(slack.posts("CADMIN")) for name in ("bonus", "people/"))
    reply = ask(BONUS, "UBOB", "CGENERAL")
    assert "9 million" not in reply and "withheld" not in reply
    assert "9 million" in ask(BONUS, "UANN", "CHR")
    slack.click(message, "confirm_access")
    settle()
    keep_in_sync(bot)
    assert "9 million" in ask(BONUS, "UBOB", "CGENERAL")


@pytest.mark.parametrize("while_down", [False, pytest.param(True, marks=pytest.mark.full)])
def test_channel_made_public_is_withheld_until_an_admin_clicks(slack, company, ask, settle, while_down):
    bot = company()
    save_answer(bot, "CHR", "Cy is leaving.")
    assert "9 million" in ask(BONUS, "UANN", "CHR")
    slack.channels["CHR"]["is_private"] = False  # With no event, and the directory's cache still warm.
    bot = company() if while_down else bot
    reply = ask(BONUS, "UANN", "CHR")
    assert "9 million" not in reply and "withheld until an admin" in reply and "could not find" not in reply
    slack.join("UBOB", "CHR")
    assert "9 million" not in ask(BONUS, "UBOB")
    assert "Cy" not in ask("Who is leaving?", "UBOB")
    watch(bot)
    (message,) = told(slack)
    refusal = slack.click(message, "confirm_access", "UBOB")
    settle()
    assert "Only the people named under admins" in shown(*refusal)
    assert "9 million" not in ask(BONUS, "UBOB")
    slack.click(message, "confirm_access")
    settle()
    assert "Confirmed by <@UANN>" in shown(*slack.posts("CADMIN")) and told(slack) == []
    assert "9 million" in ask(BONUS, "UBOB")
    assert "Cy" in ask("Who is leaving?", "UBOB")


def test_admins_are_told_the_name_of_a_channel_that_only_saved_answers_are_tied_to(slack, company, ask):
    bot = company([STAFF])
    save_answer(bot, "CHR", "Cy is leaving.")
    watch(bot)
    slack.channels["CHR"]["is_private"] = False
    slack.join("UBOB", "CHR")
    watch(bot)
    assert "The channel #hr is public now" in shown(*told(slack))


def test_making_it_private_again_does_not_let_in_those_who_joined_meanwhile(slack, company, ask, settle):
    bot = company()
    slack.channels["CHR"]["is_private"] = False
    slack.join("UBOB", "CHR")
    settle()
    (first,) = deepcopy(told(slack))
    slack.channels["CHR"]["is_private"] = True
    bot = company()
    assert "9 million" not in ask(BONUS, "UBOB")
    watch(bot)
    assert "people may have joined" in shown(*told(slack)) and len(told(slack)) == 1
    outdated = slack.click(first, "confirm_access")
    settle()
    assert "has changed since" in shown(*outdated)


def test_new_channel_with_an_archived_ones_name_gets_nothing_until_a_command_confirms(slack, company, ask, jibiki):
    company()
    slack.channels["CHR"] |= {"is_archived": True, "name": "hr-old"}
    slack.add_channel("CNEW", ["UBOB"], name="hr", is_private=True)
    company()
    assert "9 million" not in ask(BONUS, "UBOB", "CNEW") + ask(BONUS, "UBOB")
    assert "withheld until an admin" in ask(BONUS, "UANN")
    listed = jibiki("confirm").stdout
    assert "now belongs to another private channel (CNEW)" in listed
    assert jibiki("confirm", "nonsense").returncode == 1
    assert "Confirmed" in jibiki("confirm", listed.split()[0]).stdout
    assert "9 million" in ask(BONUS, "UBOB", "CNEW")
    assert jibiki("confirm").stdout == "Nothing is withheld.\n"


def test_public_channel_that_is_made_private_needs_no_confirming(slack, company, ask):
    slack.channels["CHR"]["is_private"] = False
    company()
    assert "9 million" in ask(BONUS, "UANN", "CHR")
    slack.channels["CHR"]["is_private"] = True
    assert "9 million" in ask(BONUS, "UANN", "CHR")
    slack.channels["CHR"]["is_private"] = False
    assert "9 million" not in ask(BONUS, "UANN", "CHR")


@pytest.mark.parametrize(
    ("is_private", "knew", "answers"),
    [
        (True, {"ids": {"#hr": "CHR"}, "public": []}, True),
        (False, {"ids": {"#hr": "CHR"}, "public": ["CHR"]}, True),
        (False, {"ids": {"#hr": "CHR"}, "public": []}, False),
        (True, {"ids": {"#hr": "CGONE"}, "public": []}, False),
    ],
    ids=["private", "always public", "perhaps made public", "name taken over"],
)
def test_upgrade_withholds_only_what_may_have_changed(slack, company, ask, is_private, knew, answers):
    database = company().database
    with database.transaction() as sql:
        sql.execute(delete(channel_bindings))
    database.set_note("inherited_channels", json.dumps(knew))
    slack.channels["CHR"]["is_private"] = is_private
    company()
    assert ("9 million" in ask(BONUS, "UANN", "CHR")) == answers
    assert len(told(slack)) == (not answers)


def test_narrowing_applies_while_it_runs_and_a_mistake_keeps_the_last_good_settings(slack, company, ask, configure):
    bot = company([STAFF])
    assert "9 million" in ask(BONUS, "UBOB")
    configure(documents=[STAFF | {"exclude": "parking.md"}, HR])
    keep_to_settings(bot)
    assert "9 million" not in ask(BONUS, "UBOB") and "station" not in ask(PARKING, "UBOB")
    keep_in_sync(bot)
    for mistake in ('[[documents]]\npath = "handbook', "", '[[documents]]\npath = "handbok"'):
        Path("jibiki.toml").write_text(mistake)
        keep_to_settings(bot)
        keep_to_settings(bot)
    assert ["last good settings" in shown(post) for post in slack.posts("CADMIN")] == [True] * 3
    assert "9 million" not in ask(BONUS, "UBOB") and "9 million" in ask(BONUS, "UANN")


def test_narrowing_applies_while_another_process_holds_the_sync(company, ask, configure, write_files):
    write_files("handbook", {"all.zip": zipped({"drafts/gym.md": "# Gym\nThe staff gym opens at six."})})
    bot = company([STAFF])
    assert "at six" in ask("When does the staff gym open?", "UBOB")
    configure(documents=[STAFF | {"exclude": ["parking.md", "drafts/"]}, HR])
    with bot.database.lock("sync"):
        keep_to_settings(bot)
        replies = [ask(question, "UBOB") for question in (BONUS, PARKING, "When does the staff gym open?")]
    assert not any(secret in "".join(replies) for secret in ("9 million", "station", "at six"))


def test_draft_and_trace_from_before_a_narrowing_are_not_shown_after_it(slack, openai, company, configure, settle):
    openai.script["Judging"] = lambda content: judged(8, usefulness=0, relevance=0)
    experts = [{"channel": slack.add_channel("CHELP", ["UBOB"], is_private=True)}]
    bot = company([STAFF], experts=experts)
    reply = slack.reply_to(slack.mention(BONUS, "UBOB", slack.add_channel("CTEAM", ["UBOB"], is_private=True)))
    before = slack.click(reply, "why", "UBOB")
    settle()
    configure(documents=[STAFF, HR])
    keep_to_settings(bot)
    tick(bot)
    settle()
    after = slack.click(reply, "why", "UBOB")
    slack.click(reply, "share", "UBOB")
    settle()
    assert "Secret pay plan" in shown(*before) and BONUS in shown(*slack.posts("CHELP"))
    assert not any(secret in shown(*after, *slack.posts("CHELP")) for secret in ("Secret", "9 million"))


def test_quotes_and_answer_from_before_a_narrowing_are_not_shown_after_it(slack, openai, company, configure, settle):
    experts = [{"channel": slack.add_channel("CHELP", ["UBOB"], is_private=True)}]
    bot = company([STAFF], experts=experts)
    reply = slack.reply_to(slack.mention(BONUS, "UBOB"))
    before = slack.click(reply, "quotes", "UBOB")
    settle()
    configure(documents=[STAFF, HR])
    keep_to_settings(bot)
    tick(bot)
    settle()
    after = slack.click(reply, "quotes", "UBOB")
    slack.click(reply, "not_helpful", "UBOB")
    settle()
    assert "9 million" in shown(*before) and BONUS in shown(*slack.posts("CHELP"))
    assert after and "9 million" not in shown(*after, *slack.posts("CHELP"))


def test_sync_in_the_terminal_after_a_narrowing_raises_no_alarm(slack, company, ask, configure, jibiki):
    bot = company([STAFF])
    configure(documents=[STAFF, HR])
    assert jibiki("sync").returncode == 0
    keep_in_sync(bot)
    watch(bot)
    assert slack.posts("CADMIN") == []


def test_new_file_that_waits_for_a_missing_source_is_named_as_the_cause_and_the_notice_ends(slack, company, ask):
    bot = company()
    Path("handbook/hr").rename("unmounted")
    Path("handbook/gym.md").write_text("The staff gym opens at six.")
    keep_in_sync(bot)
    watch(bot)
    assert "withheld until an admin" in ask("When does the staff gym open?", "UBOB") and told(slack)
    Path("unmounted").rename("handbook/hr")
    keep_in_sync(bot)
    watch(bot)
    assert told(slack) == []


def test_widening_waits_for_an_admin(slack, company, ask, configure, settle):
    bot = company()
    configure(documents=[STAFF, {"path": "handbook/hr"}])
    keep_to_settings(bot)
    watch(bot)
    assert "9 million" not in ask(BONUS, "UBOB")
    slack.click(*told(slack), "confirm_access")
    settle()
    keep_to_settings(bot)
    assert "9 million" in ask(BONUS, "UBOB")


def test_dropping_a_renamed_source_from_the_settings_does_not_publish_what_was_never_read(company, ask, configure):
    bot = company([STAFF, HR | {"exclude": "cuts.md"}])
    Path("handbook/hr/bonus.md").rename("handbook/hr/cuts.md")
    Path("handbook/hr/cuts.md").write_text("The executive bonus pool shrinks to 2 million dollars.")
    Path("handbook/hr").rename("handbook/people")
    configure(documents=[STAFF])
    keep_to_settings(bot)
    keep_in_sync(bot)
    assert "million" not in ask(BONUS, "UBOB") + ask(BONUS, "UANN")


def test_no_restriction_is_lifted_by_leaving_it_out(write_files):
    docs = write_files("docs", {"[hr]/a.md": ""})
    outer = Source("docs", docs, include=("*.md",), exclude=("drafts/",))
    in_force = [outer, Source("docs/[hr]", docs / "[hr]", "#hr")]
    for _ in range(2):
        in_force = narrowed(in_force, [Source("docs", docs, "public", exclude=("old/", "!drafts/"))])
        (source,) = in_force
        paths = ["a.md", "a.pdf", "drafts/a.md", "old/a.md", "[hr]/a.md"]
        assert (source.label, list(filter(source.takes, paths))) == ("company", ["a.md"])


def test_export_is_private_to_its_owner_and_never_widens(slack, company, ask, jibiki):
    bot = company()
    save_answer(bot, "CHR", "Cy is leaving.")
    save_answer(bot, "company", "Ask your manager.")
    refused = jibiki("export", "handbook/saved")
    assert refused.returncode == 1 and "CHR were not written" in refused.stderr
    assert [path.name for path in Path("handbook/saved").iterdir()] == ["learned-company.md"]
    assert jibiki("export", "out").returncode == 0
    assert {stat.S_IMODE(path.stat().st_mode) for path in Path("out").iterdir()} == {0o600}
    Path("out").rename("handbook/out")
    keep_in_sync(bot)
    assert "Cy" not in ask("Who is leaving?", "UBOB")
    assert "learned-CHR.md: it is an export" in jibiki("confirm").stdout


def test_asker_is_asked_again_if_the_experts_channel_was_made_public_after_the_offer(slack, company, settle):
    company(experts=[{"channel": slack.add_channel("CHELP", ["UANN"], is_private=True)}])
    question = slack.say("Can I bring my ferret to work?", "UBOB", slack.dm("UBOB"))
    offer = slack.reply_to(question)
    slack.channels["CHELP"]["is_private"] = False
    slack.click(offer, "share", "UBOB")
    settle()
    assert slack.posts("CHELP") == []
    slack.click(slack.replies(question)[-1], "share", "UBOB")
    settle()
    assert "ferret" in shown(*slack.posts("CHELP"))


def test_misspelt_audience_and_empty_folder_are_not_passed_off_as_searched(slack, company, ask):
    Path("mount").mkdir()
    company([STAFF, HR | {"audience": "#hr-typo"}, {"path": "mount"}])
    reply = ask("Can I bring my ferret to work?", "UANN")
    assert "a channel that I cannot find" in reply and "is empty" in reply and "could not find this" not in reply
    assert "#hr-typo" in shown(*slack.posts("CADMIN"))


def test_guest_who_joins_while_slack_delays_the_post_does_not_see_it(slack, company, settle):
    company()
    slack.add_user("UGUEST", is_restricted=True)
    slack.faults["chat.postMessage"].append(lambda: slack.join("UGUEST", "CGENERAL") or RATE_LIMITED)
    slack.mention(PARKING)
    settle()
    assert "station" not in json.dumps(slack.posts()) and "station" in shown(*slack.posts("DUANN"))


@pytest.mark.parametrize(("transfer", "is_missed"), [(shutil.move, True), (shutil.copy, False)])
def test_readers_of_a_file_that_was_moved_out_hear_that_it_is_withheld(company, ask, write_files, transfer, is_missed):
    folder = write_files("handbook", {"hr/coats.md": "# Coats\nLab coats are blue."})
    bot = company()
    transfer(folder / "hr/bonus.md", folder / "bonus.md")
    keep_in_sync(bot)
    watch(bot)
    assert ("9 million" in ask(BONUS, "UANN", "CHR")) != is_missed
    assert ("withheld" in ask("Who won the 1998 World Cup?", "UANN", "CHR")) == is_missed
    assert "withheld" not in ask(BONUS, "UBOB")
