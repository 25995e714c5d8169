"""A channel as a source, in the running bot."""

import json
from datetime import UTC, datetime

import pytest
from sqlalchemy import select

from bot.features.access.handlers import watch
from bot.features.answers.demo import HANDBOOK
from bot.features.answers.services import answerer_of
from bot.features.answers.terminal import as_json, as_text
from bot.features.documents.exports import index_of
from bot.features.documents.freshness import tell_of_stale_sources
from bot.features.documents.remote import Puller
from bot.features.slack_source.changes import scan_soon
from bot.features.slack_source.tables import channel_threads
from bot.runtime.retention import expire
from bot.wording import day
from graphs.answer.question import Question
from graphs.answer.run import load_run
from knowledge.audience import STAFF
from knowledge.evidence import Query
from knowledge.index.tables import chunks
from knowledge.sources.tables import remote_texts
from tests.fakes.openai import claim, judged, writing
from tests.fakes.slack import shown

ASKED = "how do i print in color"
COLOUR = "Is there a way to print in colour?", "Pick the queue 3F-Colour in the print dialog and tap your badge."
SOURCES = [{"path": str(HANDBOOK)}, {"slack": "#help"}]
MEMBER = STAFF.including(["#help"])


@pytest.fixture
def reading(start_bot, sync, monkeypatch):
    """The bot, which syncs the channel only when a test says so."""
    monkeypatch.setattr(Puller, "start_what_is_due", lambda *_: None)

    def start(**settings):
        bot = start_bot(documents=SOURCES, **settings)
        watch(bot)
        bot.core.serving = True
        sync(bot.core)
        return bot

    return start


@pytest.fixture
def ask(slack, settle):
    def ask(text, user="UANN", channel="CHELP"):
        before = [post for each in list(slack.channels) for post in slack.posts(each)]
        slack.mention(text, user, channel or slack.dm(user))
        settle()
        return shown(*(post for each in list(slack.channels) for post in slack.posts(each) if post not in before))

    return ask


def day_of(message):
    return datetime.fromtimestamp(float(message["ts"]), UTC).date()


def test_a_thread_answers_its_channel_and_its_members_and_nobody_else(slack, reading, thread, ask):
    first, reply = thread(COLOUR[0], f"<!channel> <@UBOB> {COLOUR[1]}")
    reading()
    said = ask(ASKED)
    assert "not from a policy" in said and "@channel @Bob Pick the queue 3F-Colour" in said
    assert f"said by Dev in #help on {day('en', day_of(reply))}" in said
    assert f"/archives/CHELP/p{reply['ts'].replace('.', '')}?thread_ts={first['ts']}" in said
    assert not any(ping in json.dumps(slack.posts("CHELP")) for ping in ("<!channel", "<@UBOB"))
    assert "3F-Colour" in ask(ASKED, "UANN", None)
    assert "3F-Colour" not in ask(ASKED, "UBOB", None) + ask(ASKED, "UBOB", "CGENERAL")
    slack.channels["CHELP"]["is_ext_shared"] = True
    slack.emit({"type": "channel_shared", "channel": "CHELP"})
    before = len(slack.posts("CHELP"))
    ask(ASKED)
    assert "3F-Colour" not in shown(*slack.posts("CHELP")[before:])


@pytest.mark.full
def test_a_private_channel_that_is_made_public_is_withheld(slack, reading, thread, ask):
    slack.channels["CHELP"]["is_private"] = True
    thread(*COLOUR)
    reading()
    assert "3F-Colour" in ask(ASKED)
    slack.channels["CHELP"]["is_private"] = False
    slack.join("UBOB", "CHELP")
    assert "3F-Colour" not in ask(ASKED, "UBOB") + ask(ASKED, "UBOB", None)


@pytest.mark.parametrize("heard", [True, pytest.param(False, marks=pytest.mark.full)])
def test_nothing_answers_once_the_bot_is_removed_and_all_does_when_it_is_back(
    slack, reading, thread, sync, known, heard
):
    thread(*COLOUR)
    core = reading().core
    slack.remove_bot("CHELP", heard=heard)
    assert heard or sync(core).code == "not_in_channel"
    assert known(core) == ""
    slack.join("UBOT", "CHELP")
    assert sync(core) is None and "3F-Colour" in known(core)


