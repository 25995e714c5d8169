"""A handover is a conversation, and a wrong answer gets corrected."""

import json
import shutil
from datetime import timedelta

import pytest

from bot.features.answers.demo import HANDBOOK
from bot.features.documents.services import index_of
from bot.features.learning.services import learned_of
from bot.runtime.clock import tick
from bot.runtime.retention import erase
from knowledge.store.schema import now
from tests.fakes.slack import buttons, eventually, shown
from tests.fakes.slack_api import BOT, RATE_LIMITED

DOG = "Can I bring my dog to work?"
SAID = {
    "en": {
        "dog": [DOG, "Are dogs allowed in the office?", "can I bring a dog to work"],
        "which": "Tokyo or Osaka?",
        "reply": "Osaka",
        "answer": "Yes, on Fridays, on a lead.",
        "solved": "That answers it, thanks Bob!",
        "wrong": ["How many days of paid leave do I get?", "how much annual leave do we have?"],
        "old": "20 days",
        "new": "Since October it is 25 days a year.",
        "page": "time-off.md",
    },
    "ja": {
        "dog": [
            "犬を職場に連れて行ってもいいですか？",
            "職場に犬を連れてきても大丈夫ですか",
            "犬を連れて出社してもいいですか",
        ],
        "which": "東京と大阪のどちらですか？",
        "reply": "大阪です",
        "answer": "金曜日なら連れてきて大丈夫です。",
        "solved": "解決しました",
        "wrong": ["経費精算の締め切りはいつですか？", "経費精算の期限を教えてください"],
        "old": "第3営業日",
        "new": "10月から翌月の第5営業日になりました。",
        "page": "keihi.md",
    },
}


def in_full(*values):
    return [pytest.param(value, marks=pytest.mark.full) for value in values]


@pytest.fixture(params=["en", "ja"])
def said(request, slack):
    slack.limits_posting = False
    return SAID[request.param]


def cards(slack):
    return [post for post in slack.posts("CHELP") if post.get("thread_ts") in (None, post["ts"])]


@pytest.fixture
def hand_over(slack, settle):
    """Asks, and agrees to whatever the bot wants to know before it calls the experts."""

    def ask(text, user="UANN", channel="CGENERAL"):
        question = slack.mention(text, user, channel)
        for step in (1, 2):
            settle()
            for name in {"ask_person", "share"}.intersection(buttons(slack.replies(question)[-1])):
                slack.click(slack.reply_to(question, step), name, user)
        settle()
        return question

    return ask


def last(slack, message):
    return slack.replies(message)[-1]


@pytest.mark.parametrize("way", ["thread", *in_full("ask_back", "write")])
def test_expert_asks_back_and_the_card_stays_open_until_the_answer(slack, staffed, settle, hand_over, said, way):
    staffed()
    question = hand_over(said["dog"][0])
    (card,) = cards(slack)
    if way == "thread":
        slack.click(slack.reply_to(slack.say(said["which"], "UEVE", "CHELP", card)), "send_reply", "UEVE")
    else:
        slack.click(card, way, "UEVE")
        slack.submit("UEVE", answer=said["which"])
    settle()
    assert said["which"] in shown(last(slack, question)) and "write" in buttons(card)
    before = len(slack.replies(question))
    slack.say(said["reply"], thread=question)
    settle()
    assert f"<@UEVE>, <@UANN> writes:\n> {said['reply']}" in shown(last(slack, card))
    assert len(slack.replies(question)) == before
    slack.click(slack.reply_to(slack.say(said["answer"], "UEVE", "CHELP", card)), "send_reply", "UEVE")
    settle()
    assert said["answer"] in shown(last(slack, question)) and "Answered by <@UEVE>" in shown(card)
    slack.click(last(slack, question), "reopen")
    settle()
    assert "still needs help" in shown(last(slack, card)) and "write" in buttons(card)


