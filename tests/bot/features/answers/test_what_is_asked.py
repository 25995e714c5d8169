"""People seldom type a neat question after a mention."""

import json

import pytest

from bot.runtime.retention import erase
from graphs.intent.model import intent_of
from tests.fakes.openai import rewritten
from tests.fakes.slack import buttons, shown
from tests.fakes.slack_api import BOT

ASKED = {
    "en": ("How many days of paid leave do I get?", "20 days"),
    "ja": ("経費精算の締め切りはいつですか？", "第3営業日"),
}
POINTERS = {"en": ["^", "👆", ":point_up:", "can you answer this?", ""], "ja": ["お願いします", "↑これ分かる？", ""]}
DOG = "Can I bring my dog to work?"
both_languages = pytest.mark.parametrize("language", ["en", "ja"])


@both_languages
def test_pointer_gets_the_question_above_answered(slack, start_bot, settle, language):
    slack.limits_posting = False
    start_bot(experts=[{"channel": slack.add_channel("CHELP", [])}])
    text, answer = ASKED[language]
    for pointer in POINTERS[language]:
        question = slack.say(text, "UBOB")
        slack.say("+1", thread=question)
        in_thread = slack.mention(pointer, thread=question)
        slack.say(text, "UBOB")
        below = slack.mention(pointer)
        settle()
        for message in (in_thread, below):
            (reply,) = slack.replies(message)
            assert answer in shown(reply), pointer
            assert ("担当者に聞く" in shown(reply)) == (language == "ja")
    assert slack.posts("CHELP") == []


def test_experts_get_the_question_and_not_the_pointer_and_its_author_can_take_it_back(slack, start_bot, settle):
    bot = start_bot(experts=[{"channel": slack.add_channel("CHELP", [])}])
    question = slack.say(DOG, "UBOB")
    slack.reply_to(slack.mention("can you answer this?", thread=question))
    (card,) = slack.posts("CHELP")
    assert f"> {DOG}" in shown(card)
    slack.delete(question)
    settle()
    assert "dog" not in shown(card)
    slack.reply_to(slack.mention("^", thread=slack.say(DOG, "UBOB")))
    settle()
    assert erase(bot.database, "UBOB")[0].startswith("2 questions")


def test_pointer_at_nothing_or_at_an_answered_question_calls_nobody(slack, start_bot, settle):
    start_bot(experts=[{"channel": slack.add_channel("CHELP", [])}])
    assert "which question" in shown(slack.reply_to(slack.mention("can you answer this?")))
    slack.say("Good morning all", "UBOB")
    assert "Ask me anything" in shown(slack.reply_to(slack.mention("")))
    question = slack.mention(ASKED["en"][0])
    slack.mention("お願いします", thread=question)
    settle()
    assert "そのスレッドにあります" in shown(slack.reply_to(slack.mention("教えて")))
    assert (len(slack.replies(question)), slack.posts("CHELP")) == (1, [])


@both_languages
def test_forward_workflow_me_message_and_group_dm_are_answered(slack, start_bot, settle, language):
    start_bot()
    text, answer = ASKED[language]
    original = slack.say(text, "UBOB", slack.add_channel("CRANDOM", ["UBOB"], with_bot=False), heard=False)
    form = {
        "en": f"*Submitted by*\n<@UBOB>\n*What do you need help with?*\n{text}\n*How urgent is it?*\nLow\n<@{BOT}>",
        "ja": f"<@{BOT}> <@UBOB> さんからの問い合わせです\n種別：経理\n内容：{text}\n緊急度：低",
    }
    group = slack.group_dm("UANN", "UBOB")
    sent = [
        slack.forward(original, f"<@{BOT}>"),
        slack.forward(original, f"<@{BOT}> {POINTERS[language][-2]}"),
        slack.forward(original, "", channel=slack.dm("UANN")),
        slack.workflow(form[language]),
        slack.workflow(f"<@{BOT}> {text}"),
        slack.workflow(f"<@{BOT}>", thread=slack.workflow(form[language].replace(f"<@{BOT}>", ""))),
        slack.mention(text, subtype="me_message"),
        slack.mention(text, channel=group),
        slack.say(text, channel=group),
    ]
    chatter = slack.say("Lunch at noon?", channel=group)
    settle()
    assert [answer in shown(*slack.replies(message)) for message in sent] == [True] * len(sent)
    assert slack.replies(chatter) == []


