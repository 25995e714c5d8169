"""A handover together with its question, its run, and what has been said about it."""

from dataclasses import dataclass
from typing import Self

from sqlalchemy import select

from bot.features.answers.exports import StoredQuestion, feedback, load_question
from bot.features.handovers.store import Handover, find_handovers, load_handover
from bot.features.handovers.tables import handovers, thread_messages
from bot.features.handovers.thread_messages import ThreadMessage, find_messages
from bot.slack.directory import Directory, Room
from bot.slack.markup import mention
from bot.wording import say
from graphs.answer.outcome import Answered, HandedOver
from graphs.answer.run import Run, load_run
from knowledge.language.text import Language
from knowledge.store.database import Database


@dataclass(frozen=True)
class Case:
    handover: Handover
    asked: StoredQuestion
    run: Run
    said: tuple[ThreadMessage, ...] = ()
    objections: tuple[tuple[str, str | None], ...] = ()
    """Who found the bot's answer not helpful, each with their reason. In a private place only the asker counts."""

    @classmethod
    def load(cls, database: Database, handover_id: str) -> Self | None:
        handover = load_handover(database, handover_id)
        asked, run = load_question(database, handover_id), load_run(database, handover_id)
        return cls.of(database, handover, asked, run) if handover and asked and run else None

    @classmethod
    def of(cls, database: Database, handover: Handover, asked: StoredQuestion, run: Run) -> Self:
        said = find_messages(database, thread_messages.c.handover_id == asked.id, thread_messages.c.kind != "unshared")
        disliked = select(feedback.c.person, feedback.c.reason).where(feedback.c.question_id == asked.id)
        with database.transaction() as sql:
            rows = sql.execute(disliked.where(~feedback.c.helpful).order_by(feedback.c.person)).all()
        objections = ((person, reason) for person, reason in rows if not asked.is_private or person == asked.asker)
        return cls(handover, asked, run, tuple(said), tuple(objections))

    @property
    def is_disputed(self) -> bool:
        return bool(self.objections) and isinstance(self.run.outcome, Answered)

    @property
    def awaits_asker(self) -> bool:
        return bool(self.said) and self.said[-1].kind == "experts_question"

    @property
    def answer_in_thread(self) -> ThreadMessage | None:
        return next((message for message in reversed(self.said) if message.may_answer), None)

    @property
    def how_it_closes(self) -> str:
        """The phrase for an expert's "Close". It is "without an answer" only if nobody has said anything."""
        if any(message.kind == "colleagues_answer" for message in self.said):
            return "closed_after_reply"
        if any(message.kind.startswith("experts") for message in self.said):
            return "closed_after_talk"
        return "closed_unchanged" if self.is_disputed else "closed_by"

    def others(self, database: Database) -> "list[Case]":
        """Those who asked the same, and share its card."""
        joined = find_handovers(database, handovers.c.joined == self.handover.id)
        return [case for each in joined if (case := Case.load(database, each.id))]

    def holder(self, database: Database) -> Handover | None:
        """The handover whose card it is on."""
        return load_handover(database, self.handover.joined or self.handover.id)

    def asker_markup(self, language: Language) -> str:
        return mention(self.asked.asker) if self.asked.asker else say(language, "handovers.a_workflow")

    def draft_for(self, room: Room) -> Answered | None:
        """The held draft, if these readers may see all that the model saw."""
        outcome = self.run.outcome
        return outcome.draft if isinstance(outcome, HandedOver) and self._may_be_seen_in(room) else None

    def answer_for(self, room: Room) -> Answered | None:
        """What the bot answered, on the same terms. A summary of a thread is stored without its claims."""
        outcome = self.run.outcome
        return outcome if isinstance(outcome, Answered) and outcome.claims and self._may_be_seen_in(room) else None

    def origin(self, directory: Directory) -> Room:
        return directory.room(self.asked.channel, shared=self.asked.is_shared)

    def _may_be_seen_in(self, room: Room) -> bool:
        saw_private_thread = self.asked.is_private and self.run.question.history
        return room.audience.may_read_all(self.run.labels) and not saw_private_thread
