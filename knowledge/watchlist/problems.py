"""What can be wrong with a watch list."""

from dataclasses import dataclass
from typing import Literal

# Each has its sentence in bot/features/risk/wording/watch_list.toml.
Code = Literal[
    "no_vendor",
    "no_name_column",
    "too_many_vendors",
    "bad_name",
    "bad_criticality",
    "bad_currency",
    "bad_spend",
    "ambiguous_spend",
]


@dataclass(frozen=True)
class Place:
    sheet: str
    """The file's name, and the sheet's if it has one."""
    row: int


@dataclass(frozen=True)
class Problem:
    code: Code
    details: dict[str, str | int]
    place: Place | None = None


class Unusable(ValueError):
    """A cell, or the whole list. The caller words the `problem` for the user."""

    def __init__(self, code: Code, /, **details: str | int) -> None:
        super().__init__(code)
        self.problem = Problem(code, details)
