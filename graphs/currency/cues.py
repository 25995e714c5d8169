"""What the fitted models see of a message. Amounts, currencies and times are masked, so they learn only its shape."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from graphs.currency.tokens import FACTS, OWN, PAUSES, Token, role_at

# Where a clause may end with no mark. The model, not this, says whether it is an aside.
_JAPANESE_END = re.compile(r"(?:ので|ため[にの]?|[でま]すが|だが|けれど|けど|用[にの]|向けに|たくて|まして|なくて)$")
_ENGLISH_START = re.compile(r"(?:for (?:the|our|my|an?)|because|so|but|if|when|need|please|pls|thanks?)\b")
_OF_MONEY = {"code", "unit", "rate", "exposure", "money", "sheet", "xlsx", "csv"} | OWN
_ALSO_WORDS = {"won", "pound", "buck", "rand", "dong", "sterling"}
_PLAIN = {"filler", "reference"}


def masked(token: Token) -> str:
    if token.role == "number":
        return "<one>" if token.written == "1" else "<number>"
    if token.role == "time":
        return "<day>" if token.said and (token.said.day or token.said.weekday is not None) else "<time>"
    if token.role in ("code", "unit"):
        return "<code>"
    return f"<{token.role}>" if token.role in FACTS | {"reference"} else token.written


def _by_role(token: Token) -> str:
    return masked(token) if token.role in FACTS | _PLAIN else f"<{token.role}>"


def _runs(words: Sequence[str], longest: int) -> Iterator[str]:
    for length in range(1, longest + 1):
        yield from (" ".join(words[at : at + length]) for at in range(len(words) - length + 1))


def _stems(tokens: Sequence[Token]) -> Iterator[str]:
    """So that a word that it has not seen counts as those that it is like."""
    for word in (token.written for token in tokens if token.role == "filler"):
        if word.isascii():
            yield from [f"{word[:5]}~"] * (len(word) > 4)
        elif len(word) > 1:
            yield from (f"~{one}{other}" for one, other in pairwise(word))
            yield from (f"~{letter}" for letter in word if letter > "ヿ")


def names_money(tokens: Sequence[Token]) -> bool:
    return any(token.role in _OF_MONEY for token in tokens)


def message_cues(tokens: Sequence[Token]) -> set[str]:
    words, roles = (["^", *map(name, tokens), "$"] for name in (masked, _by_role))
    marks = sorted({_by_role(token) for token in tokens if token.role not in _PLAIN | PAUSES})
    plain = sum(token.role == "filler" and len(token.written) > 1 + 3 * token.written.isascii() for token in tokens)
    cues = {*_runs(words, 3), *_runs(roles, 3), *_stems(tokens), f"words {min(plain, 7)}"}
    cues |= {_shape(token) for token in tokens if token.role in ("time", "number")}
    cues |= {f"{one} & {other}" for at, one in enumerate(marks) for other in marks[:at]}
    cues.add(f"currencies {min(len({token.code for token in tokens if token.code}), 3)}")
    if all(token.written in _ALSO_WORDS for token in tokens if token.role not in _PLAIN | PAUSES):
        cues.add("perhaps no currency")
    if not names_money(tokens):  # It is never asked about these, but learns from their words.
        return cues | {"no money"}
    return cues | {f"no {mark}" for mark in ("<code>", "<number>", "<rate>") if mark not in marks}


@dataclass(frozen=True)
class Clause:
    places: range
    cues: set[str]


def clauses_of(tokens: Sequence[Token], text: str) -> list[Clause]:
    starts = [0]
    for at, (before, token) in enumerate(pairwise(tokens), 1):
        is_closed = before.role in PAUSES or _JAPANESE_END.search(text, max(before.end - 4, 0), before.end)
        if (is_closed and token.role not in PAUSES) or _ENGLISH_START.match(text, token.start):
            starts.append(at)
    spans = [range(start, end) for start, end in pairwise([*starts, len(tokens)]) if start < end]
    return [Clause(span, _clause_cues(tokens, span)) for span in spans]


def _holds(tokens: Sequence[Token]) -> set[str]:
    held = {_by_role(token) for token in tokens if token.role in FACTS | {"rate", "question", "then", "plus"}}
    held |= {"price" for one, other in pairwise(tokens) if {one.role, other.role} == {"number", "code"}}
    return held | ({"currencies"} if len({token.code for token in tokens if token.code}) > 1 else set())


def _clause_cues(tokens: Sequence[Token], span: range) -> set[str]:
    own = tokens[span.start : span.stop]
    words = ["^", *map(masked, own), "$"]
    place = f"{'first' if not span.start else 'later'} {'last' if span.stop == len(tokens) else 'more'}"
    held, elsewhere = _holds(own), _holds([*tokens[: span.start], *tokens[span.stop :]])
    plain = sum(token.role == "filler" and len(token.written) > 1 + 2 * token.written.isascii() for token in own)
    cues = {*_runs(words, 2), *_stems(own), *(f"has {_by_role(token)}" for token in own if token.role != "filler")}
    cues |= {place, f"words {min(plain, 5)}", f"ends {' '.join(words[-4:])}", f"opens {' '.join(words[:3])}"}
    cues |= {f"after {masked(tokens[span.start - 1])}"} if span.start else set()
    cues |= {f"lacks {each}" for each in ("<code>", "price") if each not in held}
    return cues | {
        f"{one} here, {other} elsewhere" for one in held or ["nothing"] for other in elsewhere or ["nothing"]
    }


def aside_cues(tokens: Sequence[Token], at: int, clause: Clause) -> set[str]:
    name = "<word>" if tokens[at].role == "filler" else _by_role(tokens[at])
    before, after = _around(tokens, at)
    others = [token for place, token in enumerate(tokens) if place not in clause.places]
    own = _holds(tokens[clause.places.start : clause.places.stop])
    return clause.cues | {
        f"is {name}",
        f"is {_shape(tokens[at])}",
        f"{before[-1]} [{_shape(tokens[at])}]",
        *(f"[{_shape(tokens[at])}] and {each} elsewhere" for each in _holds(others)),
        f"is {masked(tokens[at])}",
        *(f"{' '.join(before[-count:])} [{name}]" for count in (1, 2)),
        *(f"[{name}] {' '.join(after[:count])}" for count in (1, 2)),
        f"{before[-1]} [{masked(tokens[at])}]",
        f"[{masked(tokens[at])}] {after[0]}",
        f"{_kind(tokens, at - 1)} [{name}] {_kind(tokens, at + 1)}",
        *(f"[{name}] with {each}" for each in own or ["nothing"]),
        *(f"[{name}] and {each} elsewhere" for each in _holds(others)),
    }


def word_cues(tokens: Sequence[Token], at: int, *, is_known: bool) -> set[str]:
    """For a word outside the vocabulary. `is_known` if the examples have it."""
    before, after = _around(tokens, at)
    kinds = [_kind(tokens, at + step) for step in (-2, -1, 1, 2)]
    word = tokens[at].written
    script = "latin" if word.isascii() else "japanese"
    has_amount = any(token.role == "number" for token in tokens)
    is_terse = sum(token.role == "filler" for token in tokens) < 3
    shapes = {
        f"{kinds[1]} _",
        f"_ {kinds[2]}",
        f"{kinds[1]} _ {kinds[2]}",
        f"_ {kinds[2]} {kinds[3]}",
        f"{kinds[0]} {kinds[1]} _",
        f"{before[-1]} _",
        f"_ {after[0]}",
        f"_ {after[0]} {kinds[3]}",
        f"{before[-1]} _ {kinds[2]}",
        f"terse {is_terse} amount {has_amount} {script}",
        f"{kinds[1]} _ amount {has_amount}",
        f"_ {kinds[2]} amount {has_amount}",
        f"currencies {min(len({token.code for token in tokens if token.code}), 2)} {kinds[1]} _",
    }
    return shapes | {f"is {word}", "known"} if is_known else {f"new {shape}" for shape in shapes} | shapes | {"new"}


def _shape(token: Token) -> str:
    """A rate has decimals, and "tomorrow" is seldom the day of one."""
    if token.role == "number":
        return "decimal" if "." in token.written else "grouped" if not token.written.isdecimal() else "digits"
    return re.sub(r"\d+", "0", token.written) if token.said and not token.said.month else token.role


def _around(tokens: Sequence[Token], at: int) -> tuple[list[str], list[str]]:
    before = ["^", "^", *map(masked, tokens[max(at - 2, 0) : at])]
    return before, [*map(masked, tokens[at + 1 : at + 3]), "$", "$"]


def _kind(tokens: Sequence[Token], at: int) -> str:
    return "pause" if role_at(tokens, at) in PAUSES else role_at(tokens, at) or "edge"
