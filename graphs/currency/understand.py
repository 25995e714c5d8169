"""Turns what someone typed into a request, with no model. A word that is not understood is never skipped."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from typing import Any, cast

from dateutil.relativedelta import relativedelta

from graphs.currency.bystanders import STRANGE
from graphs.currency.clauses import FILES, MEASURES, OWN, STEPS, Reading, request_in
from graphs.currency.legs import Money, legs_of, money_in
from graphs.currency.request import (
    LONGEST_REQUEST,
    MOST_MONTHS,
    MOST_ROWS,
    ConversionRequest,
    ExposureRequest,
    Leg,
    Measure,
    OwnRate,
    RateRequest,
    Refusal,
    Request,
    SheetRequest,
    Typed,
)
from graphs.currency.scan import Token, amount_of, role_at, scan
from graphs.currency.timing import times_in
from knowledge.language.currencies import resembling
from knowledge.language.dates import Period, month_of
from knowledge.language.period_words import MONTHS_IN, Basis, Calendar, Unit
from knowledge.language.periods import When, months_before, steps_of
from knowledge.language.text import fold
from knowledge.rates.history import FIRST_DAY
from knowledge.rates.own import Kind

_MEASURES: tuple[Measure, ...] = ("opening", "closing", "average", "high", "low", "change")
_PROVIDERS = {"ECB": "ecb european 欧州", "BOJ": "boj japan 日銀 日本", "BDI": "bdi italia", "BOE": "boe england"}
_MONTHS_BACK = {"year_on_year": 12, "month_on_month": 1}
_BALANCES = re.compile("receivable|revenue|sales|deposit|売掛|売上|債権|預金")
_TIMING = MEASURES | STEPS | {"time", "since", "from", "until", "between", "now"}


@dataclass(frozen=True)
class Conventions:
    """What a request may leave unsaid."""

    usual: Sequence[str]
    """The team's currencies, the base first."""
    home: str
    calendar: Calendar
    provider: str = "ECB"


def understand(typed: Typed, conventions: Conventions) -> Request:
    """Raises Refusal."""
    reading = read(typed.text, conventions.calendar)
    if typed.earlier:
        reading.tokens = _following_up(reading.tokens, read(typed.earlier, conventions.calendar).tokens)
    tokens = reading.tokens
    roles = {token.role for token in tokens}
    if "alert" in roles:
        raise Refusal("alert_by_command")
    is_exposure = "exposure" in roles or ("spend" in roles and bool(roles & {"if", "up", "down"}))
    is_supposed = "if" in roles or bool(roles & {"up", "down"} and re.search("たら|場合|ると", typed.text))
    # "The gain or loss on $10,000 booked in March" is a comparison, and not about the watch list.
    if "exposure" in roles and "time" in roles and "number" in roles and not is_supposed:
        tokens = [replace(token, role="change") if token.role == "exposure" else token for token in tokens]
        is_exposure, roles = False, roles - {"exposure"} | {"change"}
    is_exposure = is_exposure or (is_supposed and _moves_a_rate(tokens))
    check_words(
        tokens, {"spend", "percent", "item"} if is_exposure else {"item", "spend"} if roles & {"number", "rate"} else ()
    )
    _check_provider(tokens, conventions.provider)
    if is_exposure and (balance := _BALANCES.search(fold(typed.text))):
        raise Refusal("only_spend", written=balance[0])
    if is_exposure:
        return _exposure(reading, conventions)
    whens = times_in(tokens, conventions.calendar) + _given_times(typed.date, conventions.calendar)
    if not whens and "then" in roles:
        raise Refusal("which_time", written=next(token.written for token in tokens if token.role == "then"))
    money = money_in(tokens, conventions.home)
    if typed.amount is not None:
        money.loose.append(fold(typed.amount).strip())
    own = _own_rate(tokens, money)
    if "that_rate" in roles and not own and not whens:
        raise Refusal("which_rate")
    legs = _legs(money, tokens, fold(typed.text), conventions, has_own_rate=bool(own))
    if own and own.value and len({frozenset(leg.pair) for leg in legs if leg.base != leg.quote}) > 1:
        raise Refusal("rate_needs_pair", rate=f"{own.value:,f}")
    if len(money.amounts) > 1 and (
        len(whens) > 1
        or (not roles & {"plus", "minus", "dash", "and", "in", "to"} and len(money.named) == len(money.amounts))
    ):
        raise Refusal("several_amounts", written=" / ".join(f"{each.amount:,f}" for each in money.amounts))
    shared: dict[str, Any] = {
        "legs": legs,
        "adds_up": len(money.amounts) > 1
        and len({leg.quote for leg in legs}) < len(legs)
        and not roles & {"which", "versus"},
        "own": own,
        "taken_as": next((when.taken_as for when in whens if when.taken_as), None),
        "year_end_month": conventions.calendar.year_end_month,
        "aside": reading.aside,
        "could_be_in": conventions.home
        if money.is_a_plain_list(3) and all(conventions.home not in leg.pair for leg in legs)
        else None,
    }
    is_set_against = bool(roles & ({"versus", "change", "market"} | STEPS)) or len(whens) > 1
    is_set_against = is_set_against or ("now" in roles and legs[0].amount is not None)
    is_set_against = is_set_against or "average" in roles or bool(own and own.value and roles & MEASURES)
    if own and not is_set_against and (legs[0].amount is not None or not (own.value or roles & FILES)):
        closes = "closing" in roles and whens
        period = Period(whens[0].period.last, whens[0].period.last) if closes else whens[0].meant if whens else None
        return ConversionRequest(**shared, period=period)
    return _at_the_market(shared, tokens, whens, conventions.calendar, wants_sheet=typed.monthly)


