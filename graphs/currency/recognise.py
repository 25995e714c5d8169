"""Tells a question about exchange rates from one that only names a currency."""

import re
from collections.abc import Sequence
from datetime import date

from graphs.currency.request import LONGEST_REQUEST, RateRequest, Refusal, Typed
from graphs.currency.scan import Code, Number, Token, scan
from graphs.currency.understand import FILLER, understand
from knowledge.language import currencies
from knowledge.language.text import fold

_TREND = r"weak(?:er|ened|ening|ness)?|strong(?:er)?|strength(?:ened|ening)?|rising|falling"
# These describe a currency only after it: not in "top up USD" or "move euros".
_MOVES = r"rise|fall|moved?|up(?! to| front)|down(?! payment)"
_MONEY = r"yen|dollar|euro|pound|sterling|yuan|franc|won|rupee|peso|currenc(?:y|ies)|usd|jpy|eur|gbp|cny"
_MOVING = re.compile(
    rf"\b(?:{_TREND}) (?:{_MONEY})\b|\b(?:{_MONEY})(?:['’]s)? (?:is |has |so |gone |been )*(?:{_TREND}|{_MOVES})\b"
    r"|(?:円|ドル|ユーロ|ポンド|元|ウォン)[安高](?![いくけ])"
)
# "FX" alone is a subject like any other, as in "FX hedging contracts".
_EXCHANGE = re.compile(
    r"\b(?:exchange rates?\b|(?:fx|forex)(?: (?:rates?|moves?|markets?|impact|exposure|today|now|doing)\b|\W*$))"
    r"|為替(?:レート|相場|の?(?:影響|動き|動向|変動|推移)|で|は?(?:どう|いくら|\W*$))"
)
_RATE = re.compile(r"\b(?:rates?|convert|worth|against)\b|レート|換算|相場")
_BEFORE_AN_EXCHANGE_RATE = FILLER | {"today's", "today’s", "conversion", "spot"}
# What a company does about rates is in its documents.
_POLICY = re.compile(
    r"\b(?:use[ds]?|using|policy|expenses?|reimburs\w+|claim\w*"
    r"|who|approv\w+|appl(?:y|ies)|(?:how|where) (?:do|can|should) (?:i|we))\b"
    r"|精算|規程|規定|使[ういえっ]|適用|誰|担当|承認|申請|手続"
)
# Codes that people type in lower case, and that are no English word.
_EVERYDAY_CODES = {"usd", "jpy", "eur", "gbp", "cny", "chf", "aud", "krw", "sgd", "inr", "hkd", "twd", "thb", "nzd"}


def rate_request(text: str, usual: Sequence[str], today: date) -> RateRequest | None:
    """What to look up for a question in free text. Raises Refusal only for a plain request with a flaw."""
    named = currencies_named(text, today)
    if not named and not is_about_rates(text):
        return None
    try:
        request = understand(Typed(text=text), usual, today)
    except Refusal as refusal:
        if len(named) > 1 and refusal.refused.reason in ("future_date", "before_series", "ambiguous_amount"):
            raise
    else:
        has_amount = any(isinstance(token, Number) for token in _tokens(text, today))
        if isinstance(request, RateRequest) and (len(named) > 1 or has_amount or _RATE.search(fold(text))):
            return request
    if is_about_rates(text) or (len(named) > 1 and _asks_for_their_rate(text, today)):
        return latest_rates(named, usual)
    return None


def is_about_rates(text: str) -> bool:
    folded = fold(text)
    return bool(_MOVING.search(folded) or (_EXCHANGE.search(folded) and not _POLICY.search(folded)))


def latest_rates(named: Sequence[str], usual: Sequence[str]) -> RateRequest:
    """A lone currency is priced against the team's first other one."""
    base, *quotes = named if len(named) > 1 else [next(code for code in usual if code not in named), *named]
    return RateRequest(base=base, quotes=tuple(quotes or usual[1:]))


def currencies_named(text: str, today: date) -> list[str]:
    """`try` and `all` are words, unless they are written as codes."""
    codes = (token for token in _tokens(text, today) if isinstance(token, Code))
    meant = (
        token.code
        for token in codes
        if (token.written.upper() in text and token.written.isascii() and token.written.isalpha())
        or token.written[:3] in _EVERYDAY_CODES
        or token.written.removesuffix("s") in currencies.names()
    )
    return list(dict.fromkeys(meant))[:5]


def _asks_for_their_rate(text: str, today: date) -> bool:
    """False for a "day rate", and for a question about which of two currencies something is in."""
    folded = fold(text)
    kinds = re.findall(r"([\w'’]{1,20}) rates?\b", folded)
    is_exchange = all(kind in _BEFORE_AN_EXCHANGE_RATE or currencies_named(kind.upper(), today) for kind in kinds)
    return is_exchange and bool(_RATE.search(folded)) and not _POLICY.search(folded) and " or " not in folded


def _tokens(text: str, today: date) -> list[Token]:
    try:
        return scan(text[:LONGEST_REQUEST], today)
    except Refusal:  # A number that looks like an impossible date.
        return scan(re.sub(r"\d", " ", fold(text[:LONGEST_REQUEST])), today)
