"""Tells a request about exchange rates from a question that only names a currency."""

import re
from collections.abc import Sequence

from graphs.currency.bystanders import STRANGE
from graphs.currency.clauses import BARRED, MEASURES, OWN, STEPS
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
    r"|who|approv\w+|appl(?:y|ies)|(?:how|where) (?:do|can|should) (?:i|we)|minutes|say about|handbook"
    r"|procedure|hedg\w+)\b"
    r"|議事録|精算|規程|規定|ルール|方針|上限|日当|使(?:う(?!ので|ため)|いま[すし]か|えば|われ)|適用(?:され|する)|誰"
    r"|担当|承認|申請|手続|どこ|方法|どの(?:レート|為替|時点)"
)
_ONLY_OF_RATES = re.compile(
    r"rate sheet|(?:major|main|usual) currenc|(?:budget|booking) rate|\btt[sb]\b|仲値|主要通貨|レート(?:表|一覧)"
    r"|(?:想定|予算|社内|期末|月末|期中平均)レート"
)
_HINT = re.compile(r"rate|fx|forex|currenc|為替|レート|相場|外貨|仲値|convert|換算|exposure|エクスポ")
_WORTH = re.compile(
    r"how m|what|which is|worth|convert|\binto\b|いくら|なんぼ|何|換算|円貨|直[しす]|[円ルロ]に[しす]"
    r"|[円ルロ]で(?:お願|くだ|教)"
)
_OF_THAT = re.compile(
    r"how much (?:is|was|would|does) (?:that|this|it)(?: be)?(?: for us)?\W*$|what (?:do|should) (?:i|we) book"
    r"|what (?:does|would) (?:that|this|it) come"
)
_OF_A_WORD = ("unknown_word", "unknown_word_like", "unsupported", "no_forecast")


def rate_request(typed: Typed, conventions: Conventions) -> Request | None:
    """None if the message is for the documents. Raises Refusal for a request about rates that cannot be met."""
    text = typed.text
    if len(text) > LONGEST_REQUEST:
        tokens = scan(text[: 4 * LONGEST_REQUEST], conventions.calendar).tokens
        if _names_a_pair(tokens) and not _POLICY.search(fold(text)):
            raise Refusal("too_long", longest=LONGEST_REQUEST)
        return None
    if not typed.earlier and not may_be_about_rates(text, conventions):
        return None
    reading = read(text, conventions.calendar)
    signs = _Signs(
        reading.tokens, reading.idle, fold(text), is_alone=not reading.has_other_question and not reading.idle
    )
    try:
        request = understand(typed, conventions)
    except Refusal as refusal:
        if signs.is_policy:
            return None
        reason = refusal.refused.reason
        if reason in _OF_A_WORD and is_about_rates(text) and not signs.is_specific and not signs.names_a_pair:
            return latest_rates(currencies_named(text, conventions), conventions.usual)
        if signs.is_meant_for_rates(reason):
            raise
        return None
    is_exposure = (
        isinstance(request, ExposureRequest)
        and not signs.is_policy
        and bool(signs.codes or signs.has("rate") or re.search("外貨|currenc", fold(text)))
    )
    is_moving = is_about_rates(text) and signs.has("up", "down") and not signs.is_policy
    return request if typed.earlier or is_exposure or is_moving or signs.is_a_request else None


