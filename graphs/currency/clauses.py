"""Finds the request among the greetings and reasons around it.

In the clauses that ask, every word that takes part must be understood. Any other clause is background: it may
supply an amount or a date that the request leaves out. The reply names what was not used.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from graphs.currency.bystanders import STRANGE, bystanders
from graphs.currency.scan import Scanned, Token, role_at
from knowledge.language.errors import NotUnderstood
from knowledge.language.period_words import Calendar
from knowledge.language.periods import place

MEASURES = {
    "average",
    "closing",
    "opening",
    "high",
    "low",
    "extremes",
    "change",
    "trend",
    "year_on_year",
    "month_on_month",
}
STEPS = {"by_day", "by_week", "by_month", "by_quarter", "by_half", "by_year"}
BANKS = {"ttm", "tts", "ttb"}
OWN = {"budget", "booking"} | BANKS
FILES = {"csv", "xlsx", "sheet", "chart"}
BARRED = {"unsupported", "forecast"}
_MEANING = {"code", "number", "time", "exposure", "provider", "rate", "percent"} | MEASURES | STEPS | OWN | FILES
_COUNTS_ANYWHERE = BARRED | {"now", "so_far", "alert", "plus"}
_ENDS = {"comma", "stop", "question"}
# Japanese gives its reason first, and closes it with one of these.
_REASON_ENDS = re.compile(
    r"(?:ので|ため[にの]?|[でま]すが|だが|けれども?|けど|(?<![使適採利費])用[にでの]|向け[にの]|にあたり"
    r"|にあたって|たくて"
    r"|ていて|ており|まして|の件で?|関係で|に向けて|に備えて)$"
)
_PURPOSE = re.compile(
    r"for (?:the|our|my|an?|this|some|[a-z]+'s)\b|(?:before|ahead of|as part of) |(?:which|that) (?:i|we)\b"
    r"|to (?!the |an? )[a-z]+ (?:the|our|my|an?|it|this|them|in|into|to|with)\b"
)
_WH_WORDS = ("what", "how", "where", "which", "who")


@dataclass
class Reading:
    tokens: list[Token] = field(default_factory=list)
    aside: list[str] = field(default_factory=list)
    idle: list[Token] = field(default_factory=list)
    """Unknown words within the request that take no part in it."""
    has_other_question: bool = False


@dataclass(eq=False)
class _Clause:
    tokens: list[Token]
    is_reason: bool = False
    ending: Token | None = None

    def has(self, *roles: str) -> bool:
        return any(token.role in roles for token in self.tokens)

    @property
    def is_question(self) -> bool:
        is_marked = self.ending is not None and self.ending.role == "question"
        return (is_marked or self.tokens[0].written.startswith(_WH_WORDS)) and not self.is_reason

    @property
    def asks(self) -> bool:
        has_verb = self.has("asking") or any(
            each.written in ("何", "convert", "換算", "how many") for each in self.tokens
        )
        return self.is_question or (has_verb and not self.is_reason)

    @property
    def is_plain(self) -> bool:
        return not self.has(*STRANGE)


@dataclass(frozen=True)
class _Needs:
    """What the clauses that ask leave open."""

    currency: bool
    amount: bool
    rate: bool
    time: bool
    period: bool
    """They cannot do without one, as "the average" and "on the 31st" cannot."""


def request_in(scanned: Scanned, calendar: Calendar) -> Reading:
    clauses = [part for clause in _clauses(scanned) for part in _without_reasons(clause, scanned.text)]
    asking = _asking(clauses)
    asked = [token for clause in asking for token in clause.tokens]
    needs, reading = _needs(asked), Reading()
    for clause in clauses:
        if clause in asking or (_is_a_stray_word(clause) and _is_in_a_list(reading.tokens)):
            idle = [
                token
                for run in bystanders(clause.tokens, asked)
                for token in run
                if token.role not in ("spend", "item")
            ]
            used = [token for token in clause.tokens if token not in idle]
            reading.idle += idle
            reading.aside += [token.written for token in idle]
        elif clause.is_plain and not clause.has(*_MEANING) and not (clause.is_reason and clause.has(*BARRED)):
            used = [token for token in clause.tokens if token.role in _COUNTS_ANYWHERE]
        else:
            used = _supplied_by(clause, needs, calendar)
            reading.has_other_question |= clause.asks and not clause.is_plain
            if not any(token.role in ("number", "time") for token in used):
                reading.aside.append(scanned.text[clause.tokens[0].start : clause.tokens[-1].end])
            else:
                reading.aside += [
                    each.written for each in clause.tokens if each.role in ("number", "time") and each not in used
                ]
        reading.tokens += [*used, clause.ending or Token("comma", "")]
    return reading


def _asking(clauses: list[_Clause]) -> list[_Clause]:
    meaningful = [clause for clause in clauses if clause.has(*_MEANING) and not _is_small_talk(clause)]
    asking = [clause for clause in meaningful if clause.asks or (clause.is_plain and not clause.is_reason)]
    if any(clause.is_plain and clause.asks and clause.has("code", "rate") for clause in asking):
        # "I need to book a payment of $500. What is that in yen?" asks only once.
        asking = [clause for clause in asking if clause.is_plain or not _tells_of_work(clause)]
    if any(clause.asks or clause.has("code", "rate") for clause in asking):
        return asking
    # Nothing asks in so many words, so it is all the request.
    told = [clause for clause in meaningful if not clause.is_reason]
    return [clause for clause in told if clause.is_plain or clause.has("code", "rate")] or meaningful or clauses


def _tells_of_work(clause: _Clause) -> bool:
    is_an_order = any(token.written in ("please", "can", "could", "give", "show", "use") for token in clause.tokens)
    return not clause.is_question and not is_an_order


def _is_small_talk(clause: _Clause) -> bool:
    """ "How are you today?" names a time and no more."""
    meaning = [token.written for token in clause.tokens if token.role in _MEANING]
    if any(token.written in ("happy", "hope") for token in clause.tokens) and not clause.has("code", "rate", "number"):
        return True
    is_about_people = clause.has("unknown") or any(token.written in ("you", "everyone") for token in clause.tokens)
    return is_about_people and all(word in ("today", "this morning", "this week", "今日", "本日") for word in meaning)


def _needs(asked: list[Token]) -> _Needs:
    roles = {token.role for token in asked}
    times = [token.said for token in asked if token.said]
    is_placed = "now" in roles or any(said.is_placed and (said.month or said.within or not said.day) for said in times)
    return _Needs(
        currency=len({token.code for token in asked if token.code}) < 2,
        amount="number" not in roles or bool(roles & (OWN | {"at", "plus"})),
        rate="that_rate" in roles,
        time=not is_placed,
        period=not is_placed and bool(times or roles & (MEASURES | STEPS | {"then"})),
    )


def _is_a_stray_word(clause: _Clause) -> bool:
    return not clause.is_reason and len(clause.tokens) == 1 and clause.has("unknown")


def _is_in_a_list(before: list[Token]) -> bool:
    """As the xyz of "usd, eur, xyz" is, and a name after "thanks," is not."""
    return role_at(before, len(before) - 1) == "comma" and role_at(before, len(before) - 2) in _MEANING


def _clauses(scanned: Scanned) -> Iterator[_Clause]:
    tokens: list[Token] = []
    for at, token in enumerate(scanned.tokens):
        if token.role in _ENDS:
            if tokens:
                yield _Clause(tokens, ending=token)
            tokens = []
            continue
        tokens.append(token)
        goes_on = scanned.text[token.end : token.end + 1] in ("に", "の", "も", "ど")
        if not goes_on and _REASON_ENDS.search(scanned.text, max(token.end - 6, 0), token.end):
            clause = _Clause(tokens)
            is_wish = clause.has("code", "rate") and (clause.is_plain or _is_a_wish(tokens))
            yield _Clause(tokens, is_reason=not is_wish and role_at(scanned.tokens, at + 1) != "")
            tokens = []
    if tokens:
        yield _Clause(tokens)


def _is_a_wish(tokens: list[Token]) -> bool:
    """「ドル円を知りたいのですが」 asks, though it ends as a reason does."""
    return any(token.role == "asking" for token in tokens[-8:]) and not any(token.role == "item" for token in tokens)


def _without_reasons(clause: _Clause, text: str) -> Iterator[_Clause]:
    """Cuts "I'm doing the accruals and need" from the front, and "for the board deck" from anywhere."""
    tokens = clause.tokens
    if clause.is_reason:
        yield clause
        return
    if lead := _lead_in(tokens):
        yield _Clause(tokens[:lead], is_reason=True)
        tokens = tokens[lead:]
    kept: list[Token] = []
    reasons = []
    at = 0
    while at < len(tokens):
        if length := _purpose_at(tokens[at:], text):
            reasons.append(_Clause(tokens[at : at + length], is_reason=True))
        else:
            kept.append(tokens[at])
        at += length or 1
    if kept:
        yield replace(clause, tokens=kept)
    yield from reasons


def _lead_in(tokens: list[Token]) -> int:
    """How many tokens lead up to the request."""
    strange = [at for at, token in enumerate(tokens) if token.role in STRANGE - {"spend"}]
    if not strange:
        return 0
    is_japanese = not tokens[strange[-1]].written.isascii()
    for at in range((strange[-1] if is_japanese else strange[0]) + 1, len(tokens)):
        before, after = _Clause(tokens[:at]), _Clause(tokens[at:])
        if is_japanese:
            # 「決算で先月末のドル円」: the work comes first, and a particle closes it.
            is_closed = tokens[at].written in ("で", "に", "から", "、") and after.has("code", "rate")
            if is_closed and before.has("work") and not before.has("code", "rate"):
                return at + 1
        elif (tokens[at].role == "asking" or tokens[at].written == "convert") and after.has(*_MEANING):
            is_joined = any(each.written in ("and", "so", "but") for each in tokens[max(at - 3, 0) : at])
            if is_joined or not (before.has(*_MEANING) or tokens[0].written.startswith(_WH_WORDS)):
                return at
    return 0


def _purpose_at(tokens: list[Token], text: str) -> int:
    """How many tokens, from the first, say what the figures are for or when they are wanted."""
    if tokens[0].role == "deadline":
        return 1
    if tokens[0].role == "because" and not any(token.code for token in tokens):
        return len(tokens)
    if tokens[0].role == "unknown":  # "The Acme invoice" and 中国子会社の売上 say whose amount it is.
        rest = next((at for at, each in enumerate(tokens) if each.role not in ("unknown", "filler")), 0)
        is_named = role_at(tokens, rest) == "item" and any(each.role == "number" for each in tokens[rest:])
        return rest if is_named else 0
    is_purpose = _PURPOSE.match(text, tokens[0].start)
    if not is_purpose and tokens[0].written != "for":
        return 0
    length = 0
    for at, token in enumerate(tokens[1:], 1):
        is_a_name = token.role in ("closing", "budget", "forecast") and token.written.isalpha()
        is_a_name = is_a_name and role_at(tokens, at + 1) not in ("rate", "code", "number")
        if token.role in ("work", "item") or (is_purpose and (token.role in STRANGE or is_a_name)):
            length = at + 1
        elif (
            token.role in ("code", "number", "rate", "unknown")
            or (length and token.role in _MEANING)
            or token.written == "for"
            or (token.role == "asking" and not is_purpose)
        ):
            break
    return length


def _supplied_by(clause: _Clause, needs: _Needs, calendar: Calendar) -> list[Token]:
    """What background adds: "we were billed 500 euros on 3 March" does, and "for tomorrow's meeting" does not."""
    tokens = clause.tokens
    is_about_work = clause.has("work") or any(token.written in ("close", "closing") for token in tokens)
    has_own_rate = clause.has(*OWN) and clause.has("number") and (not is_about_work or clause.has("rate"))
    figures = [at for at, token in enumerate(tokens) if token.role == "number"]
    priced = [at for at in figures if "code" in (role_at(tokens, at - 1), role_at(tokens, at + 1))]
    priced += [at for at in figures if role_at(tokens, at + 1) == "per" or needs.rate]
    gives_money = not clause.asks and bool(priced) and (needs.amount or needs.rate or clause.has("rate", "per"))
    names_a_day = any(token.said and (token.said.day or token.said.edge) for token in tokens)
    is_a_date = (
        (clause.is_plain and not is_about_work)
        or bool(priced)
        or clause.has("item", "code", "rate")
        or (names_a_day and not is_about_work)
    )

    def is_used(at: int, token: Token) -> bool:
        if token.said and token.said.edge and not token.said.is_placed:
            return clause.has("rate")
        if token.role == "time":
            return not clause.asks and (needs.period or (needs.time and is_a_date)) and _has_begun(token, calendar)
        if token.role == "number" and token.flaw:
            return True
        if token.role == "number":
            return (
                has_own_rate
                or (gives_money and at in priced)
                or (role_at(tokens, at - 1) == "at" and "." in token.written)
            )
        if token.code:
            is_priced = gives_money and {at - 2, at - 1, at + 1} & {*priced}
            return bool(is_priced) or (needs.currency and not clause.asks and not priced)
        if token.role in ("and", "plus", "minus", "to", "in", "until", "slash", "equals", "at", "per"):
            return bool({role_at(tokens, at - 1), role_at(tokens, at + 1)} & {"code", "number"})
        if token.role in BARRED and role_at(tokens, at - 1) == "unknown" and not clause.asks and not figures:
            return False  # "Conference fee."
        if token.role in BARRED:
            return not is_about_work and not (clause.is_reason and not clause.has("code", "rate"))
        is_a_measure = token.role in {"average", "extremes"} | BANKS and (not clause.is_reason or clause.has("rate"))
        is_a_measure = is_a_measure or (token.role in MEASURES | STEPS and role_at(tokens, at + 1) in ("rate", "and"))
        return (
            is_a_measure
            or (token.role in ("csv", "xlsx") and not clause.is_reason)
            or (has_own_rate and token.role in OWN)
        )

    return [token for at, token in enumerate(tokens) if is_used(at, token)]


def _has_begun(token: Token, calendar: Calendar) -> bool:
    """An invoice's date counts, and next week's trip and "happy Friday" do not. A flawed date counts, to be refused."""
    if not token.said:
        return True
    if not token.said.is_placed or (token.said.weekday is not None and not token.said.day and not token.said.within):
        return False
    try:
        return place(token.said, calendar).period.first < calendar.today
    except NotUnderstood:
        return True