def test_other_bots_get_nothing_and_a_workflow_cannot_loop(slack, start_bot, settle):
    start_bot(answers={"listen": ["#general"]})
    text = ASKED["en"][0]
    slack.mention(text, user="UOTHERJIBIKI", bot_id="B2")
    slack.say(text, user=None, subtype="bot_message", bot_id="B3")
    form = slack.workflow(f"<@{BOT}> {text}")
    slack.reply_to(form)
    slack.workflow(f"<@{BOT}> {text}", thread=form)
    settle()
    assert len(slack.posts()) == 1


def test_forward_from_a_private_place_stays_private_and_off_the_web(slack, openai, tavily, start_bot, settle):
    openai.script["Rewriting"] = lambda content: rewritten(about_company=False, web_search=json.dumps(content))
    start_bot(experts=[{"channel": slack.add_channel("CHELP", [])}])
    secret = slack.say("How tall is Mount Everest?", "UBOB", slack.group_dm("UANN", "UBOB"), heard=False)
    forward = slack.forward(secret, f"<@{BOT}>")
    assert list(buttons(slack.reply_to(forward))) == ["share", "why"]
    slack.say("And K2?", thread=forward)
    gaps = slack.command("/jibiki gaps", "UBOB")
    settle()
    assert (tavily.queries, slack.posts("CHELP")) == ([], [])
    assert "Everest" not in shown(*gaps)


@both_languages
def test_listener_answers_a_sure_question_and_nothing_else(slack, start_bot, settle, language):
    bot = start_bot(answers={"listen": ["#general"]}, experts=[{"channel": slack.add_channel("CHELP", [])}])
    text, answer = ASKED[language]
    unwanted = {
        "en": ["Reminder: you get 20 days of paid leave a year.", "Anyone up for a taxi to Osaka?", DOG],
        "ja": ["経費精算の締め切りは第3営業日です。お忘れなく！", "経費精算終わったー", "犬を連れてきてもいいですか？"],
    }
    for each in [*unwanted[language], f"<@UBOB> {text}", f"Hannah, {text}", f"高橋さん、{text}"]:
        slack.say(each)
    slack.say(text, thread=slack.say("Morning!"))
    slack.say(text, channel=slack.add_channel("CRANDOM", ["UANN"]))
    answered, deleted, seconded = (slack.say(text, heard=False) for _ in range(3))
    slack.say(answer, "UBOB", thread=answered, heard=False)
    slack.say("+1", "UBOB", thread=seconded, heard=False)
    slack.messages["CGENERAL"].remove(deleted)
    for message in (answered, deleted, seconded):
        slack.announce(message)
    question = slack.say(text)
    settle()
    assert {post["thread_ts"] for post in slack.posts()} == {seconded["ts"], question["ts"]}
    assert answer in shown(*slack.replies(question))
    assert slack.posts("CHELP") == slack.posts("CRANDOM") == []
    assert not any(message.get("reactions") for message in slack.messages["CGENERAL"])
    assert erase(bot.database, "UANN")[0].startswith("2 questions")


def test_listener_keeps_quiet_about_another_case_than_the_one_asked(slack, start_bot, settle, write_files):
    write_files(
        "docs",
        {
            "出張.md": "# 出張規程\n国内出張の日当は1日2,500円です。",
            "h.md": "# Hotels\nThe hotel limit in Tokyo is $180.",
        },
    )
    start_bot(answers={"listen": ["#general"]}, documents=[{"path": "docs"}])
    texts = ["国内出張の日当はいくらですか？", "Hi all! What is the hotel limit in Tokyo?"]
    asked = [slack.say(text) for text in (*texts, texts[0].replace("国内", "海外"), texts[1].replace("Tokyo", "Paris"))]
    settle()
    assert [bool(slack.replies(question)) for question in asked] == [True, True, False, False]


def test_listener_keeps_quiet_where_a_guest_reads(slack, start_bot, settle):
    slack.channels["CGENERAL"]["members"].add(slack.add_user("UGUEST", is_restricted=True))
    start_bot(answers={"listen": ["#general"]})
    slack.say(ASKED["en"][0])
    settle()
    assert slack.posts() == slack.posts("DUANN") == []


@pytest.mark.parametrize("text", ["", " ", "?" * 9000, "\ufffd", "🙂" * 500, "\n\n:::"])
def test_any_text_has_an_intent(text):
    assert sum(intent_of(text).chances.values()) == pytest.approx(1)


def test_bare_subject_is_a_question_and_never_gets_a_mere_nod(slack, start_bot, settle):
    start_bot()
    asked = [slack.say(text, channel=slack.dm("UANN")) for text in ("is it fixed", "有給", "会食", "taxi")]
    settle()
    assert all(slack.replies(message) for message in asked)
