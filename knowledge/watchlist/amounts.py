"""Sums of money as people type them: 1,200,000, ¥1,200万, $1.2M."""

import re
from decimal import Decimal

from babel.numbers import list_currencies

from knowledge.language.text import fold
from knowledge.watchlist.vendor import Money

# A sign means the first of its currencies, unless the row's own currency is another of them.
_SIGNS = {
    "$": ("USD", "AUD", "CAD", "HKD", "MXN", "NZD", "SGD", "TWD"),
    "¥": ("JPY", "CNY"),
    "\\": ("JPY",),  # The yen sign of Shift JIS.
    **dict.fromkeys(("円", "日本円", "yen"), ("JPY",)),
    **dict.fromkeys(("us$", "ドル", "米ドル", "dollar", "dollars"), ("USD",)),
    **dict.fromkeys(("€", "ユーロ", "euro", "euros"), ("EUR",)),
    **dict.fromkeys(("£", "ポンド"), ("GBP",)),
    **dict.fromkeys(("元", "人民元", "rmb", "yuan"), ("CNY",)),
    **{"₩": ("KRW",), "₹": ("INR",), "nt$": ("TWD",), "hk$": ("HKD",), "s$": ("SGD",), "a$": ("AUD",)},
}
_SCALES = {
    **dict.fromkeys(("k", "thousand", "thousands", "千"), 10**3),
    **dict.fromkeys(("m", "mm", "mn", "million", "millions", "百万"), 10**6),
    **dict.fromkeys(("b", "bn", "billion", "billions"), 10**9),
    **{"万": 10**4, "千万": 10**7, "億": 10**8, "兆": 10**12},
}
_PIECE = re.compile(r"\d(?:[\d,.']|\s(?=\d{3}\b))*|[a-z]*\$|[a-z]+|[百千]?万|[千億兆円]|[^\s\d百千万億兆]+")
_EXPONENT = re.compile(r"^\d(?:[.,]\d+)?[Ee]\+?\d\d?$")  # As Excel saves a wide number in a CSV file.
_PER_YEAR = re.compile(r"(?:/ ?|\bper |\ba )(?:year|yr|年)|\bp\.a\.|^(?:約|approx\.?|about|~)")


def currency_of(written: str) -> str:
    """Raises ValueError with the cause."""
    if currencies := _currencies(fold(written).strip()):
        return currencies[0]
    raise ValueError("is not a currency; write a code such as USD")


def money_of(written: str, heading: str = "", currency: str | None = None) -> Money:
    """The column's heading may give the unit, as in "Spend (USD k)". Raises ValueError with the cause."""
    written = _EXPONENT.sub(lambda found: f"{Decimal(found[0].replace(',', '.')):.2f}", written)
    amounts: list[Decimal] = []
    signs: list[tuple[str, ...]] = []
    scales: list[int] = []
    for piece in _PIECE.findall(_PER_YEAR.sub("", fold(written))):
        if piece[0].isdecimal() and len(amounts) == len(scales):
            amounts.append(_number(piece))
        elif piece in _SCALES and len(amounts) > len(scales) and _SCALES[piece] < min(scales, default=10**13):
            amounts[-1] *= _SCALES[piece]
            scales.append(_SCALES[piece])
        elif named := _currencies(piece):
            signs.append(named)
        else:
            amounts.clear()
            break
    # 1億2000 may or may not leave out a 万.
    is_cut_short = len(amounts) > len(scales) > 0 and scales[-1] != 10**4
    if not amounts or is_cut_short or (signs and not set(signs[0]).intersection(*signs)):
        raise ValueError("is not an amount; write it like 1,200,000 or $1.2M")
    unit = _PIECE.findall(re.sub(r"[()\[\]_:,]", " ", re.sub(r"['’]000s?|\b000s", " k", fold(heading))))
    scale = 1 if scales else next((_SCALES[piece] for piece in unit if piece in _SCALES), 1)
    possible = min(signs or list(filter(None, map(_currencies, unit))), key=len, default=())
    return Money(
        amount=Decimal(f"{(sum(amounts, Decimal(0)) * scale).normalize():f}"),
        currency=possible[0] if possible and currency not in possible else currency,
    )


def _currencies(word: str) -> tuple[str, ...]:
    return _SIGNS.get(word) or ((word.upper(),) if word.upper() in list_currencies() - {"ALL"} else ())


def _number(written: str) -> Decimal:
    digits = re.sub(r"[\s']", "", written)
    if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", digits):
        raise ValueError(f"could mean {digits.replace('.', '')} or a fraction; write it without the point")
    if re.fullmatch(r"(?:\d+|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3})(?:\.\d+)?", digits):
        return Decimal(digits.replace(",", ""))
    if re.fullmatch(r"(?:\d+|\d{1,3}(?:\.\d{3})+)(?:,\d{1,2})?", digits):
        return Decimal(digits.replace(".", "").replace(",", "."))
    raise ValueError("is not an amount; write it like 1,200,000 or $1.2M")
