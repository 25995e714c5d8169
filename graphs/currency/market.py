"""Which of the market's figures a request wants: a day's rates, or a sheet of periods."""

import re
from dataclasses import replace
from datetime import date, timedelta
from typing import Any, cast

from dateutil.relativedelta import relativedelta

from graphs.currency.request import (
    MOST_MONTHS,
    MOST_ROWS,
    Measure,
    RateRequest,
    Refusal,
    SheetRequest,
)
from graphs.currency.tokens import FILES, MEASURES, STEPS, Token, role_at
from knowledge.language.dates import Period, month_of
from knowledge.language.period_words import MONTHS_IN, Basis, Calendar, Unit
from knowledge.language.periods import When, months_before, steps_of
from knowledge.rates.history import FIRST_DAY

_MEASURES: tuple[Measure, ...] = ("opening", "closing", "average", "high", "low", "change")
_MONTHS_BACK = {"year_on_year": 12, "month_on_month": 1}


def at_the_market(
    shared: dict[str, Any], tokens: list[Token], whens: list[When], calendar: Calendar, *, wants_sheet: bool
) -> RateRequest | SheetRequest:
    roles, today = {token.role for token in tokens}, calendar.today
    is_moving = bool(roles & {"change", "percent"} or (roles & {"up", "down"} and "extremes" not in roles))
    is_moving = (is_moving or ("since" in roles and not roles & (MEASURES | STEPS | FILES))) and not shared["own"]
    asked = roles & {"opening", "closing", "average", "high", "low"} | (
        {"high", "low"} if "extremes" in roles else set()
    )
    steps = [cast(Unit, token.role.removeprefix("by_")) for token in tokens if token.role in STEPS]
    if len(set(steps) - {"year"}) > 1:
        raise Refusal("unsupported", written=" + ".join(token.written for token in tokens if token.role in STEPS))
    step = min(steps, key=lambda unit: unit == "year", default=None) or next((w.step for w in whens if w.step), None)
    wants_sheet = wants_sheet or bool(roles & {"csv", "xlsx", "sheet"})
    is_edge_alone = len(whens) == 1 and whens[0].edge and not any(each.said and each.said.is_placed for each in tokens)
    if is_edge_alone and (step or wants_sheet or "trend" in roles):
        # "Monthly, month-end" names what to show and no month.
        asked, step, whens = asked | {"closing"}, step or whens[0].unit, []
    if back := next((months for role, months in _MONTHS_BACK.items() if role in roles), None):
        whens = whens or [When(Period(today, today), "day")]
        whens = [*whens, *(months_before(when, back) for when in whens)]
        roles.add("versus")
    if "week_on_week" in roles:
        if whens:
            raise Refusal("which_time", written="week on week")
        whens = [When(Period(day, day), "day") for day in (today - timedelta(weeks=1), today)]
        roles.add("versus")
    # "The gain on $500 booked on 1 July" is up to today.
    is_revalued = (
        is_moving and shared["legs"][0].amount and all(when.meant.is_day and when.meant.last < today for when in whens)
    )
    is_set_against_today = (
        len(whens) == 1 and not shared["own"] and (is_revalued or _compares_with_today(tokens, whens[0], today))
    )
    if is_set_against_today:
        whens = [*whens, When(Period(today, today), "day")]
    lists_ends = any(when.edge == "end" and when.step for when in whens)
    is_closing = "closing" in asked or any(when.edge == "end" for when in whens)
    if any(when.edge and (when.step or step or asked - {"closing"}) for when in whens):
        asked |= {"closing" if when.edge == "end" else "opening" for when in whens if when.edge}
        whens = [replace(when, edge=None) for when in whens]
    periods = list(dict.fromkeys(when.meant for when in whens))
    is_recent = any(token.said and re.match(r"(?:last|直近|過去) ?\d", token.written) for token in tokens)
    if is_recent and len(periods) == 1 and not wants_sheet and (is_moving or roles & {"trend", "chart"}):
        periods = [Period(periods[0].first, today)]  # A trend is wanted up to now.
    if asked == {"closing"} and not step and not wants_sheet:
        periods = [Period(period.last, period.last) for period in periods]
    for period in periods:
        _check_published(period, today)

    is_one_day = len(periods) == 1 and periods[0].is_day
    if is_one_day and asked & {"high", "low", "average"}:
        raise Refusal("unsupported", written=next(token.written for token in tokens if token.role in MEASURES))
    has_file = wants_sheet and (bool(roles & {"csv", "xlsx"}) or "sheet" not in roles)
    if not step and ((is_one_day and not has_file) or (not periods and not asked - {"closing"} and not wants_sheet)):
        on = periods[0].first if periods and periods[0].first != today else None
        return RateRequest(
            **shared,
            on=on,
            is_closing=is_closing and bool(on),
            with_history=is_moving or bool(roles & {"trend", "chart"}),
        )

    basis: Basis = "calendar" if periods and periods[0].first.month == 1 and step == "year" else "fiscal"
    if not periods:
        step = step or "month"
        periods = [_by_default(step, calendar)]
    elif not step and len(periods) == 1:
        is_in_months = periods[0].first.day == 1 and periods[0].last in (month_of(periods[0].last).last, today)
        is_long = (periods[0].last - periods[0].first).days > 62
        if roles & {"trend", "chart"} or (wants_sheet and not is_in_months and "sheet" in roles and not is_one_day):
            step = "month" if is_long else "day"
        elif (has_file and "csv" not in roles and "xlsx" not in roles) or (
            is_in_months and (wants_sheet or not (asked or is_moving or shared["legs"][0].amount))
        ):
            step = "month"
    first, last = max(min(each.first for each in periods), FIRST_DAY), min(max(each.last for each in periods), today)
    if first.replace(day=1) + relativedelta(months=MOST_MONTHS) <= last and (step != "year" and len(periods) == 1):
        raise Refusal("too_many_months", most=MOST_MONTHS)
    if step:
        if step in MONTHS_IN and calendar.differs(step) and not shared["taken_as"]:
            shared["taken_as"] = basis
        basis = "calendar" if shared["taken_as"] == "calendar" else basis
        cut = (steps_of(Period(max(each.first, first), each.last), step, calendar, basis) for each in periods)
        periods = list(dict.fromkeys(period for each in cut for period in each))
        if step == "week":  # So that October's weeks make up October.
            end = max(when.meant.last for when in whens) if whens else last
            periods = [Period(max(period.first, first), min(period.last, end)) for period in periods]
        is_counted_back = any(re.search(r"(?:last|past|過去|直近) ?\w+ ?(?:years|年)", each.written) for each in tokens)
        if (lists_ends and step != "month") or (step == "year" and is_counted_back):
            periods = [period for period in periods if period.last <= last] or periods
    if len(periods) * len(shared["legs"]) > MOST_ROWS:
        raise Refusal("too_many_rows", most=MOST_ROWS)
    compares = not step and len(periods) > 1 and bool(is_moving or "versus" in roles or is_set_against_today)
    if is_moving and not compares:
        asked |= {"change", "closing"} if step else {"opening", "change", "closing"}
    if all(period.is_day for period in periods):
        asked = asked & {"change"} | {"closing"}
    elif not asked or (
        step == "month" and asked <= {"closing", "average"} and not shared["legs"][0].amount and not shared["own"]
    ):
        asked = {"closing", "average"}
    return SheetRequest(
        **shared,
        periods=tuple(sorted(periods, key=lambda period: period.first)),
        step=step,
        measures=tuple(measure for measure in _MEASURES if measure in asked),
        compares=compares,
        until=today if step and periods[-1].last > today else None,
        with_chart=bool(roles & {"chart", "trend"}),
        file="xlsx"
        if "xlsx" in roles
        else "csv"
        if roles & FILES or wants_sheet or (step and len(periods) > 1) or (steps and not shared["legs"][0].amount)
        else None,
    )


def _compares_with_today(tokens: list[Token], when: When, today: date) -> bool:
    """ "Compared with last March" names one of its two times."""
    kept = [token for token in tokens if token.role not in ("filler", "rate", "at")]
    for at, token in enumerate(kept):
        is_led = role_at(kept, at - 1) == "versus" and kept[at - 1].written.isascii()
        following = kept[at + 1 : at + 3]
        if token.said and (is_led or any(each.role == "versus" and not each.written.isascii() for each in following)):
            return when.meant != Period(today, today)
    return False


def _by_default(step: Unit, calendar: Calendar) -> Period:
    """The last ones that are over."""
    count = {"day": 30, "week": 13, "month": 12, "quarter": 4, "half": 4, "year": 5}[step]
    last = calendar.around(calendar.today, step).first - timedelta(days=1)
    return Period(calendar.around(calendar.today, step, away=-count).first, last)


def _check_published(period: Period, today: date) -> None:
    if period.first > today:
        raise Refusal("future_date", date=period.first)
    if period.last < FIRST_DAY:
        raise Refusal("before_series", date=period.last, first=FIRST_DAY)
