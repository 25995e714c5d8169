"""How a question reaches a person. Another feature does that, by defining an `Escalation` in its `handlers.py`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Protocol

from bot.app.context import Bot
from bot.app.features import parts
from bot.features.answers.questions import StoredQuestion
from bot.slack.directory import Room
from bot.wording import say
from graphs.answer.run import Run
from graphs.intent.model import Intent

Ending = Literal["withdrawn", "solved"]


@dataclass(frozen=True)
class HandoverResult:
    result: Literal["told", "consent", "no_experts", "unreachable", "already_settled"]
    markup: str
    """What the asker is told."""

    @property
    def awaits_consent(self) -> bool:
        return self.result == "consent"


class People(Protocol):
    def hand_over(
        self, asked: StoredQuestion, run: Run, origin: Room, *, consented: bool = False, ask_first: bool = False
    ) -> HandoverResult:
        """`ask_first` is for a message that may need no expert. A private question always waits for consent."""

    def hear(self, message: StoredQuestion, intent: Intent, *, was_called: bool) -> bool:
        """A message where a question waits for a person. True if it went to the experts, and needs no other reply."""

    def withdraw(self, asked: StoredQuestion, key: str, user: str, *, only_if_discussed: bool = False) -> Ending | None:
        """That person needs no answer any more. None if nobody had the question."""

    def chase(self, asked: StoredQuestion, message: StoredQuestion) -> bool:
        """The asker says in that message that they are still waiting. False if nobody has the question."""

    def forget(self, question_id: str, text: str) -> None:
        """The question was deleted, so nobody need answer it. `text` stands in its place."""

    def reword(self, question_id: str, text: str) -> None:
        """Replaces the question that the experts have, if they have it."""


@dataclass(frozen=True)
class Escalation:
    people: Callable[[Bot], People]


class _Nobody:
    def hand_over(
        self, asked: StoredQuestion, run: Run, origin: Room, *, consented: bool = False, ask_first: bool = False
    ) -> HandoverResult:
        return HandoverResult("no_experts", say(run.question.language, "answer.nobody_told"))

    def hear(self, message: StoredQuestion, intent: Intent, *, was_called: bool) -> bool:
        return False

    def withdraw(self, asked: StoredQuestion, key: str, user: str, *, only_if_discussed: bool = False) -> Ending | None:
        return None

    def chase(self, asked: StoredQuestion, message: StoredQuestion) -> bool:
        return False

    def forget(self, question_id: str, text: str) -> None:
        pass

    def reword(self, question_id: str, text: str) -> None:
        pass


def people_of(bot: Bot) -> People:
    return next((escalation.people(bot) for escalation in parts("handlers", Escalation)), _Nobody())
