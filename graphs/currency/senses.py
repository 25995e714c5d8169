"""What a known word means in one request, and the check that none is left over."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date
from itertools import pairwise

from graphs.currency.arithmetic import is_count
from graphs.currency.request import (
    Refusal,
)
from graphs.currency.scan import OTHER_PEOPLES_RATES, amount_of
from graphs.currency.tokens import FILES, MEASURES, OWN, STEPS, Token, next_to, role_at, token_at
from knowledge.language.currencies import resembling
from knowledge.language.dates import month_of
from knowledge.language.period_words import Calendar

_ONLY_FOR_OTHERS = {"exposure", "balance", "each", "discount", "left", "due"}


def in_their_senses(tokens: list[Token], calendar: Calendar) -> tuple[list[Token], list[Token]]:
    """With the words that only describe an amount as filler. Also those words, for the reply to name."""
    roles = {token.role for token in tokens}
    idle = [token for at, token in enumerate(tokens) if _says_what_for(tokens, at) or _is_a_sum_of_money(tokens, at)]
    if "number" in roles and not roles & (MEASURES | FILES) and not is_terse(tokens):
        if "time" not in roles:  # "The annual licence is $9,000" asks for no sheet.
            idle += [token for token in tokens if token.role in STEPS]
        elif not roles & (STEPS | OWN | {"versus", "rate"}):
            idle += [token for token in tokens if _is_no_date_to_convert_at(token, calendar.today)]
    if roles & {"at", "with"} and sum(token.role == "number" for token in tokens) > 1:
        # The asker supplies the rate, whatever kind it is.
        idle += [token for token in tokens if token.written in OTHER_PEOPLES_RATES and token.role != "at"]
    if "due" in roles and "number" in roles and not roles & {"then", *MEASURES} - {"change"}:
        idle += [token for token in tokens if _is_still_to_come(token, calendar.today)]
    meant = [
        token.as_filler()
        if token in idle or token.role in _ONLY_FOR_OTHERS
        else _as_it_is_meant(token, roles, calendar)
        for token in tokens
    ]
    has_a_limit = sum(token.role == "number" for token in tokens) > 1 and "at" not in roles
    return meant, [token for token in idle if token.role != "budget" or not has_a_limit]


def is_terse(tokens: Sequence[Token]) -> bool:
    return all(token.role != "filler" for token in tokens)


def _is_a_sum_of_money(tokens: list[Token], at: int) -> bool:
    """The "budget" of "my budget is ¥150,000" is no rate."""
    if tokens[at].role != "budget" or re.search("rate|レート", tokens[at].written):
        return False
    figures = [token for token in tokens if token.role == "number" and not token.flaw]
    is_beside = any(token.role == "number" for token in tokens[max(at - 2, 0) : at + 5])
    is_at = any(token.role == "at" for token in tokens[max(at - 2, 0) : at])
    is_large = all(abs(amount_of(token.written, decimals_expected=True)) >= 1000 for token in figures[:1])
    is_said_to_be = token_at(tokens, at + 1).written in ("is", "of", "が", "は") or role_at(tokens, at + 1) == "number"
    is_after_an_amount = role_at(tokens, at - 1) == "number" or (at > 0 and not tokens[at - 1].written)
    is_its_noun = tokens[at].written.isascii() and is_after_an_amount and not is_terse(tokens)
    return is_its_noun or (is_beside and is_large and not is_at and (is_said_to_be or len(figures) > 1))


def _says_what_for(tokens: list[Token], at: int) -> bool:
    """As in "the conference fee was €300" and 見込みが38万ユーロ, and unlike "$100 plus tax" or "the customs rate"."""
    before, after = role_at(tokens, at - 1), role_at(tokens, at + 1)
    is_added = before in ("plus", "minus", "with") and after not in ("number", "code")
    is_of_a_rate = after == "rate" or tokens[at].written.startswith(
        ("exc", "without", "除", "early", "mid", "will", "going")
    )
    has_amount = any({one.role, other.role} == {"number", "code"} for one, other in pairwise(tokens))
    return tokens[at].role in ("charge", "forecast") and has_amount and not is_added and not is_of_a_rate


def _is_no_date_to_convert_at(token: Token, today: date) -> bool:
    """As in "this year's price is $900" and "after 3 weeks they quoted $900"."""
    if not (said := token.said) or said.edge or said.month or said.day or said.part:
        return False
    if said.within:
        return not said.within[0].is_day and said.within[0].first <= today <= said.within[0].last
    return said.year == today.year


def _is_still_to_come(token: Token, today: date) -> bool:
    """A payment that is due in December is not last December's."""
    said = token.said
    if not said or not said.month or said.year or said.within:
        return bool(said and said.within and said.within[0].first > today)
    return (said.month - today.month) % 12 in range(1, 5) or (
        said.month == today.month and (said.day or 31 * (said.edge == "end")) > today.day
    )


def _as_it_is_meant(token: Token, roles: Collection[str], calendar: Calendar) -> Token:
    """A bare Q2 and "this year's budget" are the financial year's, as the reply then says."""
    if not (said := token.said):
        return token
    if said.year and not said.basis and not said.month and not re.search(r"\d\d", said.written):
        year = calendar.around(calendar.today, "year", away=said.year - calendar.today.year)
        if said.part or "budget" in roles:
            return replace(token, said=replace(said, year=None, within=(year, "year"), basis="fiscal"))
    # An amount at the end of Q2 goes into the books, so that is asked.
    if said.part and not said.year and not (said.edge and "number" in roles):
        return replace(token, said=replace(said, leaning="fiscal"))
    if "average" in roles and said.within and re.search("(?:months? ago|月前)$", said.written):
        return replace(token, said=replace(said, within=(month_of(said.within[0].first), "month")))
    return token


def check_words(tokens: Sequence[Token], allowed: Collection[str] = (), *, is_beyond: bool = False) -> None:
    """Raises Refusal for the first word that would otherwise be lost."""
    for token in tokens:
        if token.role == "forecast":
            raise Refusal("no_forecast")
        if token.role in {"unsupported", "charge", "clock", "not", "times", "divided"} - {*allowed}:
            raise Refusal("unsupported", written=token.written)
    if is_beyond:
        raise Refusal("beyond_rates")
    has_amount = any(token.role == "number" for token in tokens)
    is_short_of_currencies = len({token.code for token in tokens if token.code}) < 2
    for at, token in enumerate(tokens):
        if token.role == "minus" and has_amount and role_at(tokens, next_to(tokens, at, 1)) not in ("number", "code"):
            raise Refusal("unsupported", written=token.written)
        if token.flaw:
            raise token.flaw
        if token.role == "unit":
            raise Refusal("unknown_word_like", written=token.written, codes=", ".join(token.could_be))
        is_counted = (
            bool(token.written)
            and is_count(list(tokens), at - 1)
            and (is_short_of_currencies or role_at(tokens, at + 1) == "code")
            and not allowed
        )
        if token.role == "unknown" or is_counted or (token.role == "percent" and has_amount and not allowed):
            written = token.written.upper() if len(token.written) == 3 else token.written
            if like := resembling(token.written):
                raise Refusal("unknown_word_like", written=written, codes=", ".join(like))
            raise Refusal("unknown_word", written=written)
