"""What was said before a question."""

import threading
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from cachetools import TTLCache, cached
from slack_sdk import WebClient

from bot.app.context import Bot
from bot.features.answers.questions import StoredQuestion, find_questions, in_thread, load_question
from bot.features.answers.tables import questions
from bot.slack.api import SlackError, every, look_up
from bot.slack.directory import Directory
from bot.slack.markup import escape
from bot.slack.names import all_as_typed
from graphs.answer.question import Question, Turn
from graphs.answer.run import load_run
from knowledge.audience import Audience
from knowledge.language.text import shorten
from knowledge.store.database import Database

_MOST_TURNS = 10
_LONGEST_TURN = 2000
# In a DM, people follow up without opening a thread.
_SAME_CONVERSATION = timedelta(minutes=10)


@dataclass(frozen=True)
class Threads:
    database: Database
    client: WebClient
    directory: Directory

    def in_context(self, asked: StoredQuestion, audience: Audience) -> Question:
        origin = (asked.moved_from and load_question(self.database, asked.moved_from)) or asked
        earlier = earlier_questions(self.database, origin)
        runs = (load_run(self.database, question.id) for question in earlier)
        labels = frozenset(label for run in runs if run for label in run.labels)
        messages = messages_before(self.client, origin) or []
        if origin.extras.is_borrowed and origin.source_ts:
            messages = [message for message in messages if message["ts"] < origin.source_ts]
        # What a pointer, a forward or a form was taken to ask stands in its place.
        reworded = {old.ts: old for old in earlier if old.extras.is_borrowed or old.extras.is_form}
        messages = [
            message | {"text": escape(old.text), "user": old.asker} if (old := reworded.get(message["ts"])) else message
            for message in messages
        ]
        turns = self._last_turns(asked, messages)
        if not any(message.get("user") == asked.asker for message in messages):
            stored = (
                Turn(speaker="asker" if old.asker == asked.asker else "colleague", text=old.text) for old in earlier
            )
            turns = [*stored, *turns]
        if not audience.may_read_all(labels):  # The room has grown since the bot last spoke.
            turns, labels = [turn for turn in turns if turn.speaker != "bot"], frozenset()
        turns.append(Turn(speaker="colleague", text=shorten(origin.extras.details, _LONGEST_TURN)))
        history = tuple(turn for turn in turns if turn.text)[-_MOST_TURNS:]
        return Question(text=asked.text, audience=audience, history=history, history_labels=labels)

    def holds_only_asker_and_bot(self, asked: StoredQuestion) -> bool:
        earlier = earlier_questions(self.database, asked)
        if not earlier or any(question.asker != asked.asker for question in earlier):
            return False
        if (messages := messages_before(self.client, asked)) is None:
            return not any(question.others_joined for question in earlier)
        people = (message.get("user") for message in messages if not message.get("workflow_id"))
        return all(user in (asked.asker, self.directory.bot_user) for user in people)

    def _last_turns(self, asked: StoredQuestion, messages: list[dict[str, Any]]) -> list[Turn]:
        """Only these need names for their ids. Twice as many as are kept, since the bot's may yet be left out."""
        last = [message for message in messages if message.get("text")][-2 * _MOST_TURNS :]
        texts = all_as_typed(self.directory, [message["text"] for message in last])
        return [self._turn(asked, *pair) for pair in zip(last, texts, strict=True)]

    def _turn(self, asked: StoredQuestion, message: dict[str, Any], text: str) -> Turn:
        text = shorten(text, _LONGEST_TURN)
        if message.get("user") == self.directory.bot_user:
            return Turn(speaker="bot", text=text)
        return Turn(speaker="asker" if message.get("user") == asked.asker else "colleague", text=text)


def messages_before(client: WebClient, asked: StoredQuestion) -> list[dict[str, Any]] | None:
    """In its thread. None if Slack will not say; the stored questions then stand in for the thread."""
    if asked.thread == asked.ts:
        return []
    try:
        return _read_before(client, asked.channel, asked.thread, asked.ts)
    except SlackError:
        return None


@cached(TTLCache(maxsize=64, ttl=10), lock=threading.Lock())  # Several steps of one reply need it.
def _read_before(client: WebClient, channel: str, thread: str, ts: str) -> list[dict[str, Any]]:
    messages = every(client.conversations_replies, "messages", look_up, limit=1000, channel=channel, ts=thread)
    return [message for message in messages if message["ts"] < ts]


def earlier_questions(database: Database, asked: StoredQuestion) -> list[StoredQuestion]:
    before = questions.c.ts < asked.ts
    if asked.thread == asked.ts and asked.channel.startswith("D"):
        lately = questions.c.at > asked.at - _SAME_CONVERSATION
        return find_questions(
            database, questions.c.asker == asked.asker, questions.c.channel == asked.channel, before, lately
        )[-1:]
    return find_questions(database, in_thread(asked.channel, asked.thread), before)


def threads_of(bot: Bot) -> Threads:
    return Threads(bot.database, bot.client, bot.directory)