def read(text: str, calendar: Calendar) -> Reading:
    if len(text) > LONGEST_REQUEST:
        raise Refusal("too_long", longest=LONGEST_REQUEST)
    return request_in(scan(text, calendar), calendar)


def check_words(tokens: Sequence[Token], allowed: Collection[str] = ()) -> None:
    """Raises Refusal for the first word that would otherwise be lost."""
    is_terse = sum(bool(token.code) for token in tokens) < 2 or not any(token.role == "asking" for token in tokens)
    for token in tokens:
        if token.role == "forecast":
            raise Refusal("no_forecast", written=token.written)
        if token.role == "unsupported":
            raise Refusal("unsupported", written=token.written)
    for token in tokens:
        if token.flaw:
            raise token.flaw
        if token.role in STRANGE | {"percent"} and token.role not in allowed:
            if token.role == "percent" and not any(each.role == "number" for each in tokens):
                continue
            written = token.written.upper() if len(token.written) == 3 else token.written
            if token.role == "unknown" and is_terse and (like := resembling(token.written)):
                raise Refusal("unknown_word_like", written=written, codes=", ".join(like))
            raise Refusal("unknown_word", written=written)


def _legs(money: Money, tokens: list[Token], text: str, conventions: Conventions, *, has_own_rate: bool) -> list[Leg]:
    """Bare codes have their base first. Those who ask in words mostly want each currency in that of their books."""
    roles, home = {token.role for token in tokens}, conventions.home
    has_amount = bool(money.amounts or money.loose)
    is_home_in_words = home in money.codes and home.lower() not in text and not has_amount
    is_for_the_books = bool(roles & {"sheet", "average", "closing"}) or (
        "rate" in roles and bool(roles & {"time", "csv", "xlsx"})
    )
    is_for_the_books = is_for_the_books or (bool(roles & (STEPS | {"time"})) and not text.isascii())
    wants_one = bool(money.codes) and (has_own_rate or bool(roles & {"up", "down", "change", "trend"}))
    wants_one = wants_one or (
        len(money.codes) == 1 and (is_home_in_words or (is_for_the_books and home not in money.codes))
    )
    legs = legs_of(money, conventions.usual, home, wants_one=wants_one)
    if is_home_in_words and roles & {"versus", "up", "down"} and all(leg.base == home for leg in legs):
        return [Leg(leg.quote, leg.base) for leg in legs]  # "The yen against the dollar" is quoted as USD/JPY.
    is_headed = money.is_a_plain_list(2) and bool(re.search(r"(?:rates|sheet) (?:for )?[a-z]{3},? [a-z]{3}\b", text))
    is_a_list = is_headed or (money.is_a_plain_list(3) and (is_for_the_books or roles & {"rate", "asking"}))
    if is_a_list and home not in money.codes:
        return [Leg(code, home) for code in money.codes]
    is_today = all(token.written in ("today", "今日", "本日") for token in tokens if token.said)
    if not money.codes and (
        has_own_rate
        or "sheet" in roles
        or {"rate", "csv"} <= roles
        or {"rate", "xlsx"} <= roles
        or (is_for_the_books and not is_today)
    ):
        return [Leg(code, home, legs[0].amount) for code in conventions.usual if code != home]
    return legs


