"""Amounts as people type them. The text is folded."""

import re
from decimal import Decimal

from graphs.checks.numbers import numbers_in
from graphs.currency.request import Refusal

LARGEST = Decimal(10) ** 15
MINUS = "[-−–▲△]"
"""The triangles are those of Japanese accounts."""

_SCALES = {"k": 3, "thousand": 3, "m": 6, "mm": 6, "mn": 6, "million": 6, "b": 9, "bn": 9, "billion": 9}
_FIGURE = r"(?:\d{1,3}(?:[ '’_]\d{3}(?!\d))+(?:[.,]\d+)?|\.?\d+(?:[.,]\d+)*)"
_KANJI = "〇一二三四五六七八九十百千万億兆"
AMOUNT = re.compile(
    rf"""(?P<minus>(?<![a-z\d]){MINUS})?(?:
        (?P<japanese>(?:{_FIGURE}[百千万億兆]+)+(?:{_FIGURE})?|[{_KANJI}]+)
      | (?P<figure>{_FIGURE})(?:\s?(?P<scale>{"|".join(_SCALES)})(?![a-z$]))?
    )""",
    re.VERBOSE,
)
# Each way to group digits, with the decimal mark that goes with it. The second is India's.
_STYLES = (
    (r"(?:\d*|[1-9]\d{0,2}(?:[, '’_]\d{3})+)(?:\.\d+)?", "."),
    (r"[1-9]\d?(?:,\d\d)+,\d{3}(?:\.\d+)?", "."),
    (r"(?:\d+,(?!\d{3}$)\d+|0,\d+|[1-9]\d{0,2}(?:[. '’_]\d{3})+(?:,\d+)?)", ","),
)


def read_amount(written: str, *, decimals_expected: bool = False) -> Decimal:
    """`1,234` is over a thousand, as in English and Japanese. `1.234` is that too in much of Europe, and money
    seldom has three decimals, so it is refused unless they are expected."""
    match = AMOUNT.fullmatch(written)
    if not match or len(written) > 40:
        raise Refusal("bad_amount", written=written)
    if japanese := match["japanese"]:
        values = numbers_in(f"{'一' if japanese[0] in '百千万億兆' else ''}{japanese}円")
        value = values.pop() if len(values) == 1 else None
    else:
        figure = match["figure"]
        if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", figure) and not (decimals_expected or match["scale"]):
            raise Refusal("ambiguous_amount", written=figure, large=figure.replace(".", ""), small=f"{figure}0")
        value = _plain(figure)
        value = value and value * 10 ** _SCALES.get(match["scale"], 0)
    if not value or value >= LARGEST:
        raise Refusal("bad_amount", written=written)
    return -value if match["minus"] else value


def _plain(figure: str) -> Decimal | None:
    for style, mark in _STYLES:
        if re.fullmatch(style, figure):
            return Decimal(re.sub(rf"[^\d{mark}]", "", figure).replace(mark, "."))
    return None
