"""Conditional formats that strike a cell out or blank it. No file stores whether they apply, so that is worked out."""

import operator
import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

from knowledge.readers.grid import Merge
from knowledge.readers.model import Place

Value = str | float | bool | None
Formula = Callable[[Callable[[Place], Value], Place], Any]
"""Takes the sheet's values, and how far the cell is from the one that the formula was written for."""

_TOKEN = re.compile(r'"(?:[^"]|"")*"|\$?[A-Z]{1,3}\$?\d+\b|\d*\.?\d+|[A-Za-z]+\(?|<>|[<>]=|\S')
_CELL = re.compile(r"(\$?)([A-Z]+)(\$?)(\d+)")
_COMPARISONS = {
    "=": operator.eq, "<>": operator.ne, "<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge,
}  # fmt: skip
_FUNCTIONS: dict[str, Callable[..., Value]] = {
    "AND": lambda *each: all(each),
    "OR": lambda *each: any(each),
    "NOT": operator.not_,
    "TRUE": lambda: True,
    "FALSE": lambda: False,
    "ISBLANK": lambda value: value is None,
    "ISNUMBER": lambda value: isinstance(value, float) and value == value,
    "ISERROR": lambda value: value != value,
    "LEN": lambda value: float(len(_text(value))),
    "TRIM": lambda value: _text(value).strip(),
    "LEFT": lambda value, count=1: _text(value)[: int(count)],
    "SEARCH": lambda part, value: float(_text(value).lower().find(_text(part).lower()) + 1 or "nan"),
}
_LONGEST = 500


class Condition(NamedTuple):
    areas: Sequence[Merge]
    formula: str
    """In Excel's spelling, for the cell at `origin`."""
    origin: Place
    strikes: bool
    """Otherwise it gives the text the colour of its background."""
    paints: bool = False


def area_of(written: str) -> Merge:
    corners = re.findall(r"([A-Z]+)\$?(\d+)", written) or [("A", "1"), ("XFD", "1048576")]
    return int(corners[0][1]) - 1, int(corners[-1][1]), column_of(corners[0][0]), column_of(corners[-1][0]) + 1


@cache
def column_of(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters[:3].upper()))) - 1


def name_of(place: Place) -> str:
    letters, left = "", place[1] + 1
    while left > 0:
        left, letter = divmod(left - 1, 26)
        letters = chr(65 + letter) + letters
    return f"{letters}{place[0] + 1}"


def compiled(written: str) -> Callable[[Callable[[Place], Value], Place], bool]:
    """Raises ValueError unless it only compares the sheet's own cells. One that asks for today's date does not."""
    tokens = ["", *reversed(_TOKEN.findall(written))]
    formula = _comparison(tokens) if len(written) < _LONGEST else None
    if not formula or tokens != [""]:
        raise ValueError(written)
    return lambda values, offset: bool(found := formula(values, offset)) and found == found


def _comparison(tokens: list[str]) -> Formula:
    left = _term(tokens)
    if tokens[-1] not in _COMPARISONS:
        return left
    holds, right = _COMPARISONS[tokens.pop()], _term(tokens)

    def compare(values: Callable[[Place], Value], offset: Place) -> bool:
        one, other = left(values, offset), right(values, offset)
        return bool(holds(_rank(one, other), _rank(other, one)))

    return compare


def _term(tokens: list[str]) -> Formula:
    token = tokens.pop() if len(tokens) > 1 else ""
    if cell := _CELL.fullmatch(token):
        r, c = int(cell[4]) - 1, column_of(cell[2])
        return lambda values, offset: values((r + offset[0] * (not cell[3]), c + offset[1] * (not cell[1])))
    if token.endswith("(") and (function := _FUNCTIONS.get(token[:-1].upper()) if token != "(" else lambda each: each):
        arguments = []
        while tokens[-1] != ")":
            arguments.append(_comparison(tokens))
            if tokens[-1] in (",", ";"):
                tokens.pop()
        tokens.pop()
        return lambda values, offset: function(*(each(values, offset) for each in arguments))
    if token.startswith('"'):
        value: Value = token[1:-1].replace('""', '"')
    else:
        value = token.upper() == "TRUE" if token.upper() in ("TRUE", "FALSE") else float(token)
    return lambda *_: value


def _rank(value: Value, other: Value) -> tuple[int, Any]:
    """Numbers come before texts, and those before truth values. An empty cell is nothing of the other's kind."""
    if value is None:
        value = "" if other is None else type(other)()
    return (1, value.lower()) if isinstance(value, str) else (2 * isinstance(value, bool), value)


def _text(value: Value) -> str:
    return "" if value is None else f"{value:.15g}" if isinstance(value, float) else str(value)
