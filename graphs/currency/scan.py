"""Cuts any text into currencies, numbers, times and words, each word with the part that it plays."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache, lru_cache
from pathlib import Path

from graphs.currency.request import LARGEST_AMOUNT, LONGEST_AMOUNT, Refusal
from graphs.currency.respelling import codes_in, is_currency, respelled
from graphs.currency.tokens import Token, role_at, token_at
from knowledge.language import currencies
from knowledge.language.amounts import AMOUNT, read_amount
from knowledge.language.dates import MONTH_NAME
from knowledge.language.errors import NotUnderstood
from knowledge.language.numbers import SCALES, has_scale
from knowledge.language.period_words import Calendar, Said, said_at, said_in_digits
from knowledge.language.text import JAPANESE, Language, fold, plain_width


@dataclass(frozen=True)
class Scanned:
    text: str
    """Folded."""
    tokens: list[Token]


_MARKS = {"comma": r"[,、;:()「」]", "question": r"\?", "stop": r"[。!\n]|\.(?![\d.])"}
_MARKS |= {"slash": "/", "dash": "[-−]"}
_MARK = re.compile("|".join(f"(?P<{role}>{mark})" for role, mark in _MARKS.items()))
_SKIPPED = re.compile(
    r""":[a-z_+][a-z\d_+-]*:|[^\S\n]|["“”`*・_•…\ufe0f\u200d\U0001f300-\U0001faff\u2600-\u27bf]|'(?!s\b|\d)"""
)
_OTHER_WORD = re.compile(rf"@?[a-z]+(?:'(?!s\b)[a-z]+)?|'s\b|[ァ-ヺー]+|[{JAPANESE}]|[^\W\d_]+|\S")
_UNIT = r"[^\s\d()-]{1,8}"
_MAYBE_NEGATIVE = re.compile(
    rf"\((?!(?:19|20)\d\d\))(?P<before>{_UNIT})? ?(?P<enclosed>\d[\d,]*(?:\.\d+)?) ?(?P<after>{_UNIT})?\)"
    r"|(?<![\d/.,-])(?P<trailed>\d[\d,]*(?:\.\d+)?)-(?= \D|$)"
)
# Codes that are also words or names. In lower case they count only beside a figure or another code.
_ALSO_WORDS = {"all", "try", "top", "cup", "pen", "mad", "gel", "sos", "bob", "mop", "rub", "ron", "bam", "won", "esp"}
_KATAKANA = re.compile("[ァ-ヺー]+")
_HIRAGANA, _KANJI = re.compile("[ぁ-ゖ]"), re.compile("[一-鿿]")
_A_NOUN = re.compile(r"(?:[a-z]{5}(?<!nvert)|[ぁ-ゖ一-鿿](?<![はをが円元])) ?$")
_REFERENCE = re.compile(
    r"(?:(?:no\.|#|inv-?|po[- ]?|番号:?|ref\.?:? ?) ?#?|(?!usd|eur|gbp|jpy)[a-z]{2,3}-(?=\d{4}))\d[\d-]*"
    r"(?![\d,.]\d| ?[a-z]{3}\b(?<=usd|eur|gbp|jpy))"
)
_COUNTER = re.compile(r"[一-鿿ァ-ヺー]+|(?!pls|thanks|cheers|as|was|is|has|results|numbers|figures|accounts)[a-z]+s")
OTHER_PEOPLES_RATES = ("forward", "予約", "予約レート", "hedge rate", "bank rate", "bank's", "card rate")
_CLOCK = re.compile(r"\d\d?:\d\d(?: ?[ap]m\b)?|\d\d?[ -]?(?:[ap]m|mins?|minutes?)\b|\d\d?時(?![間点])(?:\d\d?分)?")
_UP_TO_THREE_WORDS = re.compile(r"(([a-z]+)(?: [a-z]+)?)(?: [a-z]+)?")
_BETWEEN_PIECES = re.compile(r"(?:[ ,(]|の|'s|of|the|in|for|at)*")


@cache
def _vocabulary() -> tuple[re.Pattern[str], dict[str, str]]:
    listed = tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text(encoding="utf-8"))["roles"]
    roles = {word.strip(): role for role, words in listed.items() for word in words.split(",")}
    longest_first = "|".join(map(re.escape, sorted(roles, key=len, reverse=True)))
    return re.compile(rf"(?:{longest_first})(?:(?<![a-z])|(?![a-z]))"), roles


