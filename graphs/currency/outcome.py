"""What the currency graph gives back. Every figure is already rounded as it is to be shown."""

from datetime import date
from decimal import Decimal
from typing import Literal

from pydantic import Field

from graphs.currency.request import Details, RateRequest, Refused
from knowledge.value import Value

Span = Literal["1d", "3m", "1y", "3y"]
Point = tuple[date, float]


class Note(Value):
    """Something that the review found, which the reader should know before using the figures."""

    reason: Literal[
        "offline",
        "stale",
        "closed_day",
        "older_rate",
        "gap",
        "jump",
        "not_published",
        "no_longer_published",
        "not_stored",
    ]
    details: Details


class Comparison(Value):
    span: Span
    date: date
    rate: Decimal
    change_percent: Decimal
    """The change from that day to now. Above zero, the base has strengthened."""


class Pair(Value):
    currency: str
    date: date
    rate: Decimal
    """The price of one unit of the base."""
    amount: Decimal | None
    comparisons: tuple[Comparison, ...]
    daily: tuple[Point, ...] = Field(default=(), exclude=True, repr=False)
    """The rates that the chart draws."""


class Report(Value):
    kind: Literal["report"] = "report"
    request: RateRequest
    provider: str
    amount: Decimal | None
    pairs: tuple[Pair, ...]
    missing: tuple[str, ...] = ()
    notes: tuple[Note, ...] = ()
    commentary: str | None = None

    @property
    def base(self) -> str:
        return self.request.base

    @property
    def date(self) -> date:
        return max(pair.date for pair in self.pairs)

    @property
    def offline(self) -> bool:
        return any(note.reason == "offline" for note in self.notes)

    def stronger(self, pair: Pair, then: Comparison) -> str | None:
        if not then.change_percent:
            return None
        return self.base if then.change_percent > 0 else pair.currency


class Month(Value):
    currency: str
    end_date: date
    end_rate: Decimal
    average: Decimal
    days: int
    complete: bool
    """False while more rates may come, or when part of the month has none."""


class MonthlyTable(Value):
    kind: Literal["monthly"] = "monthly"
    base: str
    provider: str
    months: tuple[Month, ...]
    missing: tuple[str, ...] = ()
    notes: tuple[Note, ...] = ()


Outcome = Report | MonthlyTable | Refused