def test_reply_in_a_dm_reaches_the_card_only_from_its_thread_or_by_a_click(slack, staffed, settle, hand_over):
    bot = staffed()
    question = hand_over(DOG, channel=slack.dm("UANN"))
    (card,) = cards(slack)
    slack.say("He is my therapy dog.", channel="DUANN", thread=question)
    slack.click(card, "ask_back", "UEVE")
    slack.submit("UEVE", answer="Tokyo or Osaka?")
    settle()
    tick(bot, now() + timedelta(hours=25))
    settle()
    assert "is waiting for your reply" in shown(last(slack, question))
    offer = slack.reply_to(slack.say("Nagoya, actually", channel="DUANN"))
    assert not any(word in json.dumps(slack.posts("CHELP")) for word in ("therapy", "Nagoya"))
    slack.click(offer, "pass_on")
    reply = slack.say("Second floor", channel="DUANN", thread=question)
    settle()
    assert "Nagoya" in shown(*slack.replies(card)) and "Second floor" in shown(*slack.replies(card))
    slack.edit(reply, "Third floor")
    settle()
    assert "Third floor" in shown(*slack.replies(card))
    slack.delete(reply)
    settle()
    assert "floor" not in json.dumps(slack.posts("CHELP"))


@pytest.mark.parametrize("ending", ["solved", *in_full("save_reply", "close")])
def test_card_follows_a_colleagues_answer(slack, staffed, settle, hand_over, said, ending):
    staffed()
    question = hand_over(said["dog"][0])
    (card,) = cards(slack)
    slack.say("+1", "UFAY", thread=question)
    slack.say(said["answer"], "UBOB", thread=question)
    settle()
    (copy,) = slack.replies(card)
    assert said["answer"] in shown(copy)
    if ending == "solved":
        slack.say(said["solved"], thread=question)
    else:
        slack.click(card if ending == "close" else copy, ending, "UEVE")
    settle()
    assert "in the asker's thread" in shown(card) and "write" not in buttons(card)
    assert not any(words in shown(card, *slack.replies(question)) for words in ("without an answer", "回答なし"))
    if ending == "save_reply":
        assert said["answer"] in shown(slack.reply_to(slack.mention(said["dog"][1], "UBOB")))


def test_colleague_in_a_private_channel_is_not_quoted_to_the_experts(slack, staffed, settle, hand_over):
    staffed()
    question = hand_over(DOG, channel=slack.add_channel("CTEAM", ["UANN", "UBOB"], is_private=True))
    slack.say("I smuggle mine in on Fridays.", "UBOB", "CTEAM", question)
    slack.say("solved", "UANN", "CTEAM", question)
    settle()
    assert "Solved in the asker's thread" in shown(*cards(slack))
    assert not any(word in json.dumps(slack.posts("CHELP")) for word in ("smuggle", "UBOB"))


def test_three_who_ask_the_same_share_a_card_and_each_gets_the_answer(slack, staffed, settle, hand_over, said):
    staffed()
    team = slack.add_channel("CTEAM", ["UIVY"])
    places = [("UANN", "CGENERAL"), ("UBOB", slack.dm("UBOB")), ("UIVY", team)]
    asked = [hand_over(text, *place) for text, place in zip(said["dog"], places, strict=True)]
    (card,) = slack.posts("CHELP")
    assert "each of the 3 askers" in shown(card)
    slack.join(slack.add_user("UGUEST", is_restricted=True), team)
    slack.click(card, "write", "UEVE")
    slack.submit("UEVE", answer=said["answer"])
    settle()
    assert [said["answer"] in shown(last(slack, question)) for question in asked] == [True, True, False]
    assert said["answer"] in shown(*slack.posts("DUIVY"))


def test_other_questions_guests_and_private_channels_do_not_share(slack, staffed, hand_over):
    staffed()
    hand_over(DOG, channel=slack.add_channel("CHR", ["UANN"], is_private=True))
    hand_over(DOG, "UBOB")
    hand_over(DOG, guest := slack.add_user("UGUEST", is_restricted=True), slack.dm(guest))
    hand_over("Is there a bicycle rack in Tokyo?")
    hand_over("Is there a bicycle rack in Osaka?", "UBOB")
    assert len(cards(slack)) == 5


