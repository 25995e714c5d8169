"""A handover together with its question and its run."""

from dataclasses import dataclass
from typing import Self

from bot.features.answers.exports import StoredQuestion, load_question
from bot.features.handovers.store import Handover, load_handover
from bot.slack.directory import Directory, Room
from graphs.answer.outcome import Answered, HandedOver
from graphs.answer.run import Run, load_run
from knowledge.store.database import Database


@dataclass(frozen=True)
class Case:
    handover: Handover
    asked: StoredQuestion
    run: Run

    @classmethod
    def load(cls, database: Database, handover_id: str) -> Self | None:
        handover = load_handover(database, handover_id)
        asked, run = load_question(database, handover_id), load_run(database, handover_id)
        return cls(handover, asked, run) if handover and asked and run else None

    def draft_for(self, room: Room) -> Answered | None:
        """The held draft, if these readers may see all that the model saw."""
        if not isinstance(self.run.outcome, HandedOver) or not room.audience.may_read_all(self.run.labels):
            return None
        saw_private_thread = self.asked.is_private and self.run.question.history
        return None if saw_private_thread else self.run.outcome.draft

    def origin(self, directory: Directory) -> Room:
        return directory.room(self.asked.channel, shared=self.asked.is_shared)
