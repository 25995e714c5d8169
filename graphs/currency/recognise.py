"""Tells a request about exchange rates from a question that only names a currency."""

import re
from collections.abc import Sequence

from graphs.currency.clauses import BARRED, MEASURES, OWN, STEPS, STRANGE
from graphs.currency.request import LONGEST_REQUEST, ExposureRequest, Leg, RateRequest, Refusal, Request, Typed
from graphs.currency.scan import Token, role_at, scan
from graphs.currency.understand import Conventions, read, understand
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
    r"\b(?:exchange rates?\b|(?:fx|forex|currency)(?: (?:rates?|moves?|markets?|impact|exposures?|today|now"
    r"|doing)\b)|(?:fx|forex)\W*$)"
    r"|為替(?:レート|相場|リスク|エクスポージャ|の?(?:影響|動き|動向|変動|推移)|で|を教え|は?(?:どう|いくら"
    r"|\W*$))|外貨建て?の?(?:支払|エクスポ)"
)
# What a company does about rates is in its documents.
_POLICY = re.compile(
    r"\b(?:(?:do|should|must|can|to) (?:i |we |you )?use|(?:is|are|be|gets?) used|policy|policies|rules?"
    r"|reimburs\w+|claim\w*|allowed|allowance|limit|per diem"
    r"|who|approv\w+|appl(?:y|ies)|(?:how|where) (?:do|can|should) (?:i|we)|procedure|hedg\w+)\b"
    r"|精算|規程|規定|ルール|方針|上限|日当|使(?:う(?!ので|ため)|いま[すし]か|えば|われ)|適用(?:され|する)|誰"
    r"|担当|承認|申請|手続|どこ|方法|どの(?:レート|為替|時点)"
)


def rate_request(typed: Typed, conventions: Conventions) -> Request | None:
    """None if the message is for the documents. Raises Refusal for a request about rates that cannot be met."""
    text = typed.text
    if len(text) > LONGEST_REQUEST:
        if _names_a_pair(scan(text[: 4 * LONGEST_REQUEST], conventions.calendar).tokens) and not _POLICY.search(
            fold(text)
        ):
            raise Refusal("too_long", longest=LONGEST_REQUEST)
        return None
    if not typed.earlier and not may_be_about_rates(text, conventions):
        return None
    reading = read(text, conventions.calendar)
    tokens = reading.tokens
    roles, codes = {token.role for token in tokens}, {token.code for token in tokens if token.code}
    asked = (
        " ".join(token.written for token in tokens) if text.isascii() else "".join(token.written for token in tokens)
    )
    is_policy = bool(_POLICY.search(asked))
    has_amount = "number" in roles and bool(codes)
    converts = has_amount and len(codes) > 1 and bool(roles & {"to", "in", "rate", "asking"})
    is_surely = _names_a_pair(tokens) or bool(_EXCHANGE.search(asked)) or bool(roles & {"ttm", "tts", "ttb"} and codes)
    try:
        request = understand(typed, conventions)
    except Refusal as refusal:
        is_worded = refusal.refused.reason in ("unknown_word", "unknown_word_like", "unsupported", "no_forecast")
        strange = sum(token.role in STRANGE for token in tokens)
        is_plain = bool(roles & {"time", "number", "provider"} | roles & (MEASURES | STEPS | OWN | BARRED))
        if is_policy:
            return None
        if is_about_rates(text) and is_worded and not is_plain and not _names_a_pair(tokens):
            return latest_rates(currencies_named(text, conventions), conventions.usual)
        is_a_rate = len(codes) > 1 and _has_own_rate_word(tokens)
        is_likely = (
            converts or (codes and "rate" in roles and is_plain) or (codes and "exposure" in roles and "if" in roles)
        )
        if (
            is_surely
            or is_a_rate
            or (is_likely and (strange <= 1 and not _is_of_something(tokens)))
            or (not is_worded and not strange and (len(codes) > 1 or (codes and roles & {"rate", "alert", "exposure"})))
        ):
            raise
        return None
    if is_policy and not codes:
        return None
    is_about = bool(roles & (MEASURES | STEPS | OWN | {"rate", "time", "exposure", "if", "up", "down", "now"}))
    is_alone = not reading.has_other_question and not reading.aside and _is_all_request(text, conventions)
    is_exposure = isinstance(request, ExposureRequest) and bool(codes)
    if typed.earlier or is_exposure or is_surely or converts or (len(codes) > 1 and (is_about or is_alone)):
        return request
    if codes and (
        (is_about and (is_alone or "rate" in roles or "exposure" in roles))
        or (has_amount and is_alone and _asks_its_worth(asked))
    ):
        return request
    return request if "rate" in roles and roles & (OWN | STEPS | MEASURES | {"time", "sheet"}) and is_alone else None


