"""What the currency graph gives back. Every figure is already rounded as it is to be shown."""

from datetime import date
from decimal import Decimal
from typing import Literal

from pydantic import Field

from graphs.currency.exposure import Exposure
from graphs.currency.figures import Span
from graphs.currency.request import (
    ConversionRequest,
    Details,
    ExposureRequest,
    Measure,
    RateRequest,
    Refused,
    SheetRequest,
)
from knowledge.language.dates import Period
from knowledge.rates.own import Kind
from knowledge.value import Value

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
        "second_provider",
        "bank_rate",
        "no_own_rate",
        "unfinished",
    ]
    details: Details


class Comparison(Value):
    span: Span
    date: date
    rate: Decimal
    change_percent: Decimal
    """The change from that day to now. Above zero, the base has strengthened."""


class Quoted(Value):
    """A rate that is not the market's, the way round that it was given."""

    base: str
    quote: str
    rate: Decimal
    kind: Kind | None = None
    period: Period | None = None
    is_given: bool = False
    """By the asker, and not by the company's table."""


class Against(Value):
    """The market beside another rate."""

    quoted: Quoted
    market: Decimal
    difference: Decimal
    change_percent: Decimal
    amount: Decimal | None = None
    """The amount at the other rate."""
    amount_difference: Decimal | None = None


class Total(Value):
    currency: str
    amount: Decimal


class Pair(Value):
    base: str
    currency: str
    date: date
    rate: Decimal
    """The price of one unit of the base."""
    provider: str
    given: Decimal | None
    """The amount of the base."""
    amount: Decimal | None
    applied: Decimal | None = None
    """The rate, with the digits that make the amount tie to it."""
    inverse: Decimal
    own: Against | None = None
    comparisons: tuple[Comparison, ...]
    daily: tuple[Point, ...] = Field(default=(), exclude=True, repr=False)
    """The rates that the chart draws."""


class Report(Value):
    kind: Literal["report"] = "report"
    request: RateRequest
    provider: str
    pairs: tuple[Pair, ...]
    totals: tuple[Total, ...] = ()
    missing: tuple[str, ...] = ()
    notes: tuple[Note, ...] = ()
    commentary: str | None = None

    @property
    def base(self) -> str:
        return self.pairs[0].base

    @property
    def date(self) -> date:
        return max(pair.date for pair in self.pairs)

    @property
    def offline(self) -> bool:
        return any(note.reason == "offline" for note in self.notes)

    def stronger(self, pair: Pair, then: Comparison) -> str | None:
        if not then.change_percent:
            return None
        return pair.base if then.change_percent > 0 else pair.currency


class Row(Value):
    """One pair in one period."""

    base: str
    currency: str
    provider: str
    period: Period
    end_date: date
    rates: dict[Measure, Decimal]
    """Always with the closing rate and the average. The change is a percentage."""
    amount: Decimal | None = None
    amounts: dict[Measure, Decimal]
    applied: dict[Measure, Decimal]
    """The rates, with the digits that make the amounts tie to them."""
    dates: dict[Measure, date]
    """Of the opening rate, the high and the low."""
    own: Against | None = None
    days: int
    complete: bool
    """False while more rates may come, or when part of the period has none."""


class Difference(Value):
    """From the first period that is compared to a later one."""

    pair: str
    measure: Measure
    earlier: Period
    later: Period
    difference: Decimal
    amount: Total | None
    change_percent: Decimal


class Sheet(Value):
    kind: Literal["sheet"] = "sheet"
    request: SheetRequest
    provider: str
    rows: tuple[Row, ...]
    overall: tuple[Row, ...] = ()
    """Each pair over all the periods, if they cut up one stretch."""
    totals: dict[Measure, tuple[Total, ...]]
    differences: tuple[Difference, ...] = ()
    missing: tuple[str, ...] = ()
    notes: tuple[Note, ...] = ()


class Converted(Value):
    base: str
    currency: str
    amount: Decimal | None
    """None if only the rate is asked for."""
    result: Decimal | None
    rate: Quoted | None
    """None for an amount that is in the currency already."""


class Conversion(Value):
    kind: Literal["conversion"] = "conversion"
    request: ConversionRequest
    lines: tuple[Converted, ...]
    totals: tuple[Total, ...] = ()
    notes: tuple[Note, ...] = ()


class Moved(Value):
    rate: Decimal
    cost: Decimal


class Scenario(Value):
    currency: str
    vendors: int
    spend: Decimal
    rate: Decimal
    cost: Decimal
    moved: tuple[Moved, ...] = ()


class ExposureReport(Value):
    kind: Literal["exposure"] = "exposure"
    request: ExposureRequest
    provider: str
    date: date
    exposure: Exposure
    currencies: tuple[Scenario, ...]
    notes: tuple[Note, ...] = ()


Figures = Report | Sheet | Conversion | ExposureReport
Outcome = Figures | Refused
