"""Turns what someone typed into a request, with no chat model. What it leaves out, it names."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, cast

from graphs.currency.arithmetic import worked_out
from graphs.currency.legs import Money, legs_of, money_in
from graphs.currency.market import at_the_market
from graphs.currency.reading import Reading, read
from graphs.currency.request import (
    LONGEST_REQUEST,
    ConversionRequest,
    Leg,
    OwnRate,
    Refusal,
    Request,
    Typed,
)
from graphs.currency.scan import scan
from graphs.currency.senses import check_words, in_their_senses, is_terse
from graphs.currency.timing import times_in
from graphs.currency.tokens import FILES, MEASURES, OWN, STEPS, Token, role_at, token_at
from graphs.currency.what_ifs import exposure_request
from knowledge.language.dates import Period
from knowledge.language.period_words import Calendar
from knowledge.language.periods import When
from knowledge.language.text import fold
from knowledge.rates.own import Kind

_PROVIDERS = {"ECB": "ecb european 欧州", "BOJ": "boj japan 日銀 日本", "BDI": "bdi italia", "BOE": "boe england"}
_SURE = 0.7
_MAY_BE_AN_ASIDE = 0.15
_OF_ONE_THING_TOO_MANY = ("several_amounts", "future_date", "unclear_pairs", "bad_range", "rate_needs_pair", "bad_date")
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
    """Raises Refusal. If the words do not fit together, those that may well be an aside are left out, and named."""
    try:
        return _understood(typed, conventions, 0.5)
    except Refusal as refusal:
        if refusal.refused.reason in _OF_ONE_THING_TOO_MANY:
            with suppress(Refusal):
                return _understood(typed, conventions, _MAY_BE_AN_ASIDE)
        raise


def _understood(typed: Typed, conventions: Conventions, aside_from: float) -> Request:
    reading = read(typed.text, conventions.calendar, conventions.home, aside_from=aside_from)
    if typed.earlier:
        earlier = read(typed.earlier, conventions.calendar, conventions.home)
        reading.tokens = _following_up(reading.tokens, earlier.tokens)
    if any(token.role == "alert" for token in reading.tokens):
        raise Refusal("alert_by_command")
    if _looks_ahead(reading) and not typed.earlier:
        raise Refusal("no_forecast")
    _check_provider(reading.tokens, conventions.provider)
    if _is_about_exposure(reading, conventions.home):
        check_words(reading.tokens, {"percent", "divided", "charge"})
        if balance := next((token for token in reading.tokens if token.role == "balance"), None):
            raise Refusal("only_spend", written=balance.written)
        exposure = exposure_request(reading.tokens, conventions.home, conventions.usual)
        return exposure.model_copy(update={"aside": reading.aside})
    worked = worked_out(reading.tokens)
    reading.unused += worked.unused
    tokens, idle = in_their_senses(worked.tokens, conventions.calendar)
    reading.unused += idle
    roles = {token.role for token in tokens}
    has_charge = any(token.role == "charge" for token in worked.tokens)
    is_beyond = reading.subjects["beyond"] > (_MAY_BE_AN_ASIDE if has_charge else _SURE)
    has_own_figures = worked.working or (roles & {"at", "with"} and sum(token.role == "number" for token in tokens) > 1)
    check_words(tokens, is_beyond=is_beyond and not has_own_figures and not is_terse(tokens))
    whens = times_in(tokens, conventions.calendar) + _given_times(typed.date, conventions.calendar)
    if not whens and "then" in roles:
        raise Refusal("which_time", written=next(token.written for token in tokens if token.role == "then"))
    money = money_in(tokens, conventions.home)
    if typed.amount is not None:
        money.loose.append(fold(typed.amount).strip())
    own = _own_rate(tokens, money)
    if "that_rate" in roles and not own and not whens:
        raise Refusal("which_rate")
    if len(money.amounts) > 1 and all(each.amount == 1 for each in money.amounts):
        money.named = [replace(each, amount=None, follows_and="versus" not in roles) for each in money.named]
    limit = (
        None
        if roles & {"plus", "minus", "dash", "which"} or (is_terse(tokens) and "versus" not in roles)
        else money.take_limit(conventions.home)
    )
    legs = _legs(money, tokens, fold(typed.text), conventions, has_own_rate=bool(own))
    if own and own.value and len({frozenset(leg.pair) for leg in legs if leg.base != leg.quote}) > 1:
        raise Refusal("rate_needs_pair", rate=f"{own.value:,f}")
    is_unjoined = not roles & {"filler", "plus", "minus", "dash", "and", "in", "to", "comma", "which"}
    if len(money.amounts) > 1 and (len(whens) > 1 or (is_unjoined and len(money.named) == len(money.amounts))):
        raise Refusal("several_amounts", written=" / ".join(f"{each.amount:,f}" for each in money.amounts))
    shared: dict[str, Any] = {
        "legs": legs,
        "adds_up": len(money.amounts) > 1
        and len({leg.quote for leg in legs}) < len(legs)
        and not roles & {"which", "versus"},
        "own": own,
        "limit": limit,
        "working": worked.working,
        "taken_as": next((when.taken_as for when in whens if when.taken_as), None),
        "year_end_month": conventions.calendar.year_end_month,
        "aside": reading.aside,
    }
    today = conventions.calendar.today
    if money.codes[:1] == [conventions.home] and legs[0].base != conventions.home:
        # The yen's low is the high of USD/JPY, so both are given.
        tokens = [replace(token, role="extremes") if token.role in ("high", "low") else token for token in tokens]
    roles -= {"versus"} if limit else set()
    is_set_against = bool(roles & ({"versus", "change", "market"} | STEPS)) or len(whens) > 1
    is_today = "now" in roles or any(when.meant == Period(today, today) for when in whens)
    is_set_against = is_set_against or is_today or (not whens and legs[0].amount is None)
    is_set_against = is_set_against or bool(own and own.value and roles & {"up", "down", "if"})
    is_set_against = is_set_against or "average" in roles or bool(own and own.value and roles & MEASURES)
    if own and not is_set_against and (legs[0].amount is not None or not (own.value or roles & FILES)):
        closes = "closing" in roles and whens
        period = Period(whens[0].period.last, whens[0].period.last) if closes else whens[0].meant if whens else None
        return ConversionRequest(**shared, period=period)
    return at_the_market(shared, tokens, whens, conventions.calendar, wants_sheet=typed.monthly)


def _is_about_exposure(reading: Reading, home: str) -> bool:
    """Not if it has an amount of its own to convert."""
    tokens = reading.tokens
    roles = {token.role for token in tokens}
    for at, token in enumerate(tokens):
        if token.role == "number" and token.written != "1" and role_at(tokens, at + 1) != "percent":
            before, after = token_at(tokens, at - 1), token_at(tokens, at + 1)
            code = before.code if before.code and not before.written[-1].isalpha() else after.code
            is_priced = code not in ("", home) and role_at(tokens, at + 2) != "number"
            if is_priced or not re.fullmatch(r"-?\d{1,3}(?:\.\d+)?", token.written):
                return False
    # "What does the weak yen do to our costs?" is about the rate too, which anyone may see.
    if roles & {"up", "down"} and not roles & {"number", "exposure"}:
        return False
    is_supposed = "number" in roles and bool(roles & {"if", "up", "down", "percent"}) and not roles & {"time", *OWN}
    is_supposed = is_supposed or [token.role for token in tokens[:3]] == ["code", "plus", "number"]  # usd +5 yen
    is_hinted = is_supposed or "exposure" in roles
    return reading.subject == "exposure" or (is_hinted and (is_terse(tokens) or reading.subjects["exposure"] > 0.1))


def _looks_ahead(reading: Reading) -> bool:
    """With "will", 15 December is the one to come."""
    words = " ".join(token.written for token in reading.tokens)
    has_will = bool(re.search(r"\bwill (?!you|it be possible)|what'll", words))
    is_dated = any(token.said and token.said.month and not token.said.year for token in reading.tokens)
    return (has_will and is_dated) or (reading.subjects["forecast"] > _SURE and not is_terse(reading.tokens))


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
    wants_one = wants_one or (len(money.codes) == 1 and home not in money.codes and "filler" in roles)
    legs = legs_of(money, conventions.usual, home, wants_one=wants_one)
    if is_home_in_words and roles & {"versus", "up", "down"} and all(leg.base == home for leg in legs):
        return [Leg(leg.quote, leg.base) for leg in legs]  # "The yen against the dollar" is quoted as USD/JPY.
    is_headed = bool(re.search(r"(?:rates|sheet) (?:for )?[a-z]{3},? [a-z]{3}\b", text))
    has_commas = is_for_the_books and bool(re.search(r"\b[a-z]{3}, ?[a-z]{3}\b", text))
    is_headed = money.is_a_plain_list(2) and (is_headed or has_commas or (has_own_rate and not money.rate))
    is_a_list = is_headed or (money.is_a_plain_list(3) and (is_for_the_books or roles & {"rate", "filler", "time"}))
    if is_a_list and home not in money.codes:
        return [Leg(code, home) for code in money.codes]
    is_the_usual = money.codes == [code for code in conventions.usual if code != home]
    is_for_a_sheet = bool(roles & {"sheet", "xlsx"}) or not text.isascii()
    may_be_a_list = is_for_a_sheet or (is_the_usual and bool(roles & (FILES | STEPS | MEASURES | {"time", "rate"})))
    if home not in money.codes and money.is_a_plain_list(2 if may_be_a_list else 3):
        return list(dict.fromkeys([*legs, *(Leg(code, home) for code in money.codes)]))  # Either may be meant.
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