@pytest.mark.parametrize("how", ["deleted", *in_full("withdrawn", "erased", "split")])
def test_second_asker_is_still_answered_when_the_first_is_gone(slack, staffed, settle, hand_over, how):
    bot = staffed()
    first, second = hand_over(DOG), hand_over("Are dogs allowed in the office?", "UBOB")
    if how == "deleted":
        slack.delete(first)
    elif how == "withdrawn":
        slack.say("never mind", thread=first)
    elif how == "erased":
        erase(bot.database, "UANN")
        tick(bot, now())
    else:
        slack.click(cards(slack)[0], "split", "UEVE", option="Bob: Are dogs allowed in the office?")
    settle()
    card = cards(slack)[-1]
    assert "<@UBOB> needs a person" in shown(card) and DOG not in shown(card)
    slack.click(card, "write", "UEVE")
    slack.submit("UEVE", answer="On Fridays.")
    settle()
    assert [post["thread_ts"] for post in slack.posts() if "Fridays" in shown(post)] == [second["ts"]]


@pytest.mark.parametrize(("user", "words"), [("UANN", DOG), ("UBOB", "on a lead"), ("UEVE", "Fridays")])
def test_erasing_a_person_takes_their_words_off_the_card(slack, staffed, settle, hand_over, user, words):
    bot = staffed()
    slack.say("Yes, you can, if it stays on a lead.", "UBOB", thread=hand_over(DOG))
    settle()
    slack.click(cards(slack)[0], "write", "UEVE")
    slack.submit("UEVE", answer="Only on Fridays.")
    settle()
    assert words in shown(*slack.posts("CHELP"))
    erase(bot.database, user)
    tick(bot, now())
    settle()
    assert words not in shown(*slack.posts("CHELP"))
    assert (DOG in shown(*slack.posts("CHELP"))) == (user != "UANN")


def test_guest_who_joins_while_slack_delays_a_card_does_not_see_it(slack, staffed, hand_over):
    staffed()
    slack.add_user("UGUEST", is_restricted=True)
    slack.faults["chat.postMessage"].append(lambda: slack.join("UGUEST", "CHELP") or RATE_LIMITED)
    hand_over(DOG)
    assert cards(slack) == [] and "a guest or another company joined" in shown(*slack.posts("CADMIN"))


def test_deleted_question_closes_its_card(slack, staffed, settle, hand_over):
    staffed()
    slack.delete(hand_over(DOG))
    settle()
    (card,) = cards(slack)
    assert "the question was deleted" in shown(card) and buttons(card) == {}


@pytest.mark.parametrize("way", ["correct", *in_full("write")])
def test_wrong_answer_is_corrected_and_stays_so(slack, staffed, settle, said, tmp_path, way):
    shutil.copytree(HANDBOOK, tmp_path / "docs")
    bot = staffed(documents=[{"path": "docs"}])
    question = slack.mention(said["wrong"][0])
    told = slack.click(slack.reply_to(question), "not_helpful")
    slack.click(eventually(lambda: told)[0], "say_why")
    slack.submit(reason="This changed <!here> in October")
    settle()
    (card,) = cards(slack)
    assert "changed &lt;!here&gt; in October" in shown(card) and said["old"] in shown(card)
    slack.click(card, way, "UEVE")
    slack.submit("UEVE", answer=said["new"])
    settle()
    if way == "write":
        slack.click(card, "teach_handover", "UEVE")
        slack.submit("UEVE")
        settle()
    assert said["new"] in shown(last(slack, question))
    assert said["page"] in shown(*slack.posts("CADMIN")) and said["new"] in shown(*slack.posts("CADMIN"))
    for text in said["wrong"]:
        reply = shown(slack.reply_to(slack.mention(text, "UBOB")))
        assert said["new"] in reply and said["old"] not in reply
    assert (
        "Contractors do not" in shown(slack.reply_to(slack.mention("Do contractors get paid leave?"))).split("[1]")[0]
    )

    tick(bot, now())
    settle()
    assert "has changed" not in shown(*slack.posts("DUEVE"))
    page = tmp_path / "docs" / said["page"]
    page.write_text(page.read_text().replace(said["old"], "…"))
    index_of(bot.core).sync()
    tick(bot, now())
    settle()
    review = slack.posts("DUEVE")[-1]
    assert "has changed" in shown(review)
    slack.click(review, "retire_learned", "UEVE")
    settle()
    assert learned_of(bot.core).all() == []


