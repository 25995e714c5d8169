"""Numbers in figures, words and kanji.

`read_number` takes text that must be one number, and refuses to guess. `find_numbers` picks them out of prose.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

from knowledge.language.errors import NotUnderstood

_BELOW_TWENTY = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: value for value, word in enumerate(_BELOW_TWENTY.split())}
_WORDS |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
_KANJI_DIGITS = {digit: value for value, digit in enumerate("〇一二三四五六七八九")}
# Contracts and work rules use forms that a pen stroke cannot alter.
_FORMAL = str.maketrans("壱弐参伍拾阡萬", "一二三五十千万")
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_LATER_ORDINALS = {f"{word}th": value for word, value in _WORDS.items() if 10 < value < 20 and value != 12}
_ORDINAL_VALUES = {word: value for value, word in enumerate(ORDINALS, 1)} | _LATER_ORDINALS
_ORDINAL_VALUES |= {"twelfth": 12, "twentieth": 20, "thirtieth": 30}
ORDINAL = rf"\b(?:(?:twenty|thirty)-)?(?:{'|'.join(_ORDINAL_VALUES)})\b"

SCALES = {
    name: scale
    for scale, names in {
        10: "十",
        12: "dozen",
        100: "hundred 百",
        10**3: "thousand thousands k 千",
        10**4: "万",
        10**6: "million millions m mm mn",
        10**8: "億",
        10**9: "billion billions b bn",
        10**12: "trillion 兆",
    }.items()
    for name in names.split()
}
# These build up a group, which a later scale multiplies as a whole: 3千5百万, "two hundred thousand".
_GROUP_SCALES = ("十", "百", "千", "hundred")
KANJI_SCALES = "".join(name for name in SCALES if not name.isascii())
KANJI_NUMERALS = "".join(_KANJI_DIGITS) + KANJI_SCALES

FIGURE = r"(?:\d{1,3}(?:[ '’_]\d{3}(?!\d))+(?:[.,]\d+)?|\.?\d+(?:[.,]\d+)*)"
"""Matches digits with any grouping, valid or not, so that a mistyped figure is refused whole."""
# Each valid way to group digits, with the decimal mark that goes with it.
_GROUPINGS = (
    (r"\d*(?:\.\d+)?", "."),
    (r"[1-9]\d{0,2}([, '’_])\d{3}(?:\1\d{3})*(?:\.\d+)?", "."),
    (r"[1-9]\d?(?:,\d\d)+,\d{3}(?:\.\d+)?", "."),  # India: 12,34,567.
    (r"\d+,(?!\d{3}$)\d+|0,\d+", ","),
    (r"[1-9]\d{0,2}([. '’_])\d{3}(?:\1\d{3})*(?:,\d+)?", ","),
)
_TYPED_PART = re.compile(rf"{FIGURE}|[a-z]+|\S")

# In prose a space or a second point separates two numbers, so only commas group digits.
_PROSE_FIGURE = r"(?:\d+(?:,\d{3}(?!\d))*(?:\.\d+)?|(?<![\w.)])\.\d+)"
_SCALE_WORD = r"(?:dozen|hundred|thousand|million|billion|trillion)"
_BELOW_100 = rf"(?:(?:{'|'.join(_TENS.split())})[- ])?(?:{'|'.join(_WORDS)})\b"
# "5m" is five million only after a currency sign, and kanji are a number only before a counter: not in 一緒.
_IN_PROSE = re.compile(
    rf"""
      (?:{_PROSE_FIGURE}[百千万億兆]+)+{_PROSE_FIGURE}?
    | (?:(?<=[$€£¥])|(?<=usd\s|eur\s|gbp\s|jpy\s)){_PROSE_FIGURE}(?:m|mn|b)\b
    | {_PROSE_FIGURE}(?:\s{_SCALE_WORD}\b|k(?![a-z])|bn\b)?
    | (?!一時(?:的|[金停帰保休中]))[〇一二三四五六七八九十百千][〇一二三四五六七八九十百千万億]{{0,24}}
      (?=[日円年月週時人名回件個歳泊%割倍秒台枚社階条桁項章]|[かヶカケ箇]月|営業日|労働日|ドル|ユーロ|パーセント|キロ
        |(?<!十)分|(?<=[二三四五六]十)分|分(?:間|以内|前|の))
    | \b(?:{_BELOW_100}|a(?=\s{_SCALE_WORD}\b))(?:\s{_SCALE_WORD}\b(?:(?:\sand)?\s{_BELOW_100})?)*
    """,
    re.VERBOSE,
)
_PROSE_PART = re.compile(rf"{_PROSE_FIGURE}|[a-z]+|\w")

_Part = Decimal | str
"""A figure's value, or a number word, a kanji digit or a scale."""


