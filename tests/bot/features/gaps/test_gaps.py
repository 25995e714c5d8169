from datetime import timedelta
from types import SimpleNamespace

import pytest
from sqlalchemy import select, true

from bot.features.answers.exports import StoredQuestion, questions, vectors_of
from bot.features.answers.questions import change_questions, record_question
from bot.features.answers.tables import question_vectors
from bot.features.gaps import handlers
from bot.features.gaps.missed import missed_questions
from bot.runtime.clock import tick
from bot.runtime.retention import erase, expire
from knowledge.store.schema import now
from tests.fakes.slack import shown

LEAVE = "How many days of paid leave do I get?"


def test_gaps_are_grouped_most_asked_first_and_private_ones_only_counted(slack, start_bot, settle):
    bot = start_bot(admin_channel=slack.add_channel("CADMIN", []))
    slack.click(slack.reply_to(slack.mention(LEAVE)), "not_helpful")
    slack.click(slack.reply_to(slack.mention("What is the hotel limit in Osaka?")), "helpful")
    for text in ("Can I bring my dog to work?", "May I take my dog to the office?"):
        slack.mention(text)
    slack.say("Can I bring my sick dog to work?", "UBOB", slack.dm("UBOB"))
    slack.say("How do I report my manager for harassment?", channel=slack.dm("UANN"))
    settle()
    staff, guest = (slack.command("/jibiki gaps", user) for user in ("UANN", slack.add_user("UG", is_restricted=True)))
    tick(bot, now() + timedelta(days=7))
    settle()
    for report in (shown(*staff), shown(*slack.posts("CADMIN"))):
        assert report.index("*Asked 3 times* (1 in private)") < report.index("my dog") < report.index(LEAVE)
        assert "1 more was asked in a DM" in report
        assert not any(word in report for word in ("sick", "harassment", "Osaka"))
    assert "dog" not in shown(*guest)


def test_command_that_fails_for_good_says_so(slack, start_bot, settle, monkeypatch):
    monkeypatch.setattr(handlers.ShowGaps, "attempts", 1)
    monkeypatch.setattr(handlers, "missed_questions", lambda *_: 1 / 0)
    start_bot(documents=[])
    replies = slack.command("/jibiki gaps")
    settle()
    assert "Something went wrong" in shown(*replies)


def watching(embedder, name=None, meanwhile=lambda: None):
    def embed(texts):
        meanwhile()
        watched.embedded.extend(texts)
        return embedder.embed(texts)

    watched = SimpleNamespace(name=name or embedder.name, embed=embed, embedded=[])
    return watched


def stored(database, text, number=0):
    ts = f"{now().timestamp() - 3 * 86_400 + number:.6f}"
    record_question(database, asked := StoredQuestion.at_message("CGENERAL", ts, ts, "UANN", text))
    return asked


def with_vectors(database):
    with database.transaction() as sql:
        return set(sql.scalars(select(question_vectors.c.id)))


def test_the_bot_embeds_missed_questions_ahead_of_a_report(slack, start_bot, settle, embedder):
    bot = start_bot()
    for text in (LEAVE, "Can I bring my dog to work?", "May I take my dog to the office?"):
        slack.mention(text)
    settle()
    tick(bot, now() + timedelta(hours=1))
    settle()
    watched = watching(embedder)
    assert [len(group) for group in missed_questions(bot.database, watched, true())] == [2]
    assert not watched.embedded and len(with_vectors(bot.database)) == 2


def test_a_question_is_embedded_again_only_after_an_edit_or_by_another_model(database, embedder):
    asked, watched = [stored(database, LEAVE), stored(database, "Dogs?", 1)], watching(embedder)
    vectors_of(database, watched, asked[1:])
    change_questions(database, true(), is_private=False)
    assert (vectors_of(database, watched, asked) == embedder.embed([LEAVE, "Dogs?"])).all()
    change_questions(database, questions.c.id == asked[1].id, text="Cats?")
    asked[1] = asked[1].model_copy(update={"text": "Cats?"})
    vectors_of(database, watched, asked)
    assert watched.embedded == ["Dogs?", LEAVE, "Cats?"]
    other = watching(embedder, "other")
    for _ in range(2):
        vectors_of(database, other, asked)
    assert other.embedded == [LEAVE, "Cats?"]


@pytest.mark.parametrize("is_being_embedded", [False, True])
@pytest.mark.parametrize(
    "remove",
    [
        lambda database: erase(database, "UANN"),
        lambda database: expire(database, retention_days=1),
        lambda database: change_questions(database, true(), is_deleted=True, text=""),
    ],
    ids=["erased", "expired", "deleted"],
)
def test_a_vector_goes_with_its_words(make_core, embedder, remove, is_being_embedded):
    with make_core() as core:
        database = core.database
        watched = watching(embedder, meanwhile=lambda: is_being_embedded and remove(database))
        vectors_of(database, watched, [asked := stored(database, LEAVE)])
        assert with_vectors(database) == (set() if is_being_embedded else {asked.id})
        remove(database)
        assert not with_vectors(database)
