"""From a stored question to its one reply. Every step is safe to repeat."""

import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from bot.app.context import Bot
from bot.features.answers import messages
from bot.features.answers.asker import tell_asker, you_asked
from bot.features.answers.escalation import People, people_of
from bot.features.answers.phrasing import lead
from bot.features.answers.questions import StoredQuestion, change_questions, load_question, record_question
from bot.features.answers.services import answerer_of
from bot.features.answers.settings import AnswerSettings
from bot.features.answers.tables import questions
from bot.features.answers.thread import Threads, threads_of
from bot.runtime.jobs import Job
from bot.slack.api import SlackRefused
from bot.slack.blocks import notice
from bot.slack.delivery import Delivery
from bot.slack.directory import Directory, Room
from bot.wording import say
from graphs.answer.answerer import Answerer
from graphs.answer.outcome import Failed, HandedOver
from graphs.answer.run import Run, load_run
from knowledge.language.text import language_of
from knowledge.store.database import Database

_WORKING = "eyes"


class AnswerQuestion(Job):
    attempts = 6
    question_id: str

    def run(self, bot: Bot) -> None:
        replier_of(bot).answer(self.question_id)

    def give_up(self, bot: Bot, error: Exception) -> None:
        if asked := _still_asked(bot.database, self.question_id):
            apology = notice(lead(Failed(reason="error"), language_of(asked.text)))
            tell_asker(bot.delivery, f"reply:{asked.id}", asked, apology)


@dataclass(frozen=True)
class Replier:
    database: Database
    delivery: Delivery
    directory: Directory
    threads: Threads
    answerer: Answerer
    people: People
    help_links: Mapping[str, str]

    def answer(self, question_id: str, *, was_called: bool = True) -> None:
        """`was_called` is false for a message in a thread that did not mention the self."""
        if asked := _still_asked(self.database, question_id):
            with self.delivery.reacting(asked.channel, asked.ts, _WORKING):
                self._reply(asked, was_called=was_called)

    def _reply(self, asked: StoredQuestion, *, was_called: bool = True) -> None:
        began = time.monotonic()
        room = self.directory.room(asked.channel, shared=asked.is_shared)
        change_questions(self.database, questions.c.id == asked.id, is_private=room.is_private)
        run = load_run(self.database, asked.id) or self._run_for_room(asked, room)
        # Both may have changed while the answer was being made.
        if not _still_asked(self.database, asked.id):
            return
        self.directory.read_again(asked.channel, run.labels if run else (), began)
        room = self.directory.room(asked.channel, shared=asked.is_shared)
        if run and not room.audience.may_read_all(run.labels):
            run = self._run_for_room(asked, room)
        if run is None:
            self._move_to_dm(asked, room)
            return
        # No expert is called in unasked for what may be a passing remark, or for what a tool that is down would know.
        ask_first = not was_called or bool(run.unchecked)
        handed = (
            self.people.hand_over(asked, run, room, ask_first=ask_first)
            if isinstance(run.outcome, HandedOver)
            else None
        )
        offers_web = bool(
            self.answerer.web
            and not run.trace.web_search
            and (run.model_trouble or not self.answerer.gateway.has_model)
        )
        message = messages.reply(run, room, handed, self.help_links, offers_web=offers_web)
        tell_asker(self.delivery, f"reply:{asked.id}", asked, message)

    def _run_for_room(self, asked: StoredQuestion, room: Room) -> Run | None:
        """None if the answer lies in a source that the asker may read and the room may not."""
        question = self.threads.in_context(asked, room.audience)
        if not asked.moved_from:
            own = self.directory.audience_of(asked.asker)
            if not room.audience.may_read_all(own.labels) and self.answerer.needs_wider_audience(question, own):
                return None
        return self.answerer.answer(question, asked.id)

    def _move_to_dm(self, asked: StoredQuestion, room: Room) -> None:
        moved = ask_in_dm(self.database, self.delivery, asked.id, asked.asker, asked.text, moved_from=asked.id)
        pointer = say(language_of(asked.text), "conversation.moved" if room.is_known else "conversation.moved_unknown")
        self._reply(moved)
        with suppress(SlackRefused):  # The asker has the answer all the same.
            self.delivery.post(f"reply:{asked.id}", asked.channel, notice(pointer), asked.thread)


def ask_in_dm(
    database: Database, delivery: Delivery, key: str, user: str, text: str, moved_from: str | None = None
) -> StoredQuestion:
    """Repeats the question in the person's DM, so that its answer, follow-ups and handover have a thread."""
    channel = delivery.direct_channel(user)
    ts = delivery.post(f"you-asked:{key}", channel, you_asked(text))
    asked = StoredQuestion.at_message(channel, ts, ts, user, text).model_copy(update={"moved_from": moved_from})
    record_question(database, asked)
    return asked


def _still_asked(database: Database, question_id: str) -> StoredQuestion | None:
    asked = load_question(database, question_id)
    return None if asked is None or asked.is_deleted else asked


def replier_of(bot: Bot) -> Replier:
    links = AnswerSettings.of(bot.settings).answers.help_links
    return Replier(
        bot.database, bot.delivery, bot.directory, threads_of(bot), answerer_of(bot.core), people_of(bot), links
    )