@pytest.mark.parametrize("has_threads", [True, pytest.param(False, marks=pytest.mark.full)])
def test_removing_the_bot_deletes_at_once_and_status_says_why(slack, reading, thread, sync, settle, has_threads):
    def status():
        replies = slack.command("/jibiki status")
        settle()
        return shown(*replies)

    def held():
        with bot.database.transaction() as sql:
            tables = select(chunks).where(chunks.c.said.is_not(None)), select(remote_texts), select(channel_threads)
            return [bool(sql.execute(each).first()) for each in tables]

    if has_threads:
        thread(*COLOUR)
    bot = reading(admin_channel="#general")
    assert held() == [has_threads, has_threads, True] and "/invite" not in status()
    slack.remove_bot("CHELP")
    assert not any(held())
    for _ in ("before a sync", "after it"):
        assert "Jibiki is not in the channel; type /invite @Jibiki there" in status()
        tell_of_stale_sources(bot)
        sync(bot.core)
    settle()
    assert sum("I cannot read a channel" in shown(post) for post in slack.posts()) == 1
    slack.join("UBOT", "CHELP")
    assert sync(bot.core) is None and "/invite" not in status()


def test_a_renamed_channel_is_cited_by_its_new_name_and_not_read_again(slack, reading, thread, sync, ask):
    thread(*COLOUR)
    slack.say("", "UDEV", "CHELP", files=[slack.share("toner.md", "Toner is in cupboard 9.")], heard=False)
    core = reading().core
    slack.channels["CHELP"]["name"] = "it-support"
    before = slack.calls("conversations.replies", "files.info")
    assert sync(core) is None and slack.calls("conversations.replies", "files.info") == before
    with core.database.transaction() as sql:
        cited = [said.channel for said in sql.scalars(select(chunks.c.said)) if said]
    assert cited == ["#it-support"] * 2
    assert "said by Dev in #it-support" in ask(ASKED)


def test_an_event_takes_effect_at_once_and_costs_one_call(slack, reading, thread, sync, known):
    parent, reply = thread(*COLOUR)
    _, code = thread("What is the door code?", "The code is 7741.")
    old, _ = thread("Is there a scanner?", "It is on the third floor, by the lifts.", days_ago=900)
    guide = slack.share("toner.md", "Toner is in cupboard 9.")
    slack.say("", "UDEV", "CHELP", files=[guide], heard=False)
    core = reading().core
    for change, gone, come in [
        (lambda: slack.edit(reply, COLOUR[1].replace("3F", "5F")), "3F-Colour", "5F-Colour"),
        (lambda: slack.delete(parent), "Is there a way", "5F-Colour"),
        (lambda: slack.delete(code), "7741", ""),
        (lambda: slack.delete_file(guide), "cupboard 9", ""),
        (lambda: slack.say("It has moved to the fifth floor.", "UDEV", "CHELP", old), None, "fifth floor"),
    ]:
        assert not gone or gone in known(core)
        before = slack.calls("conversations.replies", "conversations.history")
        change()
        assert not gone or gone not in known(core)
        sync(core)
        assert come in known(core) and (not gone or gone not in known(core))
        assert slack.calls("conversations.replies", "conversations.history") == before + 1


@pytest.mark.full
def test_an_edit_while_its_thread_is_being_read_is_not_lost(slack, reading, thread, sync, known):
    _, reply = thread(*COLOUR)
    core = reading().core
    slack.edit(reply, COLOUR[1].replace("3F", "4F"))
    slack.faults["users.info"] = [lambda: slack.edit(reply, COLOUR[1].replace("3F", "5F"))]
    sync(core)
    assert "4F" not in known(core)
    sync(core)
    assert "5F" in known(core)


@pytest.mark.full
def test_a_long_scan_makes_way_for_an_event_and_then_goes_on(slack, reading, thread, sync, known):
    _, reply = thread(*COLOUR)
    core = reading().core
    for number in range(25):
        thread(f"Where is printer {number}?", f"It is in room {number}, by the window.", days_ago=2)
    scan_soon(core.database, "#help")
    slack.faults["users.info"] = [lambda: slack.edit(reply, COLOUR[1].replace("3F", "5F"))]
    assert sync(core) is None and known(core).count("by the window") == 10
    assert sync(core) is None and known(core).count("by the window") == 25 and "5F" in known(core)


@pytest.mark.full
def test_a_message_is_no_answer_to_itself(slack, reading, thread, sync, known, ask, settle):
    thread(*COLOUR)
    core = reading(answers={"listen": ["#help"]}).core
    overheard = slack.say("Is there a standing desk that I could try?", "UANN", "CHELP", heard=False)
    news = "From Monday, Zoom recordings are deleted after 45 days."
    slack.say(news, "UDEV", "CHELP")
    slack.announce(overheard)
    sync(core)
    assert news in known(core) and "standing desk" not in known(core)
    assert not any(each.said and news in each.text for each in index_of(core).search(Query(text=news), MEMBER))
    again = slack.say("Is there a way to print in colour?", "UANN", "CHELP")
    settle()
    assert not slack.replies(overheard) and "said by Dev" in shown(*slack.replies(again))
    sync(core)
    assert known(core).count("3F-Colour") == 1