def test_objection_to_a_private_answer_waits_for_its_asker(slack, staffed, settle):
    staffed()
    team = slack.add_channel("CTEAM", ["UANN", "UBOB"], is_private=True)
    reply = slack.reply_to(slack.mention(SAID["en"]["wrong"][0], channel=team))
    bystander, asker = (slack.click(reply, "not_helpful", user) for user in ("UBOB", "UANN"))
    settle()
    assert (slack.posts("CHELP"), buttons(bystander[0])) == ([], {})
    slack.click(asker[0] | {"channel": team}, "say_why")
    slack.submit(reason="Out of date")
    settle()
    assert "Out of date" in shown(*cards(slack)) and "UBOB" not in shown(*cards(slack))


@pytest.mark.full
def test_wrong_saved_answer_is_replaced(slack, staffed, settle):
    bot = staffed()
    for answer in ("It is 25 days.", "It is 26 days."):
        slack.click(slack.reply_to(slack.mention(SAID["en"]["wrong"][0])), "not_helpful")
        settle()
        slack.click(cards(slack)[-1], "correct", "UEVE")
        slack.submit("UEVE", answer=answer)
        settle()
    (saved,) = learned_of(bot.core).all()
    assert (saved.answer, saved.corrects.document) == ("It is 26 days.", "time-off.md")


def test_story_from_a_workflow_to_a_corrected_paraphrase(slack, staffed, settle, hand_over):
    slack.limits_posting = False
    staffed()
    form = slack.workflow(f"<@{BOT}> *From*\n<@UANN>\n*Your question*\n{DOG}")
    slack.reply_to(form)
    (card,) = cards(slack)
    assert "<@UANN> needs a person" in shown(card)
    slack.click(slack.reply_to(slack.say("Tokyo or Osaka?", "UEVE", "CHELP", card)), "send_reply", "UEVE")
    settle()

    staffed()
    slack.say("Osaka", thread=form)
    settle()
    assert "> Osaka" in shown(last(slack, card))
    slack.click(card, "write", "UEVE")
    slack.submit("UEVE", answer="Dogs may come in on Mondays.")
    settle()
    assert "on Mondays" in shown(last(slack, form))

    second = hand_over("Are dogs allowed in the office?", "UBOB")
    assert cards(slack) == [card] and "<@UEVE>, <@UBOB> is waiting" in shown(last(slack, card))
    slack.click(card, "send_same", "UEVE")
    slack.click(card, "teach_handover", "UEVE")
    slack.submit("UEVE")
    settle()
    assert "on Mondays" in shown(last(slack, second))

    third = slack.mention(DOG, "UBOB")
    assert "on Mondays" in shown(slack.reply_to(third))
    slack.click(slack.reply_to(third), "not_helpful", "UBOB")
    settle()
    slack.click(cards(slack)[-1], "correct", "UFAY")
    slack.submit("UFAY", answer="Dogs may come in on Fridays.")
    settle()
    assert "on Fridays" in shown(last(slack, third))
    reply = shown(slack.reply_to(slack.mention("is it ok to bring a dog to the office?")))
    assert "on Fridays" in reply and "confirmed by Fay" in reply and "Mondays" not in reply


@pytest.mark.full
def test_solved_closes_the_card_under_discussion_and_helpful_takes_an_objection_back(slack, staffed, settle, hand_over):
    staffed()
    question = hand_over(DOG)
    slack.say("On Fridays.", "UBOB", thread=question)
    slack.mention(SAID["en"]["wrong"][0], thread=question)
    settle()
    reply = last(slack, question)
    slack.say("solved, thanks", thread=question)
    for rating in ("not_helpful", "helpful"):
        slack.click(reply, rating)
        settle()
    assert ["Solved in" in shown(cards(slack)[0]), "no longer needs" in shown(cards(slack)[1])] == [True, True]


