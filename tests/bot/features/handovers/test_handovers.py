import threading
from datetime import timedelta

import pytest

from bot.features.gaps.handlers import gaps_report
from bot.runtime.clock import tick
from knowledge.store.schema import now
from tests.fakes.openai import judged
from tests.fakes.slack import buttons, eventually, shown
from tests.fakes.slack_api import RATE_LIMITED

DOG = "Can I bring my dog to work?"
LEAVE = "How many days of paid leave do I get?"


def card_for(slack, text=DOG, channel="CHELP"):
    question = slack.mention(text)
    slack.reply_to(question)
    return question, slack.posts(channel)[-1]


def test_closest_passages_call_no_expert_until_the_asker_wants_one(slack, staffed, settle):
    bot = staffed()
    question = slack.mention("Is the office closed over new year?")
    reply = slack.reply_to(question)
    settle()
    assert "These look closest" in shown(reply) and "29 December" in shown(reply)
    assert list(buttons(reply)) == ["answers_it", "ask_person", "why"]
    assert slack.posts("CHELP") == []

    def gaps():
        return str(gaps_report(bot.database, bot.directory, bot.core.embedder, 7, "en").blocks)

    assert "new year" in gaps()
    slack.click(reply, "answers_it")
    settle()
    assert "new year" not in gaps()
    slack.click(reply, "ask_person")
    (card,) = eventually(lambda: slack.posts("CHELP"))
    assert "closed over new year" in shown(card) and "showed the closest passages" in shown(card)


def test_unanswered_question_reaches_the_experts_with_a_link_back(slack, staffed):
    staffed(answers={"help_links": {"Portal": "https://help.example.com"}})
    question, card = card_for(slack)
    assert f"> {DOG}" in shown(card)
    assert f"/archives/CGENERAL/p{question['ts'].replace('.', '')}|" in shown(card)
    assert "I found nothing relevant" in shown(card)
    assert "I have asked the people" in shown(*slack.replies(question))
    assert "<https://help.example.com|Portal>" in shown(*slack.replies(question))


@pytest.mark.parametrize(
    "text", ["The printer on the third floor is jammed, who fixes it?", "プリンターのトナーはどこ？"]
)
def test_question_goes_to_its_topics_channel_and_group(slack, staffed, text):
    staffed()
    assert "<!subteam^SIT-TEAM>" in shown(card_for(slack, text, "CIT")[1])
    assert slack.posts("CHELP") == []


def test_with_no_experts_it_says_that_nobody_was_told(slack, start_bot):
    start_bot()
    assert "nobody has been told" in shown(slack.reply_to(slack.mention(DOG)))


@pytest.mark.parametrize(("trouble", "fix"), [({"is_archived": True}, "archived"), ({"with_bot": False}, "/invite")])
def test_experts_channel_that_refuses_is_reported_to_asker_and_admin(slack, start_bot, trouble, fix):
    start_bot(experts=[{"channel": slack.add_channel("CHELP", [], **trouble)}], admins=["UBOB"])
    assert "nobody has been told" in shown(slack.reply_to(slack.mention(DOG)))
    assert fix in shown(*slack.posts("DUBOB"))
    assert "#help" in shown(*slack.posts("DUBOB"))


@pytest.mark.parametrize("place", ["dm", "private"])
def test_private_question_is_shared_only_when_its_asker_agrees(slack, staffed, settle, place):
    staffed()
    channel = slack.dm("UANN") if place == "dm" else slack.add_channel("CTEAM", ["UANN", "UBOB"], is_private=True)
    offer = slack.reply_to(slack.mention(DOG, channel=channel))
    slack.click(offer, "share", "UBOB")
    settle()
    assert "May I share" in shown(offer)
    assert slack.posts("CHELP") == []
    slack.click(offer, "share")
    slack.click(offer, "share")
    settle()
    (card,) = slack.posts("CHELP")
    assert DOG in shown(card)
    assert len(slack.posts(channel)) == 2


def test_experts_who_click_at_once_cause_one_result(slack, staffed, settle):
    staffed()
    question, card = card_for(slack)
    claims = [slack.click(card | {}, "claim", expert, wait=False) for expert in ("UEVE", "UFAY")]
    eventually(lambda: any(claims))
    for expert in ("UEVE", "UFAY"):
        slack.click(card, "write", expert)
    for expert in ("UEVE", "UFAY"):
        slack.submit(expert, answer=f"Yes, says {expert}: https://example.com/dogs <!channel>")
    settle()
    assert sum("got there first" in shown(*responses) for responses in claims) == 1
    _, answer = slack.replies(question)
    assert "<@UEVE> answered" in shown(answer)
    assert "<https://example.com/dogs|https://example.com/dogs> &lt;!channel&gt;" in shown(answer)
    assert "Yes, says UFAY" in shown(*slack.posts("DUFAY"))
    assert list(buttons(card)) == ["teach_handover"]


