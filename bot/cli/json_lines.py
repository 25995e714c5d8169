"""Reads a file of JSON lines into records, or names the line that is wrong."""

from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from bot.app.environment import read_text
from knowledge.errors import JibikiError

Record = TypeVar("Record", bound=BaseModel)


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