@pytest.mark.parametrize("user", ["UDEV", pytest.param("UANN", marks=pytest.mark.full)])
def test_erasing_leaves_none_of_a_persons_words_and_they_are_not_read_again(
    slack, reading, thread, sync, known, ask, jibiki, user
):
    thread("Can the Xanthe printer do colour?", "Pick the queue Zebulon in the print dialog and tap your badge.")
    slack.say("", user, "CHELP", files=[slack.share("quokka.md", "Toner is in the Quokka cupboard.")], heard=False)
    core = reading().core
    slack.join("UBOB", "CHELP")
    assert "Zebulon" in ask(ASKED, "UBOB")
    assert "in Slack sources" in jibiki("erase", user).stdout
    theirs = ["quokka", "zebulon" if user == "UDEV" else "xanthe"]
    stored = b"".join(path.read_bytes() for path in core.database.folder.glob("*.db*")).lower()
    assert [word for word in theirs if word.encode() in stored] == []
    sync(core)
    assert not any(word in known(core).lower() for word in theirs) and ("Zebulon" in known(core)) == (user == "UANN")


@pytest.fixture
def core(make_core, thread, sync):
    thread("hotel limit for Osaka?", "It is JPY 12,000 a night.", days_ago=60)
    thread("名刺の追加発注はどこからですか", "総務ポータルの「名刺注文」からです。")
    thread("Is the scan limit 500 pages?", "No, the scanner takes 50 pages at a time.")
    sync(core := make_core(documents=SOURCES, synced=False))
    return core


def test_a_trace_loses_a_thread_when_the_index_does(slack, core, sync):
    stays, goes = (
        answerer_of(core).answer(Question(text=text, audience=MEMBER))
        for text in ("名刺はどうやって注文しますか", "How many pages does the scanner take?")
    )
    assert "50 pages" in goes.model_dump_json()
    slack.delete(slack.messages["CHELP"][-1], heard=False)
    sync(core)
    expire(core.database, 90)
    assert "50 pages" not in load_run(core.database, goes.id).model_dump_json()
    assert load_run(core.database, stays.id).outcome == stays.outcome


def test_a_long_thread_is_quoted_with_its_end(slack, core, thread, sync):
    asides = [
        f"The locker in row {n} is kept for the field team, so please leave that one free for them." for n in range(7)
    ]
    first, *_ = thread("Where do I return a loaner laptop?", "Return loaner laptops to locker 12.", *asides, days_ago=9)
    slack.say("Since May they go to reception instead.", "UBOB", "CHELP", first, heard=False)
    sync(core)
    said = as_text(answerer_of(core).answer(Question(text="where to return a loaner laptop", audience=MEMBER)), {})
    assert "locker 12" in said and "reception instead" in said


def test_a_policy_goes_before_a_thread_that_asks_in_the_very_same_words(core):
    found = index_of(core).search(Query(text="hotel limit for Osaka?"), MEMBER)
    alone = index_of(core).search(Query(text="hotel limit for Osaka?"), STAFF)
    assert "14,000" in found[0].text and found[0].score == alone[0].score
    assert "12,000" in next(each for each in found if each.said).text


def test_terminal_and_json_say_who_said_it_in_japanese_too(slack, core):
    run = answerer_of(core).answer(Question(text="名刺はどうやって注文しますか", audience=MEMBER))
    on = day_of(slack.messages["CHELP"][-1])
    assert f"{day('ja', on)}、#help での Dev さんの発言" in as_text(run, {}) and "規程ではなく" in as_text(run, {})
    (cited,) = as_json(run, {})["citations"]
    assert cited["said"] == {"by": ["Dev"], "on": on.isoformat(), "channel": "#help"} and "/archives/" in cited["url"]


@pytest.mark.parametrize(("pages", "is_given"), [(50, True), (500, False)])
def test_a_chat_model_is_told_who_said_it_and_the_question_proves_no_figure(openai, core, pages, is_given):
    prompts = []
    write = writing(claim(f"The scanner takes {pages} pages.", "the scanner takes 50 pages at a time"))
    openai.script["Drafting"] = lambda content: prompts.append(content) or write(content)
    openai.script["Judging"] = lambda _: judged()
    run = answerer_of(core).answer(Question(text="How many pages does the scanner take?", audience=MEMBER))
    assert prompts[0]["evidence"][0]["in_slack"]["said_by"] == ["Dev"]
    assert ("According to Dev on " in as_text(run, {})) == is_given
