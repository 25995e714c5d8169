"""What can be asked about rates, and why it may be refused."""

from datetime import date
from decimal import Decimal
from itertools import pairwise
from typing import Any, Literal, NamedTuple

from pydantic import model_validator

from knowledge.language.dates import Period
from knowledge.language.period_words import Basis, Unit
from knowledge.rates.own import Kind
from knowledge.value import Value

LONGEST_REQUEST = 500
LONGEST_AMOUNT = 40
LARGEST_AMOUNT = 10**15
MOST_CURRENCIES = 30
MOST_MONTHS = 120
MOST_ROWS = 4000

Reason = Literal[
    "too_long",
    "unknown_word",
    "unknown_word_like",
    "unsupported",
    "no_forecast",
    "beyond_rates",
    "other_provider",
    "too_many_currencies",
    "one_currency",
    "unclear_pairs",
    "bad_amount",
    "ambiguous_amount",
    "unclear_sign",
    "amount_or_date",
    "several_amounts",
    "bad_date",
    "bad_range",
    "which_time",
    "which_rate",
    "ambiguous_date",
    "fiscal_or_calendar",
    "short_year",
    "future_date",
    "before_series",
    "too_many_months",
    "too_many_rows",
    "not_published",
    "no_longer_published",
    "nothing_in_period",
    "service_down",
    "rate_needs_pair",
    "far_rate",
    "no_own_table",
    "no_own_rate",
    "own_table_unread",
    "staff_only",
    "no_exposure",
    "only_spend",
    "bad_scenario",
    "bad_alert",
    "alert_needs_pair",
    "alert_by_command",
    "far_level",
    "currencies_only",
]
Details = dict[str, date | int | str]
Measure = Literal["opening", "closing", "average", "high", "low", "change"]


class Refused(Value):
    kind: Literal["refused"] = "refused"
    reason: Reason
    details: Details


class Refusal(Exception):
    """Carries a Refused out of the code that found the cause."""

    def __init__(self, reason: Reason, **details: date | int | str) -> None:
        super().__init__(reason)
        self.refused = Refused(reason=reason, details=details)


class Typed(Value):
    """A request in someone's own words. A form or a command line may give some parts separately."""

    text: str = ""
    amount: str | None = None
    date: str | None = None
    monthly: bool = False
    """Asks for a sheet, by month unless the words say otherwise."""
    earlier: str | None = None
    """The request that this one follows up, as "and EUR/JPY?" does."""


class Leg(NamedTuple):
    """One currency priced in another."""

    base: str
    quote: str
    amount: Decimal | None = None

    @property
    def pair(self) -> tuple[str, str]:
        return self.base, self.quote

    @property
    def name(self) -> str:
        return f"{self.base}/{self.quote}"


class OwnRate(Value):
    """A rate that is not the market's: one that the asker gave, or one to find in the company's table."""

    kind: Kind | None = None
    value: Decimal | None = None
    unit: str | None = None
    """The currency that `value` is counted in, if the words say."""


class Understood(Value):
    legs: tuple[Leg, ...]
    adds_up: bool = False
    own: OwnRate | None = None
    taken_as: Basis | None = None
    year_end_month: int = 12
    aside: tuple[str, ...] = ()
    """What was said and not used."""
    working: tuple[str, ...] = ()
    """How the amounts were worked out from what was typed."""
    limit: Decimal | None = None
    """A budget to set the result against, in the quote."""
    left_to_model: tuple[str, ...] = ()
    """Words that the grammar lacks, which the chat model read."""

    @property
    def pairs(self) -> list[tuple[str, str]]:
        return list(dict.fromkeys(leg.pair for leg in self.legs if leg.base != leg.quote))


class RateRequest(Understood):
    on: date | None = None
    """None asks for the latest."""
    ignore_after: date | None = None
    """Lets a report of the latest rates be made again, as it was, after newer ones are out."""
    is_closing: bool = False
    with_history: bool = False
    """It asks how the rates have moved."""

    @model_validator(mode="before")
    @classmethod
    def _from_a_posted_button(cls, stored: Any) -> Any:
        """The buttons of version 0.1 hold one base and its quotes."""
        if isinstance(stored, dict) and "quotes" in stored:
            return stored | {"legs": [(stored["base"], quote, stored.get("amount")) for quote in stored["quotes"]]}
        return stored


class SheetRequest(Understood):
    periods: tuple[Period, ...]
    step: Unit | None = None
    """What the periods are, if they cut up one stretch."""
    measures: tuple[Measure, ...] = ("closing", "average")
    until: date | None = None
    """Today, if the last period is still running."""
    compares: bool = False
    with_chart: bool = False
    file: Literal["csv", "xlsx"] | None = None

    @property
    def is_one_stretch(self) -> bool:
        return all((later.first - earlier.last).days == 1 for earlier, later in pairwise(self.periods))

    @property
    def whole(self) -> Period:
        return Period(min(each.first for each in self.periods), max(each.last for each in self.periods))


class ConversionRequest(Understood):
    """At `own`, and not at the market."""

    period: Period | None = None


class Supposed(Value):
    """One what-if: a level, or a move in percent or in units of the home currency, as in 10円円安."""

    currency: str | None
    """None for every one."""
    level: Decimal | None = None
    percent: Decimal | None = None
    shift: Decimal | None = None


class ExposureRequest(Understood):
    """With no legs, to every currency."""

    supposed: tuple[Supposed, ...] = ()


Request = RateRequest | SheetRequest | ConversionRequest | ExposureRequest
