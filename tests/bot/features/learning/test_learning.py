from datetime import timedelta

import pytest

from bot.app.settings import Settings
from bot.features.learning.services import learned_of
from bot.runtime.clock import tick
from knowledge.audience import STAFF
from knowledge.evidence import Query
from knowledge.store.schema import now
from tests.fakes.slack import buttons, eventually, shown

DOG = "Can I bring my dog to work?"
REWORDED = "Are dogs allowed in the office?"
ANSWER = "Yes, dogs are welcome in the office on Fridays."


@pytest.fixture
def bot(slack, start_bot):
    slack.add_channel("CHELP", [slack.add_user("UEVE")], is_private=True)
    slack.add_channel("CADMIN", ["UBOB"])
    return start_bot(experts=[{"channel": "#help"}], admins=["UBOB"], admin_channel="#admin")


def teach(slack, channel="CGENERAL", **entered):
    question = slack.say(DOG, channel=channel)
    slack.shortcut(slack.say(ANSWER, "UEVE", channel, thread=question), "teach_thread", "UEVE")
    return slack.submit("UEVE", **entered)


def knows(slack, **where):
    return "Fridays" in shown(slack.reply_to(slack.mention(REWORDED, **where)))


def test_answer_that_is_edited_while_it_is_embedded_is_found_by_its_new_question(slack, bot, monkeypatch):
    teach(slack)
    learned = learned_of(bot.core)
    (saved,), embed = learned.all(), type(learned.embedder).embed
    edits = [saved.model_copy(update={"question": "Where do I park my bicycle?"})]
    embedded = []

    def embed_while_editing(self, texts):
        embedded.extend(texts)
        if edits and texts == [DOG]:
            learned.save(edits.pop())
        return embed(self, texts)

    monkeypatch.setattr(type(learned.embedder), "embed", embed_while_editing)
    learned.search(Query(text="cats"), STAFF)
    embedded.clear()
    learned.search(Query(text="cats"), STAFF)
    assert embedded[0] == "Where do I park my bicycle?"


@pytest.fixture(params=["stop", pytest.param("kill", marks=pytest.mark.full)])
def restart(request, configure, start_bot, bot_process):
    """Starts the bot, after ending the one before."""
    process = bot_process()

    def kill_and_start(**settings):
        process.kill()
        configure(**settings)
        process.start()

    return start_bot if request.param == "stop" else kill_and_start


def test_whole_story_survives_a_restart(slack, restart):
    slack.add_channel("CHELP", [slack.add_user("UEVE")], is_private=True)
    restart(experts=[{"channel": "#help"}])
    question = slack.mention(DOG)
    assert "I have asked" in shown(slack.reply_to(question))
    (card,) = slack.posts("CHELP")
    slack.click(card, "claim", "UEVE")
    eventually(lambda: "<@UEVE> is on it" in shown(card))

    restart(experts=[{"channel": "#help"}])

    slack.click(card, "write", "UEVE")
    slack.submit("UEVE", answer=ANSWER)
    assert f"<@UEVE> answered your question:\n{ANSWER}" in shown(slack.reply_to(question, 2))
    eventually(lambda: "teach_handover" in buttons(card))
    slack.click(card, "teach_handover", "UEVE")
    assert slack.submit("UEVE") is None
    reply = shown(slack.reply_to(slack.mention(REWORDED, "UBOB")))
    assert ANSWER in reply
    assert "confirmed by Eve on" in reply
    assert slack.posts("CHELP") == [card]


def test_shortcut_saves_a_thread_and_it_exports(slack, bot, jibiki, tmp_path):
    teach(slack)
    assert knows(slack)
    assert "Fridays" not in shown(slack.reply_to(slack.mention("Is there a company gym?")))
    jibiki("export", "out")
    assert f"## {DOG}\n\n{ANSWER}\n\n*Confirmed by Eve" in (tmp_path / "out/learned-company.md").read_text()


def test_shortcut_on_an_answer_that_the_bot_passed_on_proposes_the_experts_words(slack, bot):
    question = slack.mention(DOG)
    slack.reply_to(question)
    slack.click(slack.posts("CHELP")[0], "write", "UEVE")
    slack.submit("UEVE", answer=ANSWER)
    slack.shortcut(slack.reply_to(question, 2), "teach_thread", "UEVE")
    slack.submit("UEVE")
    assert knows(slack)


