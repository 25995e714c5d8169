"""Currencies that are named by their country, or by a unit that several share: "pesos, the Philippine kind"."""

from dataclasses import replace

from graphs.currency.tokens import PAUSES, Token, next_to, role_at, token_at
from knowledge.language.currencies import units

# In "I'm in Singapore, what is $200?" the dollars need not be Singapore's, so these follow only a country beside them.
_SPENT_ANYWHERE = {"USD", "GBP", "CHF", "EUR", "JPY", "CNY"}
_EVERYDAY_WORDS = {"mark", "marks", "チャット", "キープ", "ゴールド"}


def with_countries_joined(tokens: list[Token]) -> list[Token]:
    """A country settles which peso or dollar is meant, and is then used up."""
    tokens = list(tokens)
    for at, country in enumerate(tokens):
        if country.role != "country":
            continue
        (code,) = country.could_be
        beside = (next_to(tokens, at, 1, 1 + (token_at(tokens, at + 1).written in ("の", "'s", "new"))), at - 2)
        for other in sorted(range(len(tokens)), key=lambda place: abs(place - at)):
            token = tokens[other]
            if token.role not in ("unit", "code") or code not in (*_sharing(token), token.code):
                continue
            is_beside = other == beside[0] or (other == beside[1] and tokens[at - 1].written == "(")
            if is_beside or token.code == code or token.code not in _SPENT_ANYWHERE:
                tokens[other] = replace(token, role="code", code=code, could_be=())
                tokens[at] = country.as_filler()
                break
    named = {token.code for token in tokens}
    return [_as_currency(tokens, at, named) if token.role == "unit" else token for at, token in enumerate(tokens)]


def with_countries_as_currencies(tokens: list[Token], home: str) -> list[Token]:
    """ "The rate for India" and 「タイの通貨」 name a currency. "The hotel in Thailand was $90" does not."""
    tokens = list(tokens)
    has_foreign = any(token.role == "unit" or token.code not in ("", home) for token in tokens)
    for at in reversed(range(len(tokens))):
        if tokens[at].role != "country":
            continue
        before, after = token_at(tokens, at - 1), token_at(tokens, at + 1)
        is_money = role_at(tokens, next_to(tokens, at, 1, 2)) in ("money", "rate")
        is_money = is_money or (before.written == "of" and role_at(tokens, at - 2) == "money")
        is_listed = after.role in ("and", "comma") and _was_a_country(token_at(tokens, at + 2))
        # "The Canadian and Australian dollar."
        is_listed = is_listed or (
            after.role in ("and", "versus") and token_at(tokens, at + 2).written.endswith((" dollar", " dollars"))
        )
        is_paired = (bool(before.code) and before.end == tokens[at].start and role_at(tokens, at - 2) != "number") or (
            before.role == "number" and not token_at(tokens, at - 2).code and after.role in PAUSES | {"", "to", "in"}
        )
        if is_money or is_listed or is_paired or not has_foreign:
            tokens[at] = replace(tokens[at], role="code", code=tokens[at].could_be[0])
    return tokens


def _was_a_country(token: Token) -> bool:
    return bool(token.code and token.could_be)


def _sharing(token: Token) -> tuple[str, ...]:
    return token.could_be or units().get(token.written) or units().get(token.written.removesuffix("s"), ())


def _as_currency(tokens: list[Token], at: int, named: set[str]) -> Token:
    """Many units are also words, as "real" and "mark" are, so one counts only where a currency would stand."""
    token = tokens[at]
    if len(fitting := named.intersection(token.could_be)) == 1:
        return replace(token, role="code", code=fitting.pop(), could_be=())
    if len(token.could_be) > 1:
        return token
    before, after = role_at(tokens, at - 1), role_at(tokens, at + 1)
    is_placed = before == "number" or (after in ("to", "in", "slash", "code", "") and before in ("", "to", "code"))
    is_placed = is_placed or (before in ("to", "in") and role_at(tokens, at - 2) == "code" and after != "filler")
    is_its_subject = token_at(tokens, at + 1).written in ("は", "っ", "を") or (
        token_at(tokens, at - 1).written == "the" and after not in ("rate", "code", "number", "average")
    )
    if (
        is_placed
        or (is_its_subject and token.written not in _EVERYDAY_WORDS)
        or (len(token.written) > 4 and after in ("rate", "to", "in", "versus", "number"))
    ):
        return replace(token, role="code", code=token.could_be[0], could_be=())
    return token.as_filler()