@pytest.mark.parametrize("action", ["claim", "write", "close"])
def test_only_experts_may_act_on_a_card(slack, staffed, settle, action):
    staffed()
    question, card = card_for(slack, "Which printer does colour?", "CIT")
    responses = slack.click(card, action, "UANN")
    settle()
    assert "Only this topic's experts" in shown(*responses)
    assert (len(slack.replies(question)), slack.modals, "claim" in buttons(card)) == (1, {}, True)


def test_reply_under_the_card_is_sent_with_one_click_as_last_edited(slack, staffed, settle):
    staffed()
    question, card = card_for(slack)
    reply = slack.say("Only on Mondays.", "UEVE", "CHELP", thread=card)
    offer = slack.reply_to(reply)
    slack.edit(reply, "Only on Fridays.")
    slack.click(offer, "send_reply", "UFAY")
    settle()
    assert "<@UEVE> answered your question:\nOnly on Fridays." in shown(slack.reply_to(question, 2))


def test_experts_reply_names_people_and_channels_and_warns_that_files_stay_behind(slack, staffed):
    staffed()
    question, card = card_for(slack)
    offer = slack.reply_to(
        slack.say("Ask <@UBOB> in <#CIT|> or <#CHELP>.", "UEVE", "CHELP", card, files=[{"id": "F1"}])
    )
    assert "cannot pass on files" in shown(offer)
    slack.click(offer, "send_reply", "UEVE")
    assert "Ask @Bob in #it or #private-channel." in shown(slack.reply_to(question, 2))


def test_correction_after_sending_reaches_the_asker_once(slack, staffed, settle):
    staffed()
    question, card = card_for(slack)
    reply = slack.say("Only on Mondays.", "UEVE", "CHELP", thread=card)
    slack.click(slack.reply_to(reply), "send_reply", "UEVE")
    settle()
    slack.edit(reply, "Sorry, only on Fridays.")
    for _ in range(2):
        slack.click(slack.reply_to(reply, 2), "send_addition", "UEVE")
    settle()
    _, _, correction = slack.replies(question)
    assert "<@UEVE> has an update to that answer:\nSorry, only on Fridays." in shown(correction)
    assert shown(card).count("Fridays") == 1


def test_one_rate_limit_costs_no_answer_and_no_experts_reply(slack, staffed):
    bot = staffed()
    slack.faults["conversations.members"] = [RATE_LIMITED]
    assert "20 days" in shown(slack.reply_to(slack.mention(LEAVE)))
    _, card = card_for(slack)
    bot.directory.forget("channels")
    slack.faults["conversations.members"] = [RATE_LIMITED] * 2
    assert "send_reply" in buttons(slack.reply_to(slack.say("Yes.", "UEVE", "CHELP", thread=card)))


def test_remarks_in_a_thread_call_no_expert_and_never_mind_takes_the_question_back(slack, staffed, settle):
    bot = staffed()
    question, card = card_for(slack)
    slack.say("Thanks, that's really helpful!", thread=question)
    slack.say("never mind, found it", thread=question)
    slack.say("My poodle will be thrilled about all this, he hates staying home alone all day", thread=question)
    settle()
    tick(bot, now() + timedelta(days=2))
    settle()
    _, withdrawn, offer = slack.replies(question)
    assert slack.posts("CHELP") == [card]
    assert "no longer needs an answer" in shown(card)
    assert "no longer need an answer" in shown(withdrawn)
    assert "share" in buttons(offer)


def test_search_that_hangs_is_not_taken_for_nothing_found(slack, staffed, monkeypatch):
    over = threading.Event()
    monkeypatch.setattr("graphs.tools.LOCAL_TIMEOUT_SECONDS", 1)
    monkeypatch.setattr("knowledge.index.search.DocumentIndex.search", lambda *_: over.wait(60) and [])
    staffed()
    reply = slack.reply_to(slack.mention(LEAVE))
    over.set()
    assert "could not search the documents" in shown(reply)
    assert slack.posts("CHELP") == []
    slack.click(reply, "share")
    (card,) = eventually(lambda: slack.posts("CHELP"))
    assert "Not checked" in shown(card)
    assert "nothing relevant" not in shown(card)


@pytest.mark.parametrize("edited", [False, True])
def test_held_draft_can_be_sent_or_edited(slack, openai, staffed, edited):
    openai.script["Judging"] = judged(7, usefulness=0, relevance=0)
    staffed()
    question, card = card_for(slack, LEAVE)
    assert "20 days" in shown(card)
    assert "20 days" not in shown(*slack.replies(question))
    slack.click(card, "edit_draft" if edited else "send_draft", "UEVE")
    if edited:
        slack.submit("UEVE")
    answer = shown(slack.reply_to(question, 2))
    assert "20 days" in answer
    assert ("time-off.md#paid-leave" in answer) != edited


