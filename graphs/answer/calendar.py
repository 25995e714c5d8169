"""Arithmetic on dates, for a model that names the operands and the operation."""

import re
from collections.abc import Callable, Container, Sequence
from datetime import date, timedelta
from fractions import Fraction

from dateutil.relativedelta import relativedelta

from graphs.answer.sums import Amount, CannotCalculate
from knowledge.language.times import find_weekdays
from knowledge.language.units import DAY
from knowledge.language.values import values_in

_DAY = timedelta(days=1)
_FURTHEST = 4000
_LONGEST_BREAK = 10
_LAST_DAY = re.compile(r"\blast\b|\bfinal\b|\bend of\b|month[- ]end|末|最終")
_WORKING = re.compile(r"business|working|weekday|営業日|平日")


def read_date(written: str, today: date) -> date | None:
    """With no year, the one nearest to today."""
    values = values_in(written)
    if len(values.dates) != 1 or len(values.dates[0].readings) != 1:
        return None
    ((year, month, day),) = values.dates[0].readings
    years = [year] if year else range(today.year - 1, today.year + 2)
    days = [found for each in years if month and day and (found := _valid(each, month, day))]
    return min(days, key=lambda each: abs(each - today), default=None)


def shifted_by(start: date, length: Amount, direction: int, holidays: Container[date] = ()) -> date:
    sizes = {name: size * length.figure for name, size in length.units}
    name = next((name for name in ("business days", "months", "seconds") if name in sizes), None)
    count = sizes[name] / (DAY if name == "seconds" else 1) if name else Fraction(1, 2)
    if count.denominator != 1 or not 0 <= count <= _FURTHEST:
        raise CannotCalculate(f"{length} is no whole number of days or months.")
    if name == "months":
        return start + relativedelta(months=direction * int(count))
    if name == "seconds":
        return start + direction * int(count) * _DAY
    for _ in range(int(count)):
        start = on_a_working_day(start + direction * _DAY, direction, holidays)
    return start


def on_a_working_day(day: date, direction: int, holidays: Container[date]) -> date:
    while day.weekday() > 4 or day in holidays:
        day += direction * _DAY
    return day


def next_of(schedule: Sequence[str], today: date, direction: int = 0, holidays: Container[date] = ()) -> date:
    """The first day from today on that one of the rules names. `direction` moves one that falls on a day off."""
    rules = [_rule(written, holidays) for written in schedule]
    days = (today + ahead * _DAY for ahead in range(-_LONGEST_BREAK, 4 * 366))
    due = (
        on_a_working_day(day, direction, holidays) if direction else day
        for day in days
        if any(rule(day) for rule in rules)
    )
    if found := next((day for day in due if day >= today), None):
        return found
    raise CannotCalculate("No day fits that schedule.")


def next_in_cycle(known: date, length: Amount, today: date) -> date:
    """For "every two weeks", given one day on which it fell."""
    days = (shifted_by(known, length, 1) - known).days
    if not days or any(name != "seconds" for name, _ in length.units):
        raise CannotCalculate("A cycle must be a number of days or weeks.")
    return max(known, today + (known - today).days % days * _DAY)


def counts_working_days(written: str) -> bool:
    return bool(_WORKING.search(written.lower()))


def _rule(written: str, holidays: Container[date]) -> Callable[[date], bool]:
    """Reads "the 25th", "1 April", "Friday", "the second Tuesday", 月末 or 第3営業日."""
    values = values_in(written)
    weekdays = set(range(5)) if counts_working_days(written) else set(find_weekdays(values.folded))
    closed = holidays if counts_working_days(written) else ()
    counts = [each.figure for each in values.quantities]
    if values.dates and not counts:
        parts = {each for day in values.dates if len(day.readings) == 1 for each in day.readings if each[2]}
        return lambda day: (None, day.month, day.day) in parts or (day.year, day.month, day.day) in parts
    if re.search(r"other|bi-?weekly|隔週|週間|weeks|quarter|year|四半期|年", values.folded):
        raise CannotCalculate(f"“{written}” needs one known date and the length of its cycle.")
    is_last = bool(_LAST_DAY.search(values.folded))
    if not (counts or weekdays or is_last):
        raise CannotCalculate(f"“{written}” names no day.")

    def fits(day: date) -> bool:
        month = [each for number in range(1, 32) if (each := _valid(day.year, day.month, number))]
        alike = [each for each in month if (not weekdays or each.weekday() in weekdays) and each not in closed]
        if day not in alike:
            return False
        is_short_month = not weekdays and day == month[-1] and any(count and day.day < count <= 31 for count in counts)
        return (
            alike.index(day) + 1 in counts
            or (is_last and day == alike[-1])
            or is_short_month
            or not (counts or is_last)
        )

    return fits


def _valid(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None
