"""Puts what was said of a time on the calendar, with the company's financial year."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Literal

from dateutil.relativedelta import relativedelta

from knowledge.language.dates import Period, month_of
from knowledge.language.errors import NotUnderstood
from knowledge.language.period_words import MONTHS_IN, Basis, Calendar, Said, Unit, months_from

_DAYS_IN: dict[Unit, int] = {"day": 1, "week": 7, "month": 31, "quarter": 92, "half": 184, "year": 366}


@dataclass(frozen=True)
class When:
    period: Period
    unit: Unit
    edge: Literal["start", "end"] | None = None
    step: Unit | None = None
    """The month of "month-ends in 2026"."""
    taken_as: Basis | None = None
    """Set where the financial year decides the dates, or could have."""

    @property
    def meant(self) -> Period:
        """The edge alone, if one was named."""
        if not self.edge or self.step:
            return self.period
        day = self.period.last if self.edge == "end" else self.period.first
        return Period(day, day)


def place(said: Said, calendar: Calendar) -> When:
    """What names no year is the latest that has begun. Raises NotUnderstood."""
    try:
        when = _placed(said, calendar)
        if said.days_later:
            if not when.meant.is_day:
                raise ValueError(said.written)
            day = when.meant.first + timedelta(said.days_later)
            when = When(Period(day, day), "day")
        return months_before(when, 12) if said.is_year_earlier else when
    except (ValueError, OverflowError) as error:
        raise NotUnderstood("bad_date", written=said.written) from error


def place_range(start: Said, end: Said, calendar: Calendar) -> When:
    """Either end lends the other what it leaves out: "April to June 2026", 2026年4月1日〜15日."""
    if end.day and not end.month and not end.within:
        end = replace(end, month=start.month, within=start.within if start.day else None)
    if start.part and end.part:
        basis = start.basis or end.basis
        start, end = replace(start, basis=basis), replace(end, basis=basis)
        if not _has_year(start):
            start = replace(start, year=end.year, within=end.within)
        elif not _has_year(end):
            end = replace(end, year=start.year, within=start.within)
    if _has_year(start) and not _has_year(end) and end.is_placed:
        first = place(start, calendar)
        last = place(end, replace(calendar, today=first.meant.first + relativedelta(years=1, day=1, days=-1)))
        if last.meant.last < first.meant.first or end.month == first.meant.first.month:
            last = place(replace(end, year=first.meant.first.year), calendar)
    else:
        last = place(end, calendar)
        is_loose = start.is_placed and not _has_year(start)
        first = place(start, replace(calendar, today=min(last.meant.last, calendar.today)) if is_loose else calendar)
    if last.meant.last < first.meant.first:
        raise NotUnderstood("bad_range", written=f"{start.written} – {end.written}")
    return When(Period(first.meant.first, last.meant.last), "range", taken_as=first.taken_as or last.taken_as)


def narrowed(when: When, edge: Said) -> When:
    """With an edge that stood apart from it: "the month-end rate for March", "month-end rates in 2026"."""
    length = (when.period.last - when.period.first).days + 1
    step = edge.edge_of if edge.edge_of and length > _DAYS_IN[edge.edge_of] else None
    return replace(when, edge=edge.edge, step=step)


def months_before(when: When, months: int) -> When:
    first, last = (day - relativedelta(months=months) for day in (when.period.first, when.period.last))
    if when.period.last == month_of(when.period.last).last and not when.period.is_day:
        last = month_of(last).last
    return replace(when, period=Period(first, last))


def steps_of(period: Period, step: Unit, calendar: Calendar, basis: Basis) -> Iterator[Period]:
    """The whole days, weeks, months, quarters or years that the period touches, up to the present one."""
    day = period.first
    while day <= min(period.last, calendar.today):
        yield (each := calendar.around(day, step, basis))
        day = each.last + timedelta(days=1)


def _has_year(said: Said) -> bool:
    return bool(said.year or said.within or said.to_date)


def _placed(said: Said, calendar: Calendar) -> When:
    if not said.is_placed:
        return _latest(said, calendar)
    if said.to_date:
        return _so_far(said, calendar)
    when = _part(said, calendar) if said.part else _whole(said, calendar)
    if said.month:
        when = _month(said, when, calendar.today)
    if said.day:
        when = _day(said, when, calendar.today)
    if said.weekday is not None:
        when = _weekday(said.weekday, when, calendar.today)
    assert when
    if days := said.days_of_it:
        first, last = when.period.first, when.period.last
        first, last = (first, first + timedelta(days - 1)) if days > 0 else (last + timedelta(days + 1), last)
        when = replace(when, period=Period(first, last), unit="range")
    if said.is_its_week:
        when = When(calendar.around(when.period.first, "week"), "week")
    if said.edge == "start" and re.search("business|working|trading|営業日", said.written):
        day = calendar.working_day(when.period.first, 1)
        return replace(when, period=Period(day, day), unit="day")
    return narrowed(when, said) if said.edge else when


def _stated(basis: Basis, unit: Unit, calendar: Calendar) -> Basis | None:
    return basis if calendar.differs(unit) else None


def _latest(said: Said, calendar: Calendar) -> When:
    """An end with no period is the last that has come. A start is that of the present period."""
    if not said.edge_of and not said.is_year_earlier:
        raise ValueError(said.written)
    unit = said.edge_of or "day"
    basis = said.basis or ("calendar" if unit == "year" and " of " in said.written else "fiscal")
    period = calendar.around(calendar.today, unit, basis)
    if said.edge == "end" and (period.last > calendar.today or said.written.startswith(("last ", "pr"))):
        period = calendar.around(calendar.today, unit, basis, -1)
    return When(period, unit, said.edge, taken_as=_stated(basis, unit, calendar))


def _so_far(said: Said, calendar: Calendar) -> When:
    assert said.to_date
    basis = said.basis or ("calendar" if said.year else "fiscal")
    whole = _whole(said, calendar)
    period = whole.period if whole else calendar.around(calendar.today, said.to_date, basis)
    if not period.first <= calendar.today <= period.last:
        raise ValueError(said.written)
    return When(Period(period.first, calendar.today), "range", taken_as=_stated(basis, said.to_date, calendar))


def _whole(said: Said, calendar: Calendar) -> When | None:
    if said.within:
        is_fiscal = said.basis == "fiscal" or (said.leaning and not said.basis)
        return When(*said.within, taken_as="fiscal" if is_fiscal else None)
    if not said.year:
        return None
    if said.basis != "fiscal":
        is_open = not said.basis and not said.month and said.edge_of in (None, "year")
        taken = _stated("calendar", "year", calendar) if is_open else None
        return When(months_from(date(said.year, 1, 1), 12), "year", taken_as=taken)
    is_by_end = said.edge == "end" and said.edge_of == "year"
    period = calendar.around(date(said.year, 1, 1), "year") if is_by_end else calendar.year_named(said.year)
    return When(period, "year", taken_as="fiscal")


def _part(said: Said, calendar: Calendar) -> When:
    assert said.part
    (unit, number), today = said.part, calendar.today

    def part_of(year: Period) -> Period:
        return months_from(year.first + relativedelta(months=(number - 1) * MONTHS_IN[unit]), MONTHS_IN[unit])

    def latest(basis: Basis) -> Period:
        this, before = (part_of(calendar.around(today, "year", basis, away)) for away in (0, -1))
        return this if (this.last if said.edge == "end" else this.first) <= today else before

    if said.within:
        return When(part_of(said.within[0]), unit, taken_as="fiscal")
    basis = said.basis or said.leaning
    if said.year:
        year = calendar.year_named(said.year) if basis == "fiscal" else months_from(date(said.year, 1, 1), 12)
        return When(part_of(year), unit, taken_as=_stated(basis or "calendar", "year", calendar))
    if not basis and calendar.differs("year"):
        one, other = (f"{period.first} – {period.last}" for period in (latest("fiscal"), latest("calendar")))
        name = f"{unit[0].upper()}{number}"
        raise NotUnderstood("fiscal_or_calendar", written=name, fiscal=one, calendar=other)
    return When(latest(basis or "fiscal"), unit, taken_as=_stated(basis or "fiscal", "year", calendar))


def _month(said: Said, year: When | None, today: date) -> When:
    assert said.month
    if year:
        number = year.period.first.year + (said.month < year.period.first.month)
    else:
        is_ahead = (said.month, said.day or 1) > (today.month, today.day)
        number = today.year - (is_ahead or (said.month == today.month and said.written.startswith("last ")))
    return When(month_of(date(number, said.month, 1)), "month", taken_as=year.taken_as if year else None)


def _day(said: Said, month: When | None, today: date) -> When:
    assert said.day
    within = month.period.first if month else today - relativedelta(months=int(said.day > today.day))
    first, last = within.replace(day=said.day), within.replace(day=said.day)
    if said.last_day:
        last = month_of(first).last if "下旬" in said.written else within.replace(day=said.last_day)
    if last < first:
        raise ValueError(said.written)
    return When(Period(first, last), "range" if said.last_day else "day", taken_as=month.taken_as if month else None)


def _weekday(number: int, within: When | None, today: date) -> When:
    """Beside a date, it must be that date's."""
    period = within.period if within else Period(today - timedelta(days=6), today)
    day = period.first + timedelta(days=(number - period.first.weekday()) % 7)
    if day > period.last or day + timedelta(days=7) <= period.last:
        raise ValueError(number)
    return When(Period(day, day), "day")
