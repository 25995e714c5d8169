"""The company's own rates: budget and booking rates, and its bank's."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from itertools import pairwise
from typing import Literal

from knowledge.language.dates import Period

Kind = Literal["budget", "booking", "ttm", "tts", "ttb"]
BANK_KINDS = ("ttm", "tts", "ttb")
ALWAYS = Period(date.min, date.max)
# A weekend with the new year or Golden Week.
_LONGEST_BREAK = timedelta(days=7)


@dataclass(frozen=True)
class Entry:
    base: str
    quote: str
    rate: Decimal
    period: Period
    kind: Kind | None
    """None if the table does not say. It then serves as a budget or a booking rate, and never as a bank's."""
    is_average: bool = False
    is_directed: bool = False
    """The table names both currencies, in this order."""


def find(entries: Sequence[Entry], kind: Kind, pair: tuple[str, str], period: Period) -> Entry | None:
    """The rate that holds on a day or throughout a period, or else the mean of those that fill the period."""
    of_pair = [entry for entry in entries if {entry.base, entry.quote} == set(pair)]
    fitting = [entry for entry in of_pair if entry.kind == kind]
    fitting = fitting or [entry for entry in of_pair if entry.kind is None and kind not in BANK_KINDS]
    if period.is_day:
        fitting = [entry for entry in fitting if not entry.is_average]
    if covering := [
        entry for entry in fitting if entry.period.first <= period.first and period.last <= entry.period.last
    ]:
        return min(covering, key=lambda entry: (entry.period.last - entry.period.first, not entry.is_average))
    if period.is_day:
        return _before_a_break([entry for entry in fitting if entry.period.is_day], period.first)
    inside = [entry for entry in fitting if period.first <= entry.period.first and entry.period.last <= period.last]
    for is_daily in (True, False):
        alike = sorted((entry for entry in inside if entry.period.is_day == is_daily), key=lambda e: e.period.first)
        if alike and _fill(alike, period):
            return replace(alike[0], rate=sum(entry.rate for entry in alike) / Decimal(len(alike)), period=period)
    return None


def _before_a_break(daily: Sequence[Entry], day: date) -> Entry | None:
    """A table that just stops is out of date, so past its end only a weekend is bridged."""
    last = max((entry for entry in daily if entry.period.first < day), key=lambda e: e.period.first, default=None)
    if last is None or day - last.period.first > _LONGEST_BREAK:
        return None
    goes_on = any(entry.period.first > day for entry in daily)
    return last if goes_on or (day.weekday() > 4 and (day - last.period.first).days <= 2) else None


def _fill(entries: Sequence[Entry], period: Period) -> bool:
    stretches = [
        Period(period.first, period.first),
        *(entry.period for entry in entries),
        Period(period.last, period.last),
    ]
    overlap = any(later.period.first <= earlier.period.last for earlier, later in pairwise(entries))
    return not overlap and all(later.first - earlier.last <= _LONGEST_BREAK for earlier, later in pairwise(stretches))