@lru_cache(16)  # A mention is scanned to route it, and again to read it.
def scan(text: str, calendar: Calendar) -> Scanned:
    folded = respelled(text)
    tokens: list[Token] = []
    position = 0
    while position < len(folded):
        skipped = _SKIPPED.match(folded, position)
        if skipped and (folded[position] == ":" or not _MARK.match(folded, position)):
            position = skipped.end()
            continue
        tokens += _next(folded, position, calendar)
        position = tokens[-1].end
    tokens = _without_false_codes(tokens, plain_width(text))
    tokens = [_as_time(tokens, at, calendar) or token for at, token in enumerate(tokens)]
    tokens = _with_whole_times(tokens, folded)
    return Scanned(folded, [_in_its_place(tokens, at, folded) for at in range(len(tokens))])


def amount_of(written: str, *, decimals_expected: bool) -> Decimal:
    """Raises Refusal, also for zero and for an amount past the limit. `1.125m` is expected to have decimals."""
    if len(written) > LONGEST_AMOUNT:
        raise Refusal("bad_amount", written=written)
    try:
        amount = read_amount(
            written, decimals_expected=decimals_expected or (has_scale(written) and "," not in written)
        )
    except NotUnderstood as error:
        raise Refusal(error.reason, **error.details) from error
    if not 0 < abs(amount) < LARGEST_AMOUNT:
        raise Refusal("bad_amount", written=written)
    return Decimal(f"{amount.normalize():f}") if has_scale(written) else amount


def language_of_request(text: str, default: Language) -> Language:
    """Codes and figures belong to no language."""
    if re.search(f"[{JAPANESE}]", fold(text)):
        return "ja"
    words = re.findall("[a-z]{2,}", fold(text))
    return "en" if any(not codes_in(word) and word not in ("csv", "fy", "ttm") for word in words) else default


def _next(text: str, at: int, calendar: Calendar) -> list[Token]:
    """The longest reading wins, and of equally long ones the first."""

    def token(role: str, written: str) -> Token:
        return Token(role, written, at, at + len(written))

    # Accounts write a negative as (100) or 100-, but so does anyone who means 100.
    signed = _MAYBE_NEGATIVE.match(text, at)
    is_a_remark = signed and signed["enclosed"] and _A_NOUN.search(text, max(at - 6, 0), at)
    if signed and not is_a_remark and all(map(is_currency, filter(None, signed.group("before", "after")))):
        flaw = Refusal("unclear_sign", written=signed[0], amount=signed["enclosed"] or signed["trailed"])
        return [replace(token("number", signed[0]), flaw=flaw)]
    if (reference := _REFERENCE.match(text, at)) and not re.match(MONTH_NAME, reference[0]):
        return [token("reference", reference[0])]
    if clock := _CLOCK.match(text, at):
        return [token("clock", clock[0])]
    found = []
    try:
        if said := said_at(text, at, calendar):
            found.append(replace(token("time", said.written), said=said))
    except NotUnderstood as error:
        return [replace(token("time", str(error.details["written"])), flaw=Refusal(error.reason, **error.details))]
    if match := currencies.name_pattern().match(text, at):
        found.append(replace(token("code", match[0]), code=currencies.names()[match["name"]]))
    if (match := AMOUNT.match(text, at)) and not (match[0][0] in "-–" and re.match(f"[{JAPANESE}]", text[at - 1 : at])):
        found.append(token("number", match[0]))
    word = _OTHER_WORD.match(text, at)
    pattern, roles = _vocabulary()
    # PLZ was the złoty's code.
    if word and word[0] != "plz" and (codes := codes_in(word[0])):
        starts = range(at, at + 3 * len(codes), 3)
        named = [Token("code", code.lower(), start, start + 3, code) for code, start in zip(codes, starts, strict=True)]
        if len(named) > 1:
            return named
        found += named
    if match := pattern.match(text, at):
        found.append(token(roles[match[0]], match[0]))
    if match := _MARK.match(text, at):
        found.append(token(match.lastgroup or "", match[0]))
    found += [replace(token(role, name), could_be=codes) for role, name, codes in _places_and_units(text, at)]
    # Katakana runs on, as in クロージングレート, so there a known start is enough.
    best = max(found, key=lambda each: each.end, default=None)
    if word and (not best or (best.end < word.end() and word[0].isascii())):
        return [token("filler", _up_to_a_known_word(word[0]))]
    assert best
    return [best]