def test_answer_given_for_one_dm_is_used_only_there(slack, bot):
    slack.click(slack.reply_to(slack.say(DOG, channel=slack.dm("UANN"))), "share")
    (card,) = eventually(lambda: slack.posts("CHELP"))
    slack.click(card, "write", "UEVE")
    slack.submit("UEVE", answer=ANSWER)
    eventually(lambda: "teach_handover" in buttons(card))
    slack.click(card, "teach_handover", "UEVE")
    slack.submit("UEVE")
    assert not knows(slack, user="UBOB", channel=slack.dm("UBOB"))
    assert not knows(slack)
    assert knows(slack, channel="DUANN")


def test_answer_from_a_private_channel_stays_with_its_members_by_default(slack, bot):
    teach(slack, slack.add_channel("CTEAM", ["UANN", "UEVE"], is_private=True))
    assert knows(slack, channel="CTEAM")
    assert knows(slack, channel=slack.dm("UANN"))
    assert not knows(slack, user="UBOB", channel=slack.dm("UBOB"))
    assert not knows(slack)
    assert learned_of(bot.core).search(Query(text=REWORDED), STAFF) == []


def test_shortcut_proposes_no_wider_audience_than_the_threads_sources(slack, start_bot, write_files):
    slack.add_channel("COPS", ["UANN", slack.add_user("UEVE")])
    write_files("ops", {"dogs.md": "# Dogs\nYou can bring your dog to work on Fridays."})
    experts = [{"channel": "#ops", "people": ["UEVE"]}]
    bot = start_bot(documents=[{"path": "ops", "audience": "#ops"}], experts=experts)
    slack.shortcut(slack.reply_to(slack.mention(DOG, channel="COPS")), "teach_thread", "UEVE")
    slack.submit("UEVE")
    assert [saved.label for saved in learned_of(bot.core).all()] == ["COPS"]


def test_answer_for_outsiders_has_no_link_to_the_thread(slack, bot):
    for audience in ("company", "public"):
        teach(slack, audience=audience)
    assert {saved.label: bool(saved.url) for saved in learned_of(bot.core).all()} == {"company": True, "public": False}


def test_permission_to_teach_is_checked_on_the_click_and_again_on_submit(slack, bot):
    message = slack.say(ANSWER)
    assert "Only the experts" in shown(*slack.shortcut(message, "teach_thread", "UANN"))
    slack.shortcut(message, "teach_thread", "UEVE")
    slack.leave("UEVE", "CHELP")
    assert "Only the experts" in slack.submit("UEVE", question=DOG)["answer"]
    assert (list(slack.modals), learned_of(bot.core).all()) == (["UEVE"], [])


def test_members_of_a_public_experts_channel_cannot_teach(slack, start_bot):
    start_bot(experts=[{"channel": "#general"}])
    assert "Only the experts" in shown(*slack.shortcut(slack.say(ANSWER), "teach_thread", "UANN"))


def test_review_date_must_lie_ahead(slack, bot):
    assert list(teach(slack, review_on="2020-01-01")) == ["review_on"]


def test_due_answer_goes_to_its_owner_and_is_unused_until_confirmed(slack, bot, settle, monkeypatch):
    later = now() + timedelta(days=12)
    teach(slack, review_on=str(bot.settings.today() + timedelta(days=10)))
    settle()
    monkeypatch.setattr(Settings, "today", lambda _: later.date())
    object.__setattr__(learned_of(bot.core), "today", later.date)
    for _ in range(2):
        tick(bot, later)
        settle()
    _, request = slack.posts("DUEVE")
    assert "still right" in shown(request)
    assert not knows(slack)

    tick(bot, later + timedelta(days=7))
    slack.click(request, "confirm_learned", "UANN")
    settle()
    assert "overdue" in shown(*slack.posts("CADMIN"))
    assert not knows(slack)
    slack.click(request, "confirm_learned", "UEVE")
    settle()
    assert knows(slack)

    slack.click(request, "edit_learned", "UEVE")
    slack.submit("UEVE", answer="Dogs are allowed in the office on Mondays.")
    assert "Mondays" in shown(slack.reply_to(slack.mention(REWORDED)))
    slack.click(request, "retire_learned", "UEVE")
    settle()
    assert learned_of(bot.core).all() == []