class _Signs:
    """What the part of a message that asks shows of its subject."""

    def __init__(self, tokens: list[Token], idle: list[Token], message: str, *, is_alone: bool) -> None:
        self._tokens = tokens
        self._is_alone = is_alone and not self.has("item", "spend")
        self._message = message
        self._has_idle_words = bool(idle)
        written = [token.written for token in sorted([*tokens, *idle], key=lambda token: token.start) if token.end]
        self._text = (" " if "".join(written).isascii() else "").join(written)
        self.codes = {token.code for token in tokens if token.code}
        self.names_a_pair = _names_a_pair(tokens)
        self.is_policy = bool(_POLICY.search(self._text)) and not all(map(self.has, ("number", "time", "rate")))
        self.is_specific = self.has("time", "number", "provider", *MEASURES, *STEPS, *OWN, *BARRED)

    def has(self, *roles: str) -> bool:
        return any(token.role in roles for token in self._tokens)

    @property
    def is_a_request(self) -> bool:
        """Given that every word of it was understood."""
        if self.is_policy and (self._has_idle_words or (len(self.codes) < 2 and not self.has("time", "number"))):
            return False
        is_a_figure = self.has("average", "closing", "high", "low", "change", "trend") and self.has("time")
        is_a_figure = is_a_figure and not (self.has("item", "spend", *OWN) and not self.has("number"))
        if self._is_surely or (self.codes and is_a_figure) or (self.has("rate") and self.has("csv", "xlsx")):
            return True
        is_dated_money = self.has("number") and self.has("time") and bool(_WORTH.search(self._text))
        is_against_own = self.has(*OWN) and self.has("versus", "market", "at", "change") and not self._has_idle_words
        is_its_worth = self.has("number") and bool(_OF_THAT.search(self._message))
        if self.codes and not self.is_policy and (is_dated_money or is_against_own or is_its_worth):
            return True
        if self._has_idle_words:  # Only the signs that no question about the documents shows.
            is_priced = self.has("number") and bool(self.codes) and bool(_WORTH.search(self._text) or self.has("plus"))
            has_rate = bool(self.codes) and self._has_own_rate_word
            return has_rate or (is_priced and (self._converts or self.has("rate")))
        if self._converts:
            return True
        is_about = self.has("rate", "time", "if", "up", "down", "now", *MEASURES, *STEPS, *OWN)
        if len(self.codes) > 1:
            return is_about or self._is_alone or (self.has("in", "to", "per") and self.has("asking", "question"))
        if self.codes:
            is_an_amount = (
                self.has("number") and (self._is_alone or self.has("rate")) and bool(_WORTH.search(self._text))
            )
            is_only_named = (
                self._is_alone and self.has("asking", "question") and not self.has("in", "to", "number", *OWN)
            )
            return (
                is_only_named
                or self.has("rate")
                or (is_about and self._is_alone and not self.has(*OWN))
                or is_an_amount
            )
        return self.has("rate") and self._is_alone and self.has("time", "sheet", *OWN, *STEPS, *MEASURES)

    def is_meant_for_rates(self, reason: str) -> bool:
        """Given that it was refused. A wrong yes hides the documents' answer, and a wrong no costs a handover."""
        strange = sum(token.role in ("unknown", "work") for token in self._tokens)
        if self._is_surely or (self._converts and strange <= 3 and bool(_WORTH.search(self._text))):
            return True
        if reason in ("which_time", "which_rate"):
            return (bool(self.codes) and not self._has_idle_words and not self.has("number", "in")) or self._converts
        if reason not in _OF_A_WORD and not strange and (self._has_idle_words or not self._is_alone):
            return bool(self.codes) and (
                self.has("rate", "average", "closing", "if", "alert")
                or self._converts
                or (self.has("number") and self.has("time"))
            )
        if reason not in _OF_A_WORD and not strange:
            return len(self.codes) > 1 or bool(
                self.codes and self.has("rate", "alert", "exposure", "if", "at", "time", *MEASURES)
            )
        if reason == "unknown_word_like" and self.has("number") and (self.has("rate") or _WORTH.search(self._text)):
            return True
        is_a_what_if = self.has("exposure") and self.has("if") and self.has("number")
        is_offered_a_choice = any(token.written == "or" for token in self._tokens)
        is_of_a_rate = self._has_own_rate_word and not is_offered_a_choice and (len(self.codes) > 1 or strange <= 2)
        is_of_a_figure = self._is_about_a_currency and self.has(
            "average", "closing", "change", "high", "low", "up", "down", "time"
        )
        return bool(self.codes) and (is_of_a_rate or is_a_what_if or (is_of_a_figure and strange <= 3))

    @property
    def _is_about_a_currency(self) -> bool:
        """ "The dollar" and 「ドルは」 are its subject. In "the salary in dollars" it is only a unit."""
        for at, token in enumerate(self._tokens):
            following = self._tokens[at + 1] if at + 1 < len(self._tokens) else Token("", "")
            is_named = (at and self._tokens[at - 1].written == "the") or following.written in ("は", "っ", "の")
            if (
                token.code
                and is_named
                and following.role not in STRANGE
                and role_at(self._tokens, at - 1) not in ("in", "number")
            ):
                return not self.has("item", "spend")
        return False

    @property
    def _is_surely(self) -> bool:
        is_a_banks = self.has("ttm") and bool(self.codes or self.has("rate"))
        return (
            self.names_a_pair or is_a_banks or bool(_EXCHANGE.search(self._text) or _ONLY_OF_RATES.search(self._text))
        )

    @property
    def _converts(self) -> bool:
        figures = sum(token.role == "number" for token in self._tokens)
        has_target = len(self.codes) > figures or self.has("to", "in", "rate", "plus", "at")
        return (
            bool(figures) and len(self.codes) > 1 and has_target and self.has("to", "in", "rate", "asking", "question")
        )

    @property
    def _has_own_rate_word(self) -> bool:
        """False for a "day rate" and a "mileage rate in USD"."""
        for at, token in enumerate(self._tokens):
            before = self._tokens[at - 1] if at else Token("", "")
            if token.role == "rate" and before.role not in STRANGE and before.written not in ("day", "daily"):
                near = self._tokens[max(at - 2, 0) : at + 3]
                is_of_a_currency = any(each.code for each in near) and role_at(self._tokens, at + 1) != "in"
                return (
                    is_of_a_currency or (len(self.codes) > 1 and not self._has_idle_words) or self.has("number", "time")
                )
        return False


def may_be_about_rates(text: str, conventions: Conventions) -> bool:
    """Quick, for the many questions that are not."""
    return bool(_HINT.search(fold(text))) or bool(currencies_named(text, conventions))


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