@dataclass(frozen=True)
class FoundNumber:
    value: Decimal
    written: str
    start: int
    end: int


def find_numbers(text: str) -> Iterator[FoundNumber]:
    for match in _IN_PROSE.finditer(text.translate(_FORMAL)):
        parts = _PROSE_PART.findall(re.sub("^a ", "one ", match[0]).replace(" and ", " "))
        value = _add_up(Decimal(part.replace(",", "")) if part[-1].isdecimal() else part for part in parts)
        yield FoundNumber(value, match[0], *match.span())


def read_number(written: str, *, decimals_expected: bool = False) -> Decimal:
    """Reads `1,200.50`, `1 200,5`, `1.2m`, `1億2000万` or `三千`, with no sign. Raises NotUnderstood.

    `1,234` is over a thousand, as in English and Japanese. In much of Europe so is `1.234`, and `1,2345` may be a
    misplaced comma, so those two are refused unless that many decimals are expected.
    """
    parts = _TYPED_PART.findall(written)
    values = [_read_figure(part, decimals_expected) if part[-1].isdecimal() else part for part in parts]
    if not _is_one_number(parts) or None in values:
        raise NotUnderstood("bad_amount", written=written)
    return _add_up(value for value in values if value is not None)


def ordinal_value(written: str) -> int:
    """Takes what `ORDINAL` matches."""
    tens, _, last = written.rpartition("-")
    return _WORDS.get(tens, 0) + _ORDINAL_VALUES[last]


def has_scale(written: str) -> bool:
    return any(part in SCALES for part in _TYPED_PART.findall(written))


def _read_figure(figure: str, decimals_expected: bool) -> Decimal | None:
    if not decimals_expected:
        if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", figure):
            raise NotUnderstood("ambiguous_amount", written=figure, large=figure.replace(".", ""), small=f"{figure}0")
        if re.fullmatch(r"[1-9]\d*,\d{4,}", figure):
            return None
    for grouping, mark in _GROUPINGS:
        if re.fullmatch(grouping, figure):
            return Decimal(re.sub(rf"[^\d{mark}]", "", figure).replace(mark, "."))
    return None


def _is_one_number(parts: Sequence[str]) -> bool:
    """False for two numbers side by side, for scales out of order, and for 1億2000, which may leave out a 万."""
    kinds = "".join(map(_kind, parts))
    # Either figures that each have an English scale, or figures and kanji digits between kanji scales.
    if not kinds or not re.fullmatch(r"(?:fe)+|(?:f|d*)(?:s(?:f|d*))*", kinds):
        return False
    groups: list[list[int]] = [[]]
    large: list[int] = []
    for part in parts:
        if part in _GROUP_SCALES:
            groups[-1].append(SCALES[part])
        elif part in SCALES:
            large.append(SCALES[part])
            groups.append([])
    is_in_order = all(one > other for scales in (large, *groups) for one, other in pairwise(scales))
    has_remainder = parts[-1] in _GROUP_SCALES or parts[-1] not in SCALES
    lacks_a_count = any(
        one in SCALES and one not in _GROUP_SCALES and other in "万億兆" for one, other in pairwise(parts)
    )
    return is_in_order and not lacks_a_count and not (has_remainder and large and large[-1] > SCALES["万"])


def _kind(part: str) -> str:
    """`f` for a figure, `d` for a kanji digit, `s` for a kanji scale and `e` for an English one."""
    if part in SCALES:
        return "e" if part.isascii() else "s"
    return "f" if part[-1].isdecimal() else "d" if part in _KANJI_DIGITS else "?"


def _add_up(parts: Iterable[_Part]) -> Decimal:
    total = group = Decimal(0)
    count: Decimal | None = None
    for position, part in enumerate(parts):
        if isinstance(part, Decimal):
            count = part
        elif part in _WORDS:
            count = (count or Decimal(0)) + _WORDS[part]
        elif part in _KANJI_DIGITS:
            count = (count or Decimal(0)) * 10 + _KANJI_DIGITS[part]
        elif part in _GROUP_SCALES:
            group, count = group + (1 if count is None else count) * SCALES[part], None
        else:
            multiplier = group + (count or 0) if position else 1  # 万円 is 一万円.
            total, group, count = total + multiplier * SCALES[part], Decimal(0), None
    return total + group + (count or 0)
