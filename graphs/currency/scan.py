"""Cuts any text into the currencies, numbers, dates and other words that it holds."""

import re
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from graphs.currency.request import LARGEST_AMOUNT, LONGEST_AMOUNT, Refusal
from knowledge.language import currencies
from knowledge.language.amounts import AMOUNT, MINUS, read_amount
from knowledge.language.dates import Period, period_at
from knowledge.language.errors import NotUnderstood
from knowledge.language.numbers import has_scale
from knowledge.language.text import JAPANESE, Language, fold


@dataclass(frozen=True)
class Code:
    code: str
    written: str


@dataclass(frozen=True)
class Number:
    written: str


@dataclass(frozen=True)
class Word:
    written: str


Token = Code | Number | Period | Word

# Japanese has no spaces, so the words that may stand around a request are listed. Longer ones come first.
JAPANESE_FILLER = """
を教えてください 教えてください 教えて ください お願いします になりますか になる でしょうか ですか でしたか でした です
にすると に換算すると に換算して すると いくら どのくらい どれくらい 為替 レート 相場 換算 両替 最新 現在 時点 から まで
分 今 何 対 は を に の で と が も へ か"""
MONTHLY_WORDS = """monthly csv average averages month-end month-ends 月次 月別 月末 月中平均 月平均 平均"""
ALERT_WORDS = """アラート 通知して 通知 を超えたら 超えたら を上回ったら を下回ったら を割ったら
になったら 動いたら 以上 以下 変動 超"""

_LISTED = sorted(f"{JAPANESE_FILLER} {MONTHLY_WORDS} {ALERT_WORDS}".split(), key=len, reverse=True)
_WORD = re.compile(rf"(?:{'|'.join(_LISTED)})(?<![a-z])|[a-z]+(?:['’]s|-ends?)?|[ァ-ヺー]+|[{JAPANESE}]|[^\W\d_]+|\S")
_PUNCTUATION = re.compile(
    r"""[\s,、。?!:;/=→⇒~〜&+()「」"'`*・_]+|"""
    r"""[-–—]+>?(?![\d.〇一二三四五六七八九十百千])|(?<=[a-z\d])[-–—]|=>|\.(?!\d)|(?<=[a-z])\."""
)
_UNIT = r"[^\s\d()-]{1,8}"
_MINUS_FIRST = re.compile(rf"(?<![a-z\dァ-ヺー円]){MINUS}({_UNIT}) ?(?=\.?\d)")
_MAYBE_NEGATIVE = re.compile(
    rf"\((?!(?:19|20)\d\d\))(?P<before>{_UNIT})? ?(?P<enclosed>\d[\d,]*(?:\.\d+)?) ?(?P<after>{_UNIT})?\)"
    r"|(?<![\d/.,-])(?P<trailed>\d[\d,]*(?:\.\d+)?)-(?= \D|$)"
)


def scan(text: str, today: date) -> list[Token]:
    """Raises Refusal for a date that is impossible or ambiguous, and for an amount whose sign is unclear.

    A code in any letter case counts, so in free text `try` and `all` come back as currencies.
    """
    text = _with_plain_signs(" ".join(fold(text).split()))
    tokens: list[Token] = []
    position = 0
    while position < len(text):
        try:
            found, position = _next(text, position, today)
        except NotUnderstood as error:
            raise Refusal(error.reason, **error.details) from error
        tokens += found
    return tokens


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
    return amount


def language_of_request(text: str, default: Language) -> Language:
    """Codes and figures belong to no language."""
    if re.search(f"[{JAPANESE}]", fold(text)):
        return "ja"
    words = re.findall("[a-z]{2,}", fold(text))
    return "en" if any(not _codes_in(word) and word != "csv" for word in words) else default


def _with_plain_signs(text: str) -> str:
    """`-$100` becomes `$ -100`. Accounts also write (100) and 100-, but so does anyone who means 100."""
    text = _MINUS_FIRST.sub(lambda found: f"{found[1]} -" if _is_currency(found[1]) else found[0], text)
    for found in _MAYBE_NEGATIVE.finditer(text):
        if all(_is_currency(unit) for unit in found.group("before", "after") if unit):
            raise Refusal("unclear_sign", written=found[0], amount=found["enclosed"] or found["trailed"])
    return text


def _is_currency(written: str) -> bool:
    return bool(currencies.name_pattern().fullmatch(written) or _codes_in(written))


def _next(text: str, position: int, today: date) -> tuple[list[Token], int]:
    if match := _PUNCTUATION.match(text, position):
        return [], match.end()
    if dated := period_at(text, position, today):
        return [dated[0]], dated[1]
    if match := currencies.name_pattern().match(text, position):
        return [Code(currencies.names()[match["name"]], match[0])], match.end()
    if match := AMOUNT.match(text, position):
        return [Number(match[0])], match.end()
    match = _WORD.match(text, position)
    assert match
    return [Code(code, match[0]) for code in _codes_in(match[0])] or [Word(match[0])], match.end()


def _codes_in(word: str) -> list[str]:
    """One code, or two written as a pair: `usdjpy`."""
    parts = [word[start : start + 3].upper() for start in range(0, len(word), 3)]
    return parts if len(parts) <= 2 and currencies.codes().issuperset(parts) else []
