"""What can be asked about rates, and why it may be refused."""

from datetime import date
from decimal import Decimal
from typing import Literal

from knowledge.value import Value

LONGEST_REQUEST = 500
LONGEST_AMOUNT = 40
LARGEST_AMOUNT = 10**15
MOST_CURRENCIES = 30
MOST_MONTHS = 120

Reason = Literal[
    "too_long",
    "unknown_word",
    "unknown_word_like",
    "too_many_currencies",
    "one_currency",
    "bad_amount",
    "ambiguous_amount",
    "unclear_sign",
    "amount_or_date",
    "several_amounts",
    "amount_in_table",
    "bad_date",
    "ambiguous_date",
    "short_year",
    "several_dates",
    "future_date",
    "before_series",
    "too_many_months",
    "not_published",
    "no_longer_published",
    "service_down",
    "bad_alert",
    "far_level",
    "currencies_only",
]
Details = dict[str, date | int | str]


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


class RateRequest(Value):
    base: str
    quotes: tuple[str, ...]
    amount: Decimal | None = None
    on: date | None = None
    """None asks for the latest."""
    ignore_after: date | None = None
    """Lets a report of the latest rates be made again, as it was, after newer ones are out."""


class MonthlyRequest(Value):
    base: str
    quotes: tuple[str, ...]
    first: date
    last: date


Request = RateRequest | MonthlyRequest
