"""What was said before a question."""

from datetime import timedelta
from typing import Any

from bot.app.context import Bot
from bot.features.answers.questions import Asked, find_questions, in_thread, load_question
from bot.features.answers.tables import questions
from bot.slack.api import SlackError, every
from bot.slack.names import as_typed
from graphs.answer.question import Question, Turn
from graphs.answer.run import load_run
from knowledge.audience import Audience
from knowledge.language.text import shorten

_MOST_TURNS = 10
_LONGEST_TURN = 2000
# In a DM, people follow up without opening a thread.
_SAME_CONVERSATION = timedelta(minutes=10)


def in_context(bot: Bot, asked: Asked, audience: Audience) -> Question:
    origin = (asked.moved_from and load_question(bot.database, asked.moved_from)) or asked
    earlier = earlier_questions(bot, origin)
    runs = (load_run(bot.database, question.id) for question in earlier)
    labels = frozenset(label for run in runs if run for label in run.labels)
    messages = _messages_before(bot, origin)
    turns = [_turn(bot, asked, message) for message in messages or ()]
    if not any(turn.speaker == "asker" for turn in turns):
        stored = (Turn(speaker="asker" if old.asker == asked.asker else "colleague", text=old.text) for old in earlier)
        turns = [*stored, *turns]
    if not audience.may_read_all(labels):  # The room has grown since the bot last spoke.
        turns, labels = [turn for turn in turns if turn.speaker != "bot"], frozenset()
    history = tuple(turn for turn in turns if turn.text)[-_MOST_TURNS:]
    return Question(text=asked.text, audience=audience, history=history, history_labels=labels)


def holds_only_asker_and_bot(bot: Bot, asked: Asked) -> bool:
    earlier = earlier_questions(bot, asked)
    if not earlier or any(question.asker != asked.asker for question in earlier):
        return False
    if (messages := _messages_before(bot, asked)) is None:
        return not any(question.others_joined for question in earlier)
    return all(message.get("user") in (asked.asker, bot.directory.bot_user) for message in messages)


def earlier_questions(bot: Bot, asked: Asked) -> list[Asked]:
    before = questions.c.ts < asked.ts
    if asked.thread == asked.ts and asked.channel.startswith("D"):
        lately = questions.c.at > asked.at - _SAME_CONVERSATION
        return find_questions(
            bot.database, questions.c.asker == asked.asker, questions.c.channel == asked.channel, before, lately
        )[-1:]
    return find_questions(bot.database, in_thread(asked.channel, asked.thread), before)


def _messages_before(bot: Bot, asked: Asked) -> list[dict[str, Any]] | None:
    """None if Slack will not say. The stored questions then stand in for the thread."""
    if asked.thread == asked.ts:
        return []
    try:
        thread = every(bot.client.conversations_replies, "messages", channel=asked.channel, ts=asked.thread)
    except SlackError:
        return None
    return [message for message in thread if message["ts"] < asked.ts]


def _turn(bot: Bot, asked: Asked, message: dict[str, Any]) -> Turn:
    text = shorten(as_typed(bot.directory, message.get("text", "")), _LONGEST_TURN)
    if message.get("user") == bot.directory.bot_user:
        return Turn(speaker="bot", text=text)
    return Turn(speaker="asker" if message.get("user") == asked.asker else "colleague", text=text)
