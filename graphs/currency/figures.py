"""How far figures are rounded. Each is computed from unrounded rates and rounded once, half up."""

from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Literal

from babel.numbers import get_currency_precision
from dateutil.relativedelta import relativedelta

Span = Literal["1d", "3m", "1y", "3y"]
SPANS: dict[Span, relativedelta] = {
    "1d": relativedelta(days=1),
    "3m": relativedelta(months=3),
    "1y": relativedelta(years=1),
    "3y": relativedelta(years=3),
}

RATE_DIGITS = 6
_LONGEST_PUBLISHED = 8
_ROUNDING = Context(prec=60, rounding=ROUND_HALF_UP)


def round_rate(rate: Decimal) -> Decimal:
    """Six significant digits and at least two decimals. A rate as it was published loses no digit."""
    own = len(rate.normalize().as_tuple().digits)
    digits = max(own, RATE_DIGITS) if own <= _LONGEST_PUBLISHED else RATE_DIGITS
    return _to_places(rate, max(digits - 1 - rate.adjusted(), 2))


def round_money(amount: Decimal, currency: str) -> Decimal:
    """To the currency's smallest unit, unless that would leave a single digit or none."""
    places = get_currency_precision(currency)
    return _to_places(amount, places if amount.adjusted() + places >= 1 else 2 - amount.adjusted())


def pad_money(amount: Decimal, currency: str) -> Decimal:
    """An amount as it was given, with the currency's decimals at least."""
    return _to_places(amount, max(get_currency_precision(currency), -int(amount.normalize().as_tuple().exponent)))


def change_percent(old: Decimal, new: Decimal) -> Decimal:
    # Adding zero turns -0.00 into 0.00.
    return _to_places((new / old - 1) * 100, 2) + 0


def _to_places(value: Decimal, places: int) -> Decimal:
    return value.quantize(Decimal(1).scaleb(-places), context=_ROUNDING)
