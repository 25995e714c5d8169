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


def round_rate(rate: Decimal, *, is_computed: bool = False) -> Decimal:
    """Six significant digits and at least two decimals. A rate as it was published loses no digit."""
    own = len(rate.normalize().as_tuple().digits)
    digits = max(own, RATE_DIGITS) if own <= _LONGEST_PUBLISHED and not is_computed else RATE_DIGITS
    return _to_places(rate, max(digits - 1 - rate.adjusted(), 2))


def rate_that_ties(rate: Decimal, given: Decimal, currency: str) -> Decimal:
    """With the fewest digits, six or more, at which the amount times the rate shown is the result shown."""
    result = round_money(given * rate, currency)
    fewest = -int(round_rate(rate, is_computed=True).as_tuple().exponent)
    longer = (_to_places(rate, places) for places in range(fewest, fewest + 20))
    return next((each for each in longer if round_money(given * each, currency) == result), rate)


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
