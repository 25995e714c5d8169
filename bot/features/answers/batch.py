"""Questions from a file of JSON lines."""

from typing import Literal

from pydantic import BaseModel

from graphs.answer.question import Question, Turn
from knowledge.audience import Audience


class Said(BaseModel):
    role: Literal["user", "assistant"]
    text: str


class BatchQuestion(BaseModel):
    id: str | int | None = None
    question: str
    history: list[Said] | None = None

    def asked_by(self, audience: Audience) -> Question:
        turns = (Turn(speaker="asker" if said.role == "user" else "bot", text=said.text) for said in self.history or ())
        return Question(text=self.question, audience=audience, history=tuple(turns))
