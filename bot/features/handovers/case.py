"""A handover together with its question and its run."""

from dataclasses import dataclass
from typing import Self

from bot.app.context import Bot
from bot.features.answers.questions import Asked, load_question
from bot.features.handovers.store import Handover, load_handover
from bot.slack.directory import Room
from graphs.answer.outcome import Answered, HandedOver
from graphs.answer.run import Run, load_run


@dataclass(frozen=True)
class Case:
    handover: Handover
    asked: Asked
    run: Run

    @classmethod
    def load(cls, bot: Bot, handover_id: str) -> Self | None:
        handover = load_handover(bot.database, handover_id)
        asked, run = load_question(bot.database, handover_id), load_run(bot.database, handover_id)
        return cls(handover, asked, run) if handover and asked and run else None

    def draft_for(self, room: Room) -> Answered | None:
        """The held draft, if these readers may see all that the model saw."""
        if not isinstance(self.run.outcome, HandedOver) or not room.audience.may_read_all(self.run.labels):
            return None
        saw_private_thread = self.asked.is_private and self.run.question.history
        return None if saw_private_thread else self.run.outcome.draft

    def origin(self, bot: Bot) -> Room:
        return bot.directory.room(self.asked.channel, shared=self.asked.is_shared)
