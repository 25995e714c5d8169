"""Answers a question that did not call the bot, if it is sure. Otherwise it keeps quiet, and keeps nothing."""

from contextlib import suppress
from datetime import timedelta
from time import monotonic

from sqlalchemy import delete

from bot.app.context import Bot
from bot.features.answers import messages
from bot.features.answers.answering import RoomChanged
from bot.features.answers.questions import StoredQuestion, load_question, record_question
from bot.features.answers.reception import says_solved, understanding_of
from bot.features.answers.retention import forget_model_replies
from bot.features.answers.services import answerer_of
from bot.features.answers.settings import AnswerSettings
from bot.features.answers.tables import questions
from bot.runtime.jobs import Job
from bot.slack.api import SlackRefused, every, look_up
from bot.slack.blocks import Message, context
from bot.slack.delivery import checking_each_try
from bot.slack.directory import Room
from bot.slack.markup import to_plain
from bot.slack.payloads import Posted
from bot.wording import say
from graphs.answer.question import LONGEST_QUESTION, Question
from graphs.answer.run import Run, save_run
from graphs.answer.tables import runs
from graphs.answer.unasked import addresses_someone, without_greetings, worth_saying_unasked
from graphs.intent.model import intent_of
from knowledge.store.schema import now

SURELY_A_QUESTION = 0.7
# After that, people may have answered in the channel rather than in its thread.
_TOO_LATE = timedelta(minutes=10)


class Overhear(Job):
    attempts = 3
    asked: StoredQuestion

    def run(self, bot: Bot) -> None:
        stored = load_question(bot.database, self.asked.id)
        if (stored and not stored.extras.is_overheard) or bot.delivery.posted(f"reply:{self.asked.id}"):
            return  # An edit has added the mention, or this job ran before.
        with suppress(SlackRefused):
            if now() - self.asked.at < _TOO_LATE and (asked := _question_in(bot, self.asked)):
                _answer_if_sure(bot, asked)
        if not bot.delivery.posted(f"reply:{self.asked.id}"):
            self._forget(bot)

    def give_up(self, bot: Bot, error: Exception) -> None:
        self._forget(bot)

    def _forget(self, bot: Bot) -> None:
        stored = load_question(bot.database, self.asked.id)
        with bot.database.transaction() as sql:
            sql.execute(delete(runs).where(runs.c.id == self.asked.id))
            if stored and stored.extras.is_overheard:
                sql.execute(delete(questions).where(questions.c.id == stored.id))
        forget_model_replies(bot.database, self.asked.id)


def is_listened_to(bot: Bot, posted: Posted) -> bool:
    """A new message outside threads that is put to nobody in particular, where the bot was asked to listen."""
    if posted.thread != posted.ts or ("<@" in posted.markup and not posted.is_workflow):
        return False
    listened = AnswerSettings.of(bot.settings).answers.listen
    return posted.is_group or any(bot.directory.channel_id(channel) == posted.channel for channel in listened)


def _question_in(bot: Bot, message: StoredQuestion) -> StoredQuestion | None:
    if len(message.text) > LONGEST_QUESTION or addresses_someone(message.text):
        return None
    if message.extras.forwards and message.text and intent_of(message.text).chance("question", "pointer") < 0.5:
        return None
    asked = understanding_of(bot).unpacked(message)
    if not asked.text or intent_of(asked.text).chance("question") < SURELY_A_QUESTION:
        return None
    return asked.with_extras(is_understood=True, is_overheard=True, files=(), stays_local=asked.extras.is_borrowed)


def _answer_if_sure(bot: Bot, asked: StoredQuestion) -> None:
    began, directory = monotonic(), bot.directory
    if not (room := directory.room(asked.channel, shared=asked.is_shared)).is_known:
        return
    run = (
        answerer_of(bot.core)
        .inside_the_company()
        .answer(Question(text=without_greetings(asked.text), audience=room.audience), asked.id)
    )
    answer = worth_saying_unasked(run, AnswerSettings.of(bot.settings).answers.sure_unasked)
    if not answer or not _still_waits(bot, asked):
        return
    save_run(bot.database, run := run.model_copy(update={"outcome": answer}))
    directory.read_again(asked.channel, run.labels, began)

    def check_readers(channel: str) -> None:
        if directory.room(channel, shared=asked.is_shared) != room:
            raise RoomChanged

    record_question(
        bot.database, asked.model_copy(update={"is_private": room.is_private or asked.extras.is_restricted})
    )
    with checking_each_try(check_readers):
        bot.delivery.post(f"reply:{asked.id}", asked.channel, _reply(run, room), asked.thread)


def _still_waits(bot: Bot, asked: StoredQuestion) -> bool:
    """False once it is deleted, solved, or answered by a person."""
    which = {"channel": asked.channel, "ts": asked.ts}
    first, *replies = every(bot.client.conversations_replies, "messages", look_up, limit=200, **which)
    for reply in replies:
        if (posted := Posted.of(reply | {"channel": asked.channel})) and not posted.is_workflow:
            intent = intent_of(text := to_plain(posted.markup))
            if says_solved(text, intent) or (posted.user != asked.asker and intent.kind != "me_too"):
                return False
    return bool(first.get("subtype") != "tombstone")


def _reply(run: Run, room: Room) -> Message:
    reply = messages.reply(run, room, None, {})
    *answer, buttons = reply.blocks
    return Message(reply.text, [*answer, *context(say(run.question.language, "conversation.overheard")), buttons])