def _check_provider(tokens: Sequence[Token], provider: str) -> None:
    for token in tokens:
        if token.role == "provider" and not any(name in token.written for name in _PROVIDERS.get(provider, "").split()):
            raise Refusal("other_provider", written=token.written.upper(), provider=provider)


def _following_up(tokens: list[Token], earlier: list[Token]) -> list[Token]:
    """Takes from the request before whatever this one leaves out."""
    roles = {token.role for token in tokens}
    pause = Token("comma", "")
    if not roles & {"time", "now"}:
        kept = _TIMING - (MEASURES if roles & MEASURES else set())
        is_range = [role_at(earlier, at + 1) == "time" for at in range(len(earlier))]
        tokens = [*tokens, pause, *(each for at, each in enumerate(earlier) if each.role in kept or is_range[at])]
    elif not roles & MEASURES:
        tokens = [*tokens, pause, *(token for token in earlier if token.role in MEASURES)]
    codes = [at for at, token in enumerate(tokens) if token.code]
    if not codes:
        return [*(token for token in earlier if token.role not in _TIMING), pause, *tokens]
    if len(codes) == 1 and "number" not in roles and role_at(tokens, codes[0] - 1) in ("in", "to"):
        figures = [at for at, token in enumerate(earlier) if token.role == "number"]
        amounts = [
            each
            for at, each in enumerate(earlier)
            if each.role in ("number", "code") and {at - 1, at, at + 1} & {*figures}
        ]
        return [*(amounts or [token for token in earlier if token.code][:1]), pause, *tokens]
    return tokens


def _own_rate(tokens: Sequence[Token], money: Money) -> OwnRate | None:
    kinds = list(dict.fromkeys(token.role for token in tokens if token.role in OWN))
    if len(kinds) > 1 and set(kinds) != {"booking", "ttm"}:
        raise Refusal("unsupported", written=" + ".join(token.written for token in tokens if token.role in OWN))
    if not kinds and not money.rate:
        return None
    kind = cast(Kind, kinds[0]) if kinds else None
    return OwnRate(kind=kind, value=money.rate.value, unit=money.rate.unit) if money.rate else OwnRate(kind=kind)


def _given_times(written: str | None, calendar: Calendar) -> list[When]:
    if written is None:
        return []
    tokens = scan(f"on {written[:LONGEST_REQUEST]}", calendar).tokens[1:]
    if flaw := next((token.flaw for token in tokens if token.flaw), None):
        raise flaw
    if not tokens or any(token.role not in ("time", "to", "until", "dash", "from", "since") for token in tokens):
        raise Refusal("bad_date", written=written)
    return times_in(tokens, calendar)


def _at_the_market(
    shared: dict[str, Any], tokens: list[Token], whens: list[When], calendar: Calendar, *, wants_sheet: bool
) -> RateRequest | SheetRequest:
    roles, today = {token.role for token in tokens}, calendar.today
    is_moving = bool(roles & {"change", "up", "down", "percent"}) and not shared["own"]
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
    if is_set_against_today := len(whens) == 1 and not shared["own"] and _compares_with_today(tokens, whens[0], today):
        whens = [*whens, When(Period(today, today), "day")]
    lists_ends = any(when.edge == "end" and when.step for when in whens)
    is_closing = "closing" in asked or any(when.edge == "end" for when in whens)
    if any(when.edge and (when.step or step or asked - {"closing"}) for when in whens):
        asked |= {"closing" if when.edge == "end" else "opening" for when in whens if when.edge}
        whens = [replace(when, edge=None) for when in whens]
    periods = list(dict.fromkeys(when.meant for when in whens))
    if asked == {"closing"} and not step and not wants_sheet:
        periods = [Period(period.last, period.last) for period in periods]
    for period in periods:
        _check_published(period, today)

    is_one_day = len(periods) == 1 and periods[0].is_day
    if is_one_day and asked & {"high", "low", "opening"}:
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
        if lists_ends and step != "month":
            periods = [period for period in periods if period.last <= last] or periods
    if len(periods) * len(shared["legs"]) > MOST_ROWS:
        raise Refusal("too_many_rows", most=MOST_ROWS)
    compares = not step and len(periods) > 1 and (is_moving or "versus" in roles or is_set_against_today)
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
        if roles & FILES or wants_sheet or (step and len(periods) > 1) or steps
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


