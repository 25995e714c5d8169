"""Amounts of money as people type them: -1,200.50, ¥1,200万, $1.2m."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

from knowledge.language.currencies import name_pattern, possible_codes
from knowledge.language.errors import NotUnderstood
from knowledge.language.numbers import FIGURE, KANJI_NUMERALS, KANJI_SCALES, SCALES, has_scale, read_number
from knowledge.language.text import JAPANESE

MINUS = "[-−–▲△]"
"""Japanese accounts write a minus as a triangle."""

AMOUNT = re.compile(
    rf"""(?:(?<![a-z\d]){MINUS})?(?:
        (?:{FIGURE}[百千万億兆]+)+{FIGURE}?
      | [{KANJI_NUMERALS}]+
      | {FIGURE}(?:\s?(?:{"|".join(filter(str.isascii, SCALES))})(?![a-z$]))?
    )""",
    re.VERBOSE,
)
"""Finds where an amount ends in a longer text. `read_amount` then says whether it is valid."""


@dataclass(frozen=True)
class Unit:
    """What is written around a figure."""

    scale: int = 1
    currencies: tuple[str, ...] = ()
    """The codes that it may mean, the likeliest first. Empty if it names no currency."""


@dataclass(frozen=True)
class WrittenMoney:
    value: Decimal
    currencies: tuple[str, ...]
    """The codes that it may mean, the likeliest first. Empty if it names no currency."""
    has_scale: bool


def read_amount(written: str, *, decimals_expected: bool = False) -> Decimal:
    """A number that may have a minus, and no currency. Raises NotUnderstood."""
    number = re.sub(f"^{MINUS}", "", written)
    value = _read_or_refuse(number, written, decimals_expected=decimals_expected)
    return value if number == written else -value


def read_money(written: str) -> WrittenMoney:
    """A number with no minus, and any signs, names or codes that agree on its currency. Raises NotUnderstood."""
    pieces = _pieces(written)
    named = [codes for codes in map(possible_codes, pieces) if codes]
    # Two spaces, because one would join "5" and "000" into one figure.
    number = "  ".join(piece for piece in pieces if not possible_codes(piece))
    is_unit_alone = not number.strip(KANJI_SCALES)  # 千円 may only say what the other cells are counted in.
    if is_unit_alone or (named and not set(named[0]).intersection(*named)):
        raise NotUnderstood("bad_amount", written=written)
    value = _read_or_refuse(number, written, decimals_expected=False)
    return WrittenMoney(value, min(named, key=len, default=()), has_scale(number))


def unit_in(heading: str) -> Unit:
    """The unit that a column's heading gives its figures: "spend (usd '000)", 取引額(百万円)."""
    pieces = _pieces(re.sub(r"[()\[\]_:,]", " ", re.sub(r"['’]000s?|\b000s", " k", heading)))
    scales = (_scale_of(piece) for piece in pieces)
    return Unit(
        scale=next((scale for scale in scales if scale >= 1000), 1),
        currencies=min(filter(None, map(possible_codes, pieces)), key=len, default=()),
    )


def _read_or_refuse(number: str, written: str, *, decimals_expected: bool) -> Decimal:
    """A bad amount is quoted whole, as it was written, and not only its number."""
    try:
        return read_number(number, decimals_expected=decimals_expected)
    except NotUnderstood as error:
        if error.reason == "bad_amount":
            error.details["written"] = written
        raise


def _scale_of(piece: str) -> int:
    if re.fullmatch("[十百千][万億兆]", piece):
        return SCALES[piece[0]] * SCALES[piece[1]]
    return SCALES.get(piece, 1)


def _pieces(text: str) -> list[str]:
    return [match[0] for match in _piece_pattern().finditer(" ".join(text.split()))]


@cache
def _piece_pattern() -> re.Pattern[str]:
    # A name must not be the start of a longer Japanese word, as 元 is of 元請.
    name = rf"{name_pattern().pattern}(?:(?<![ァ-ヺー元])|(?![{JAPANESE}]))"
    return re.compile(rf"{FIGURE}|[{KANJI_NUMERALS}]+|{name}|[a-z]+|[^\s\d{KANJI_SCALES}]+")
