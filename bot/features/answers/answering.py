"""From a stored question to its one reply. Every step is safe to repeat."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial

from bot.app.bindings import BoundDirectory
from bot.app.context import Bot
from bot.app.tools import files_of
from bot.features.answers import messages
from bot.features.answers.asker import tell_asker, you_asked
from bot.features.answers.attachments import read_attachments
from bot.features.answers.deletion import forget_if_erased
from bot.features.answers.escalation import People, people_of
from bot.features.answers.phrasing import lead
from bot.features.answers.questions import StoredQuestion, change_questions, load_question, record_question
from bot.features.answers.reception import Reception, reception_of
from bot.features.answers.services import answerer_of
from bot.features.answers.settings import AnswerSettings
from bot.features.answers.summaries import Summaries
from bot.features.answers.tables import questions
from bot.features.answers.thread import Threads, threads_of
from bot.features.answers.waiting import cause_to_wait, put_off, stop_waiting, waiting_for, worth_another_try
from bot.features.documents.exports import sources_of
from bot.runtime.jobs import Job
from bot.slack.api import SlackBusy, SlackError, SlackRefused
from bot.slack.blocks import notice
from bot.slack.client import SlackClient
from bot.slack.delivery import Delivery, checking_each_try
from bot.slack.directory import Room
from bot.slack.waiting import seconds_left, within
from bot.wording import say
from graphs.answer.answerer import Answerer
from graphs.answer.attached import answer_with
from graphs.answer.outcome import Answered, Failed, HandedOver
from graphs.answer.run import Run, load_run, save_run
from knowledge.audience import Audience, breadth
from knowledge.evidence import Evidence
from knowledge.index.backlog import files_to_read
from knowledge.language.text import language_of
from knowledge.shortfall import Shortfall
from knowledge.sources.source import Source, labels_of_conversations
from knowledge.store.database import Database
from knowledge.store.schema import now

_WORKING = "eyes"
SILENT_SECONDS = 15
"""An asker who has waited this long for the list of people is told why."""
_LAST_LOOK_SECONDS = 1
_MOST_SEARCHES = 3
# A job that is resumed later searches again, since the settings may have changed. Its model calls are logged.
_RUN_STAYS_GOOD = timedelta(seconds=30)
_A_FEW_FILES = 10
_SECONDS_FOR_A_FEW_FILES = 2


class RoomChanged(Exception):
    """The job runs again, for the new readers."""


class AnswerQuestion(Job):
    attempts = 6
    question_id: str

    def run(self, bot: Bot) -> None:
        replier_of(bot).answer(self.question_id)

    def give_up(self, bot: Bot, error: Exception) -> None:
        if asked := _still_asked(bot.database, self.question_id):
            apology = notice(lead(Failed(reason="error"), language_of(asked.text)))
            tell_asker(bot.delivery, f"reply:{asked.id}", asked, apology)
        stop_waiting(bot.database, self.question_id)


class FinishQuestion(AnswerQuestion):
    def run(self, bot: Bot) -> None:
        if waiting := waiting_for(bot.database, self.question_id):
            replier_of(bot).answer(self.question_id, was_called=waiting.was_called)


def due(bot: Bot, moment: datetime) -> Iterator[tuple[str, Job]]:
    for waiting in worth_another_try(bot.database, moment):
        yield f"finish:{waiting.id}:{waiting.not_before.timestamp()}", FinishQuestion(question_id=waiting.id)


@dataclass(frozen=True)
class Replier:
    database: Database
    client: SlackClient
    delivery: Delivery
    directory: BoundDirectory
    reception: Reception
    threads: Threads
    answerer: Answerer
    people: People
    help_links: Mapping[str, str]
    sources: Sequence[Source]
    files_of: Callable[[Evidence, Audience], Iterable[tuple[str, bytes]]]

    def answer(self, question_id: str, *, was_called: bool = True) -> None:
        """`was_called` is false for a message in a thread that did not mention the bot."""
        message = _still_asked(self.database, question_id)
        if message and (asked := self.reception.receive(message, was_called=was_called)):
            with self.delivery.reacting(asked.channel, asked.ts, _WORKING, may_be_there=message.extras.is_understood):
                if self._is_in_an_unknowable_group(asked):
                    text = say(language_of(asked.text), "conversation.needs_group_scopes")
                    tell_asker(self.delivery, f"reply:{asked.id}", asked, notice(text))
                elif asked.extras.wants_summary:
                    self._summarise(asked)
                else:
                    self._reply(asked, was_called=was_called)

    def _summarise(self, asked: StoredQuestion) -> None:
        Summaries(self.database, self.client, self.delivery, self.directory, self.answerer.gateway).post(asked)
        if not _still_asked(self.database, asked.id):
            forget_if_erased(self.database, asked.id)

    def _is_in_an_unknowable_group(self, asked: StoredQuestion) -> bool:
        """An app from an older manifest may look at every kind of conversation but that."""
        if not self.client.lacks("mpim:read") or any(
            map(self.client.lacks, ("channels:read", "groups:read", "im:read"))
        ):
            return False
        try:
            self.directory.channel_info(asked.channel)
        except SlackError as error:
            return isinstance(error, SlackRefused) and error.code == "missing_scope"
        return False

    def _reply(self, asked: StoredQuestion, *, was_called: bool = True) -> None:
        room, run = self._run_for_real_audience(asked)
        if not _still_asked(self.database, asked.id):
            forget_if_erased(self.database, asked.id)
            return
        if run is None:
            self._move_to_dm(asked, room)
        elif cause := cause_to_wait(asked, run):
            tell_asker(self.delivery, f"later:{asked.id}", asked, messages.later(run, cause))
            put_off(self.database, asked, cause, was_called=was_called)
            return
        else:
            self._post(asked, run, room, was_called=was_called)
        if ts := self.delivery.posted(f"later:{asked.id}"):
            with suppress(SlackRefused):
                self.delivery.replace(asked.channel, ts, notice(say(language_of(asked.text), "shortfalls.finished")))
        stop_waiting(self.database, asked.id)

    def _run_for_real_audience(self, asked: StoredQuestion) -> tuple[Room, Run | None]:
        """Looks at the room before and after, and searches again if Slack then knows better or people have changed."""
        began = time.monotonic()
        room = self._look_at_room(asked)
        run = load_run(self.database, asked.id)
        if run and (
            asked.extras.files
            or run.shortfalls
            or run.question.audience != room.audience
            or now() - run.at > _RUN_STAYS_GOOD
        ):
            run = None
        for _ in range(_MOST_SEARCHES):
            change_questions(
                self.database, questions.c.id == asked.id, is_private=room.is_private or asked.extras.is_restricted
            )
            own = self._own_audience(asked, room)
            run = run or self._run_for_room(asked, room, own)
            self.directory.read_again(asked.channel, _labels_shown(run) if run else (), began)
            if run is None and not room.is_known:
                self.delivery.direct_channel(asked.asker)  # This waits out an outage, after which the room is known.
            before, room = room, self._look_at_room(asked)
            if room == before and own == self._own_audience(asked, room):
                return room, run
            run = None
        raise SlackBusy("the channel's members keep changing")

    def _look_at_room(self, asked: StoredQuestion) -> Room:
        """It waits, rather than go by an unknown room, while Slack is only slow or is down altogether."""
        look = partial(self.directory.room, asked.channel, shared=asked.is_shared)
        with within(SILENT_SECONDS):
            room, is_slow = look(), not seconds_left()
        if room.is_known or not (self.delivery.wait_out_an_outage() or is_slow):
            return room
        with within(_LAST_LOOK_SECONDS):
            if (room := look()).is_known:
                return room
        if is_slow:
            self._say_why_it_waits(asked)
        return look()

    def _own_audience(self, asked: StoredQuestion, room: Room) -> Audience:
        if asked.moved_from or asked.extras.is_form or not asked.asker:  # Anyone can put a name in a form.
            return room.audience
        with within(SILENT_SECONDS):
            own, is_slow = self.directory.audience_of(asked.asker), not seconds_left()
        if not is_slow:
            return own
        self._say_why_it_waits(asked)
        return self.directory.audience_of(asked.asker)

    def _say_why_it_waits(self, asked: StoredQuestion) -> None:
        text = say(language_of(asked.text), "conversation.reading_members")
        tell_asker(self.delivery, f"later:{asked.id}", asked, notice(text))

    def _post(self, asked: StoredQuestion, run: Run, room: Room, *, was_called: bool) -> None:
        # No expert is called in unasked for what may be a passing remark, or for what a tool that is down would know.
        ask_first = not was_called or bool(run.unchecked) or any(each.may_hold_the_answer for each in run.shortfalls)
        handed = (
            self.people.hand_over(asked, run, room, ask_first=ask_first)
            if isinstance(run.outcome, HandedOver) and not run.outcome.closest
            else None
        )
        offers_web = bool(
            self.answerer.web
            and not asked.extras.stays_local
            and not run.trace.web_search
            and (run.model_trouble or not self.answerer.gateway.has_model)
        )
        message = messages.reply(run, room, handed, self.help_links, offers_web=offers_web)

        def check_readers(channel: str) -> None:
            if channel == asked.channel and self.directory.room(channel, shared=asked.is_shared) != room:
                raise RoomChanged

        with checking_each_try(check_readers):
            tell_asker(self.delivery, f"reply:{asked.id}", asked, message)
            self._send_files(asked, run)

    def _send_files(self, asked: StoredQuestion, run: Run) -> None:
        """They go where the reply went."""
        cited = (
            dict.fromkeys(each.evidence for each in run.outcome.citations) if isinstance(run.outcome, Answered) else ()
        )
        for name, content in (file for each in cited for file in self.files_of(each, run.question.audience)):
            is_in_thread = self.delivery.posted(f"reply:{asked.id}")
            channel = asked.channel if is_in_thread else self.delivery.direct_channel(asked.asker)
            thread = asked.thread if is_in_thread else None
            self.delivery.upload(f"reply:{asked.id}:{name}", channel, thread, name, name, content)

    def _run_for_room(self, asked: StoredQuestion, room: Room, own: Audience) -> Run | None:
        """None if the answer lies in a source that the asker may read and the room may not."""
        question = self.threads.in_context(asked, room.audience)
        # Before the search: a sync that ends during it may have added the answer too late.
        causes = [Shortfall(kind="still_reading")] if self._is_reading(own.including(room.audience.labels)) else []
        causes += [] if room.is_known else [Shortfall(kind="unknown_room")]
        if not room.audience.may_read_all(own.labels) and self.answerer.needs_wider_audience(question, own):
            return None
        answerer = replace(self.answerer, web=None) if asked.extras.stays_local else self.answerer
        if files := asked.extras.files:
            run = answer_with(read_attachments(self.client, files, asked.channel), answerer, question, asked.id)
        else:
            run = answerer.answer(question, asked.id)
        if isinstance(run.outcome, HandedOver):  # The answer may be in what the asker alone may read.
            if own.withheld and all(each.kind != "withheld" for each in run.shortfalls):
                causes.append(Shortfall(kind="withheld"))
            if room.is_staff_only and self.directory.unknown_channels(but=labels_of_conversations(self.sources)):
                causes.append(Shortfall(kind="unknown_channel"))
            if room.is_known and asked.asker and not self.directory.knows_all_of(asked.asker):
                causes.append(Shortfall(kind="unknown_room"))
        if causes and run.trace.searches:
            run = run.model_copy(update={"shortfalls": (*causes, *run.shortfalls)})
            save_run(self.database, run)
        return run

    def _is_reading(self, audience: Audience) -> bool:
        """A few files are waited for, so that an ordinary edit puts off no question."""
        deadline = time.monotonic() + _SECONDS_FOR_A_FEW_FILES
        while True:
            counts = files_to_read(self.database)
            count = sum(counts.get(source.name, 0) for source in self.sources if audience.may_read(source.label))
            if not count or count > _A_FEW_FILES or time.monotonic() > deadline:
                return bool(count)
            time.sleep(0.1)

    def _move_to_dm(self, asked: StoredQuestion, room: Room) -> None:
        moved = ask_in_dm(self.database, self.delivery, asked.id, asked.asker, asked.text, moved_from=asked)
        pointer = say(language_of(asked.text), "conversation.moved" if room.is_known else "conversation.moved_unknown")
        self._reply(moved)
        with suppress(SlackRefused):  # The asker has the answer all the same.
            self.delivery.post(f"reply:{asked.id}", asked.channel, notice(pointer), asked.thread)


def ask_in_dm(
    database: Database, delivery: Delivery, key: str, user: str, text: str, moved_from: StoredQuestion | None = None
) -> StoredQuestion:
    """Repeats the question in the person's DM, so that its answer, follow-ups and handover have a thread."""
    channel = delivery.direct_channel(user)
    ts = delivery.post(f"you-asked:{key}", channel, you_asked(text))
    asked = StoredQuestion.at_message(channel, ts, ts, user, text).with_extras(is_understood=True)
    if moved_from:
        carried = {"moved_from": moved_from.id, "author": moved_from.author, "extras": moved_from.extras}
        asked = asked.model_copy(update=carried)
    record_question(database, asked)
    return asked


def _labels_shown(run: Run) -> set[str]:
    """A handover's card names the nearest pages too."""
    nearest = run.trace.findings if isinstance(run.outcome, HandedOver) else ()
    return {*run.labels, *(finding.evidence.label for finding in nearest if not breadth(finding.evidence.label))}


def _still_asked(database: Database, question_id: str) -> StoredQuestion | None:
    asked = load_question(database, question_id)
    return None if asked is None or asked.is_deleted else asked


def replier_of(bot: Bot) -> Replier:
    links = AnswerSettings.of(bot.settings).answers.help_links
    return Replier(
        bot.database,
        bot.client,
        bot.delivery,
        bot.directory,
        reception_of(bot),
        threads_of(bot),
        answerer_of(bot.core),
        people_of(bot),
        links,
        sources_of(bot.core),
        partial(files_of, bot.core),
    )