def _places_and_units(text: str, at: int) -> Iterator[tuple[str, str, tuple[str, ...]]]:
    if words := _UP_TO_THREE_WORDS.match(text, at):
        names = [words[0], words[1], words[2]]
    else:
        ends = (end for end in range(at + 2, min(at + 12, len(text)) + 1))
        names = [text[at:end] for end in ends if not _splits_a_word(text, end)]
    for name in names:
        if code := currencies.countries().get(name):
            yield "country", name, (code,)
        elif codes := currencies.units().get(name) or currencies.units().get(name.removesuffix("s")):
            yield "unit", name, codes


def _splits_a_word(text: str, at: int) -> bool:
    """The タイ of タイミング is no country."""
    following = _KATAKANA.match(text, at - 1)
    rest = following[0][1:] if following else ""
    return bool(rest) and rest not in currencies.units() and not currencies.name_pattern().match(rest)


def _up_to_a_known_word(word: str) -> str:
    """The マーケット of マーケットレート."""
    return word.removesuffix("レート") or word


def _without_false_codes(tokens: list[Token], as_typed: str) -> list[Token]:
    is_terse = not any(token.role in ("filler", "rate") for token in tokens)
    kept: list[Token] = []
    for at, token in enumerate(tokens):
        before, after = role_at(tokens, at - 1), role_at(tokens, at + 1)
        if token.role == "code" and _may_be_a_word(token) and token.written.upper() not in as_typed:
            is_placed = (
                before in ("number", "slash", "in")
                or after == "slash"
                or (token.written == "won" and token_at(tokens, at + 1).written != "the")
            )
            if not is_placed and not (is_terse and {before, after} & {"code", "to"}):
                token = replace(token, role="filler", code="")
        elif token.role == "time" and token.written == "may" and after == "filler":
            if tokens[at + 1].written in ("i", "we", "be", "have", "need"):
                token = replace(token, role="filler", said=None)
        elif (
            token.written in ("円", "元")
            and before not in ("number", "code", "in")
            and (token.written == "元" or token_at(tokens, at + 1).written in "滑満形盤周柱熟")
            and _is_in_an_unknown_word(tokens[at:], 0)
        ):
            token = replace(token, role="filler", code="")  # As in 円滑.
        elif (
            token.written == "元"
            and before == "filler"
            and _KANJI.match(tokens[at - 1].written)
            and tokens[at - 1].end == token.start
        ):
            token = replace(token, role="filler", code="")
        elif (
            token.role == "and"
            and token.written in ("と", "や", "あと")
            and _HIRAGANA.fullmatch(tokens[at - 1].written[-1])
        ):
            token = replace(token, role="filler")
        elif token.role == "lookalike":
            token = token.as_filler()
        elif token.role not in ("code", "number", "particle") and _is_in_an_unknown_word(tokens, at):
            token = replace(token, role="filler", said=None)
        if (
            kept
            and token.role == kept[-1].role == "filler"
            and kept[-1].end == token.start
            and _KANJI.match(token.written)
            and _KANJI.match(kept[-1].written[-1])
        ):
            token = replace(token, written=kept[-1].written + token.written, start=kept.pop().start)
        kept.append(token)
    return [token.as_filler() if token.role == "particle" else token for token in kept]


def _may_be_a_word(token: Token) -> bool:
    """Many past currencies have a code that is one, as BAD is."""
    is_past = token.written == token.code.lower() and token.code not in currencies.names().values()
    return token.written in _ALSO_WORDS or is_past


def _is_in_an_unknown_word(tokens: list[Token], at: int) -> bool:
    """The 計 of 会計 is no total."""
    word = tokens[at].written
    if not _KANJI.fullmatch(word) or word == "何" or (tokens[at].said and role_at(tokens, at - 1) == "time"):
        return False
    if word in "高安" and token_at(tokens, at - 1).code:
        return False
    beside = (token_at(tokens, at + 1),) if word == "今" else (token_at(tokens, at - 1), token_at(tokens, at + 1))
    return any(each.role == "filler" and _KANJI.match(each.written) and _touch(each, tokens[at]) for each in beside)


def _touch(one: Token, other: Token) -> bool:
    return one.end == other.start or other.end == one.start


