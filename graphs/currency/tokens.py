"""The pieces of a request, and the groups that their roles fall into."""

from collections.abc import Sequence
from dataclasses import dataclass

from graphs.currency.request import Refusal
from knowledge.language.period_words import Said

MEASURES = {"average", "closing", "opening", "high", "low", "extremes", "change", "trend", "year_on_year"}
MEASURES |= {"month_on_month", "week_on_week"}
STEPS = {"by_day", "by_week", "by_month", "by_quarter", "by_half", "by_year"}
OWN = {"budget", "booking", "ttm", "tts", "ttb"}
FILES = {"csv", "xlsx", "sheet", "chart"}
PAUSES = {"comma", "stop", "question"}
FACTS = {"number", "code", "unit", "country", "time", "clock"}
"""A reply uses each of these or names it."""


@dataclass(frozen=True)
class Token:
    role: str
    """One of vocabulary.toml's, a fact, a pause, a slash or a dash. Any other word is "filler", or "unknown" once it
    has been found to matter."""
    written: str
    start: int = 0
    end: int = 0
    code: str = ""
    could_be: tuple[str, ...] = ()
    """The currency of a country, or those that share a unit such as the peso."""
    said: Said | None = None
    flaw: Refusal | None = None
    """Why a time or an amount cannot be read. It counts only if it turns out to be part of the request."""

    def as_filler(self) -> "Token":
        return Token("filler", self.written, self.start, self.end)


NOTHING = Token("", "")


def token_at(tokens: Sequence[Token], at: int) -> Token:
    return tokens[at] if 0 <= at < len(tokens) else NOTHING


def role_at(tokens: Sequence[Token], at: int) -> str:
    return token_at(tokens, at).role


def next_to(tokens: Sequence[Token], at: int, way: int, reach: int = 3, past: Sequence[str] = ("filler",)) -> int:
    """Where the nearest token stands that is not one to look past, or -1."""
    places = range(at + way, at + way * (reach + 1), way)
    return next((each for each in places if 0 <= each < len(tokens) and tokens[each].role not in past), -1)