def _moves_a_rate(tokens: list[Token]) -> bool:
    """True for "what if USD/JPY goes to 170?", and false for "what is $100 if the rate is 150?"."""
    figures = [token for token in tokens if token.role == "number"]
    figures = figures[1:] if len(figures) == 2 and figures[0].written == "1" else figures
    words = {token.written for token in tokens if token.role == "if"}
    is_polite = words <= {"if", "もし", "の場合", "だったら"} and not any(
        each.role in ("up", "down") for each in tokens
    )
    is_a_level = any(
        token.code
        and role_at(tokens, at + 1) == "number"
        and role_at(tokens, at + 2) == "code"
        and not token.written.isascii()
        for at, token in enumerate(tokens)
    )
    return len(figures) == 1 and (is_a_level or not is_polite)


def _exposure(reading: Reading, conventions: Conventions) -> ExposureRequest:
    tokens, home = reading.tokens, conventions.home
    for token in tokens:
        is_today = token.said and token.said.within and token.said.within[0].first == conventions.calendar.today
        if (token.role == "time" and not is_today) or token.role in MEASURES - {"change"} | STEPS - {"by_year"}:
            raise Refusal("unsupported", written=token.written)
    roles = {token.role for token in tokens}
    money = money_in(tokens, home, expects_rate=True)
    if money.amounts or money.loose:
        raise Refusal("bad_scenario")
    foreign = [code for code in money.codes if code != home]
    if not money.rate:
        if "if" in roles or roles & OWN:
            raise Refusal("bad_scenario")
        return ExposureRequest(legs=tuple(Leg(code, home) for code in foreign), aside=tuple(reading.aside))
    is_shift = "percent" not in roles and _is_a_shift(tokens)
    if not foreign and ("percent" not in roles or not money.codes):
        foreign = [next(code for code in conventions.usual if code != home)]
    if len(foreign) > 1 and "percent" not in roles:
        raise Refusal("bad_scenario")
    legs = tuple(Leg(code, home) for code in foreign)
    if "percent" not in roles and not is_shift:
        return ExposureRequest(legs=legs, own=OwnRate(value=money.rate.value), aside=tuple(reading.aside))
    way = _way_of_the_foreign_currency(tokens, home)
    if is_shift:
        return ExposureRequest(legs=legs, shift=way * money.rate.value, aside=tuple(reading.aside))
    if money.rate.value >= 100:
        raise Refusal("bad_scenario")
    # A yen that loses 10% is a dollar that gains 11.1%, but 10%の円安 is said of the rate.
    return ExposureRequest(legs=legs, percent=way * money.rate.value, aside=tuple(reading.aside))


def _is_a_shift(tokens: list[Token]) -> bool:
    """10円円安 and "rises by 10 yen", unlike "rises to 170" and 170円まで円安."""
    at = max(at for at, token in enumerate(tokens) if token.role == "number")
    after = [token.role for token in tokens[at + 1 : at + 5] if token.role != "filler"]
    is_moved = role_at(tokens, at - 1) in ("up", "down") or tokens[at - 1].written == "by"
    is_small = amount_of(tokens[at].written, decimals_expected=True) < 50
    is_moved = is_moved or (is_small and any(token.written in ("sensitivity", "感応度") for token in tokens))
    return is_moved or (is_small and bool({"up", "down", "change"} & set(after)) and "until" not in after)


def _way_of_the_foreign_currency(tokens: list[Token], home: str) -> Decimal:
    for at, token in enumerate(tokens):
        if token.role in ("up", "down"):
            codes = [place for place in range(at) if tokens[place].code] or [
                place for place in range(at, len(tokens)) if tokens[place].code
            ][:1]
            if not codes:
                break
            subject = codes[-1]
            if (
                not token.written.isascii()
                and token.written not in ("高", "安")
                and role_at(tokens, subject - 1) == "number"
            ):
                subject = codes[-2] if len(codes) > 1 else subject
            is_quote = role_at(tokens, subject - 1) == "slash" or (
                role_at(tokens, subject - 1) == "code" and role_at(tokens, subject - 2) != "number"
            )
            if is_quote:
                subject -= 2 if role_at(tokens, subject - 1) == "slash" else 1
            return Decimal(1 if (token.role == "up") == (tokens[subject].code != home) else -1)
    if any(token.role == "change" or token.written in ("sensitivity", "感応度") for token in tokens):
        return Decimal(1)
    raise Refusal("bad_scenario")