@pytest.mark.full
def test_chat_model_reads_the_correction_first_and_is_told_that_the_page_is_replaced(slack, openai, staffed, settle):
    staffed()
    slack.click(slack.reply_to(slack.mention(SAID["en"]["wrong"][0])), "not_helpful")
    settle()
    slack.click(cards(slack)[0], "correct", "UEVE")
    slack.submit("UEVE", answer="It is 25 days.")
    assert "25 days" in shown(slack.reply_to(slack.mention(SAID["en"]["wrong"][1])))
    correction, page, *_ = openai.prompts("Drafting")[-1]["evidence"]
    assert (correction["text"], page["replaced_by"]) == ("It is 25 days.", SAID["en"]["wrong"][0])


@pytest.mark.parametrize(
    ("text", "heading"),
    [
        ("that's wrong, HR told me it's 12 now", "may be wrong"),
        pytest.param("それは古い情報だと思います", "may be wrong", marks=pytest.mark.full),
        pytest.param("could I speak to a real person", "needs a person", marks=pytest.mark.full),
        ("担当の人につないでください", "needs a person"),
    ],
)
def test_words_do_what_the_buttons_do_and_chasing_makes_no_second_card(slack, staffed, settle, text, heading):
    staffed()
    question = slack.mention(SAID["en"]["wrong"][0])
    slack.say(text, thread=question)
    slack.say("still not solved, any update?", thread=question)
    settle()
    (card,) = cards(slack)
    assert heading in shown(card) and SAID["en"]["wrong"][0] in shown(card)
    assert "have not answered yet" in shown(last(slack, question)) and "any update" in shown(last(slack, card))


def test_corrected_words_never_lead_unmarked(slack, staffed, settle, tmp_path):
    shutil.copytree(HANDBOOK, tmp_path / "docs")
    bot = staffed(documents=[{"path": "docs"}])
    slack.click(slack.reply_to(slack.mention("How much can I spend on home office equipment?")), "not_helpful")
    settle()
    slack.click(cards(slack)[0], "correct", "UEVE")
    slack.submit("UEVE", answer="It is now 70,000 yen.")
    settle()
    assert "what was saved" in shown(cards(slack)[0])

    def reply(text):
        return shown(slack.reply_to(slack.mention(text)))

    assert "70,000" in reply("what can I spend on a monitor for working at home?").split("[1]")[0]
    neighbour = reply("How often are laptops replaced?").split("[1]")[0]
    assert "three years" in neighbour and "part of it is out of date" in neighbour
    page = tmp_path / "docs/it.md"
    page.write_text(page.read_text().replace("50,000", "80,000"))
    index_of(bot.core).sync()
    after = reply("How much can I spend on home office equipment?")
    assert "edited since" in after and "80,000" in after and "is out of date" not in after


def test_many_who_ask_at_once_make_one_card_that_fits(slack, staffed, settle):
    slack.limits_posting = False
    crowd = slack.add_crowd(8)
    staffed()
    asked = [slack.mention(DOG, user, wait=False) for user in crowd]
    eventually(lambda: all(map(slack.replies, asked)))
    settle()
    (card,) = slack.posts("CHELP")
    assert "And 2 more" in shown(card)
    slack.click(card, "close", "UEVE")
    settle()
    assert all("closed this question" in shown(last(slack, question)) for question in asked)


def test_thread_with_an_open_card_is_never_told_that_nobody_knows(slack, staffed, settle, hand_over):
    staffed()
    question = hand_over(DOG)
    for text in ("こちら、その後いかがでしょうか", "Or my axolotl?"):
        slack.say(text, thread=question)
        settle()
        assert any(words in shown(last(slack, question)) for words in ("have not answered yet", "まだ回答がありません"))
    assert len(cards(slack)) == 1