def may_be_about_rates(text: str, conventions: Conventions) -> bool:
    """Quick, for the many questions that are not."""
    return bool(_HINT.search(fold(text))) or bool(currencies_named(text, conventions))


_HINT = re.compile(r"rate|fx|forex|currenc|為替|レート|相場|外貨")


def is_about_rates(text: str) -> bool:
    folded = fold(text)
    return bool(_MOVING.search(folded) or (_EXCHANGE.search(folded) and not _POLICY.search(folded)))


def latest_rates(named: Sequence[str], usual: Sequence[str]) -> RateRequest:
    """A lone currency is priced against the team's first other one."""
    base, *quotes = named if len(named) > 1 else [next(code for code in usual if code not in named), *named]
    return RateRequest(legs=tuple(Leg(base, quote) for quote in quotes or usual[1:]), with_history=True)


def currencies_named(text: str, conventions: Conventions) -> list[str]:
    tokens = scan(text[:LONGEST_REQUEST], conventions.calendar).tokens
    return list(dict.fromkeys(token.code for token in tokens if token.code))[:5]


def _names_a_pair(tokens: list[Token]) -> bool:
    for at, token in enumerate(tokens[:-1]):
        other = tokens[at + 2] if role_at(tokens, at + 1) == "slash" and at + 2 < len(tokens) else tokens[at + 1]
        is_one = (
            other is not tokens[at + 1]
            or other.start == token.end
            or token.written.isascii() == other.written.isascii() is True
        )
        if (
            token.code
            and other.code not in ("", token.code)
            and is_one
            and token.written[-1].isalpha()
            and other.written[-1].isalpha()
        ):
            return True
    return False


def _has_own_rate_word(tokens: list[Token]) -> bool:
    """False for a "day rate" and a "mileage rate"."""
    return any(
        token.role == "rate" and not _is_of_something(tokens[max(at - 1, 0) : at + 1])
        for at, token in enumerate(tokens)
    ) and not any(token.written == "or" for token in tokens)


def _is_of_something(tokens: list[Token]) -> bool:
    """The rate, limit or price of some thing: a word that the grammar lacks stands before it."""
    for at, token in enumerate(tokens[:-1]):
        if (token.role in ("unknown", "work", "spend") or token.written in ("day", "daily")) and tokens[
            at + 1
        ].role in ("rate", "in", "number"):
            return True
    return (
        not any(token.role == "rate" for token in tokens)
        and any(token.role in ("unknown", "work", "spend") for token in tokens)
        and not _asks_its_worth(" ".join(token.written for token in tokens))
    )


def _asks_its_worth(asked: str) -> bool:
    return bool(
        re.search(r"how much (?:is|was|are|were)|how many|what(?:'s| is| was)|worth|convert|いくら|何|換算", asked)
    )


def _is_all_request(text: str, conventions: Conventions) -> bool:
    return not any(token.role in ("unknown", "spend", "item") for token in scan(text, conventions.calendar).tokens)
