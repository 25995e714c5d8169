"""Questions from a file of JSON lines."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import BaseModel, ValidationError

from bot.app.environment import read_text
from graphs.answer.question import Question, Turn
from knowledge.audience import Audience
from knowledge.errors import JibikiError

Record = TypeVar("Record", bound=BaseModel)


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


def read_json_lines(path: Path, shape: type[Record]) -> Iterator[Record]:
    # Not splitlines(), which also breaks at characters that JSON allows inside a string.
    for number, line in enumerate(read_text(path).split("\n"), 1):
        try:
            if line.strip():
                yield shape.model_validate_json(line)
        except ValidationError as error:
            first = error.errors()[0]
            if first["type"] in ("json_invalid", "model_type"):
                cause = first["msg"].replace("line 1 column", "column")
                raise JibikiError(f"{path}, line {number}: each line must be one {{…}} object. {cause}.") from error
            field = "".join(f"{part}: " for part in first["loc"][:1])
            raise JibikiError(f"{path}, line {number}: {field}{first['msg'].removeprefix('Value error, ')}") from error