def test_card_can_be_passed_on_and_closed(slack, staffed, settle):
    staffed()
    question, card = card_for(slack)
    slack.click(card, "pass", "UEVE", option="laptops, VPN, printers")
    settle()
    assert shown(card) == "<@UEVE> passed this question to <#CIT>."
    slack.click(slack.posts("CIT")[0], "close", "UIVY")
    assert "<@UIVY> closed this question" in shown(slack.reply_to(question, 2))


def test_private_question_is_not_passed_on_to_a_public_channel(slack, staffed, settle):
    staffed()
    slack.click(slack.reply_to(slack.say(DOG, channel=slack.dm("UANN"))), "share")
    (card,) = eventually(lambda: slack.posts("CHELP"))
    responses = slack.click(card, "pass", "UEVE", option="laptops, VPN, printers")
    settle()
    assert "will not post it in a public one" in shown(*responses)
    assert slack.posts("CIT") == []


def test_card_that_the_next_channel_refuses_stays_where_it_was(slack, staffed):
    staffed()
    question, card = card_for(slack)
    slack.faults["chat.postMessage"] = ["restricted_action"]
    responses = slack.click(card, "pass", "UEVE", option="laptops, VPN, printers")
    assert "the question stays here" in shown(*eventually(lambda: responses))
    slack.click(slack.reply_to(slack.say("Yes.", "UEVE", "CHELP", thread=card)), "send_reply", "UEVE")
    assert "Yes." in shown(slack.reply_to(question, 2))


def test_answer_that_cannot_reach_the_asker_is_given_back_to_its_expert(slack, staffed, settle):
    staffed()
    question, card = card_for(slack)
    slack.click(card, "write", "UEVE")
    slack.faults["chat.postMessage"] = ["restricted_action", "cannot_dm_bot"]
    slack.submit("UEVE", answer="Only on Fridays.")
    settle()
    assert "did not go through" in shown(*slack.posts("DUEVE"))
    assert "Only on Fridays." in shown(*slack.posts("DUEVE"))
    slack.click(card, "write", "UEVE")
    slack.submit("UEVE", answer="Only on Mondays.")
    assert "Only on Mondays." in shown(slack.reply_to(question, 2))


def test_expert_is_told_of_a_click_that_cannot_reach_the_asker(slack, staffed, settle):
    staffed()
    question, card = card_for(slack)
    slack.faults["chat.postMessage"] = ["restricted_action", "cannot_dm_bot"]
    responses = slack.click(card, "close", "UEVE")
    settle()
    assert "did not go through" in shown(*responses)
    slack.click(card, "close", "UEVE")
    assert "closed" in shown(slack.reply_to(question, 2))


def test_ask_a_person_hands_over_an_answered_question(slack, staffed):
    staffed()
    question = slack.mention(LEAVE)
    slack.click(slack.reply_to(question), "ask_person")
    assert "I have asked" in shown(slack.reply_to(question, 2))
    assert "a person was asked for" in shown(*slack.posts("CHELP"))


def test_longest_question_fits_on_a_card_and_in_its_thread(slack, staffed, settle):
    staffed()
    reply = slack.reply_to(slack.mention(LEAVE + " x &amp; y" * 1300 + " END"))
    if "ask_person" in buttons(reply):
        slack.click(reply, "ask_person")
    settle()
    posts = [*slack.posts("CHELP"), *slack.posts("CIT")]
    slack.click(posts[0], "claim", "UBOB")
    settle()
    assert "END" in shown(*posts)
    assert "is on it" in shown(posts[0])


def test_waiting_question_gets_one_reminder_and_then_goes_to_the_admins(slack, staffed, settle):
    bot = staffed(answers={"remind_after_hours": 2})
    _, card = card_for(slack)
    for hours, reminders, escalations in [(1, 0, 0), (2, 1, 0), (3, 1, 0), (4, 1, 1), (9, 1, 1)]:
        tick(bot, now() + timedelta(hours=hours))
        settle()
        assert (len(slack.replies(card)), shown(*slack.posts("CADMIN")).count("despite")) == (reminders, escalations)


def test_home_lists_only_my_open_questions(slack, staffed, settle):
    staffed()
    card_for(slack)
    for user in ("UANN", "UBOB"):
        slack.emit({"type": "app_home_opened", "user": user, "tab": "home", "event_ts": slack.next_ts()})
    settle()
    assert [DOG in shown(slack.homes[user]) for user in ("UANN", "UBOB")] == [True, False]