def _in_its_place(tokens: list[Token], at: int, text: str) -> Token:
    """Some words play another part for what stands beside them."""
    token, before, after = tokens[at], role_at(tokens, at - 1), role_at(tokens, at + 1)
    if token.written in ("-", "–", "—") and text[token.end : token.end + 1] in (" ", "-", "—"):
        is_a_sum = after == "number" or (after == "code" and role_at(tokens, at + 2) == "number")
        is_a_sum = is_a_sum and "number" in (before, role_at(tokens, at - 2))
        return token if is_a_sum or (before == after and before in ("time", "code")) else replace(token, role="comma")
    if token.written in ("頭", "初め", "はじめ", "初", "首", "終わり") and token.said:
        return token.as_filler()
    if token.written == "x" and "number" not in (before, after, role_at(tokens, at + 2)) and after != "time":
        return token.as_filler()
    is_ordinal = (
        token.said
        and re.fullmatch(r"\d\d?(?:st|nd|rd|th)", token.written)
        and token_at(tokens, at - 1).written != "the"
    )
    if token.said and (
        token_at(tokens, at - 1).written == "happy"
        or (is_ordinal and after == "filler" and tokens[at + 1].written not in ("of", "please", "pls"))
    ):
        return token.as_filler()
    if token.role == "number" and _KANJI.fullmatch(token.written) and after == "filler" and before != "code":
        return token.as_filler()  # 三連休, 一応.
    if token.written in ("over", "under", "hit", "past") and after == "number" and role_at(tokens, at + 2) != "filler":
        return replace(token, role="versus") if len(tokens[at + 1].written) < 4 else token
    if token.role == "filler" and token.written in SCALES and len(token.written) > 3:
        return replace(token, role="unknown")  # What is left of an amount in words.
    if token.written == "—" and before != "time":
        return replace(token, role="comma")
    is_named = token.written != "forward" or token_at(tokens, at - 1).written in ("our", "the", "a", "my")
    if is_named and token.written in OTHER_PEOPLES_RATES:
        following = [each.role for each in tokens[at + 1 : at + 5] if each.role not in ("filler", "rate", "at")]
        if following[:1] == ["number"] and role_at(tokens, at - 1) != "code":  # The asker supplies it.
            return replace(token, role="at")
    if token.written == "or" and sum(each.role == "number" for each in tokens) > 1:
        return replace(token, role="which")
    # In Japanese, a quarter with no year is one of the financial year's.
    if token.said and token.said.part and not token.said.year and re.search(f"[{JAPANESE}]", text):
        return replace(token, said=replace(token.said, leaning="fiscal"))
    return token


def _as_time(tokens: list[Token], at: int, calendar: Calendar) -> Token | None:
    """Digits that could be a date are one, unless they stand with a currency as an amount does."""
    token = tokens[at]
    if token.role != "number" or not (said := said_in_digits(token.written, calendar.today)):
        return None
    before, after = role_at(tokens, at - 1), role_at(tokens, at + 1)
    if "times" in (before, after) or (
        after == "filler" and _COUNTER.fullmatch(tokens[at + 1].written) and not said.month and before != "time"
    ):
        return None
    is_dated = before in ("time", "in", "since", "until") or (at and tokens[at - 1].written in ("for", "of", "on"))
    is_pair_next = after == "code" and role_at(tokens, at + 2) in ("slash", "code")
    ends_a_range = before in ("until", "dash") and token_at(tokens, at - 2).written.isdecimal()
    if after == "code" and not ends_a_range and not (is_pair_next and (is_dated or role_at(tokens, at + 2) == "slash")):
        is_after_a_day = before == "time" and (tokens[at - 1].said or Said()).month
        if not (is_after_a_day and is_pair_next):
            return None
    follows_a_pair = role_at(tokens, at - 2) in ("code", "slash", "to", "in", "versus")
    if before == "code" and (
        not tokens[at - 1].written[-1].isalpha() or (not follows_a_pair and after in ("to", "in"))
    ):
        return None
    if before in ("at", "equals", "budget") and not said.month and said.year and said.year < calendar.today.year - 10:
        return None
    if (
        token.written == "2000"
        and not is_dated
        and role_at(tokens, at - 2) != "time"
        and after not in ("until", "dash")
    ):
        flaw = Refusal("amount_or_date", written="2000", amount="2,000", example="CY2000")
        return replace(token, flaw=flaw)
    return replace(token, role="time", said=said)


def _with_whole_times(tokens: list[Token], text: str) -> list[Token]:
    """Joins the pieces of each time: "end of" "Q2" "FY2025"."""
    joined: list[Token] = []
    for token in tokens:
        at = next((at for at in reversed(range(len(joined))) if joined[at].role == "time"), None)
        if token.said and at is not None and (earlier := joined[at].said):
            start, between = joined[at].start, text[joined[at].end : token.start]
            is_year_next = (
                "," not in between or (token.said.year and not token.said.month) or earlier.weekday is not None
            )
            is_near = is_year_next and _BETWEEN_PIECES.fullmatch(between)
            if is_near and (both := earlier.joined(token.said, text[start : token.end])):
                joined[at:] = [replace(token, written=both.written, start=start, said=both)]
                continue
        joined.append(token)
    return joined
