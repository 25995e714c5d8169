"""Reads a watch list's spend and currency cells."""

import re
from decimal import Decimal

from knowledge.language.amounts import read_money, unit_in
from knowledge.language.currencies import possible_codes
from knowledge.language.errors import NotUnderstood
from knowledge.language.text import fold
from knowledge.watchlist.problems import Unusable
from knowledge.watchlist.vendor import Money

_EXPONENT = re.compile(r"^\d(?:[.,]\d+)?[Ee]\+?\d\d?$")  # As Excel saves a wide number in a CSV file.
_PER_YEAR_OR_ABOUT = re.compile(r"(?:/ ?|\bper |\ba )(?:year|yr|年)|\bp\.a\.|^(?:約|approx\.?|about|~)")


def currency_of(written: str) -> str:
    if currencies := possible_codes(fold(written).strip()):
        return currencies[0]
    raise Unusable("bad_currency")


def money_of(written: str, heading: str = "", currency: str | None = None) -> Money:
    """The column's heading may give the unit, as in "Spend (USD k)". Raises `Unusable`.

    A sign such as $ means the row's `currency` if that is written with the same sign.
    """
    written = _EXPONENT.sub(lambda found: f"{Decimal(found[0].replace(',', '.')):.2f}", written)
    try:
        money = read_money(_PER_YEAR_OR_ABOUT.sub("", fold(written)))
    except NotUnderstood as error:
        if error.reason == "ambiguous_amount":
            raise Unusable("ambiguous_spend", large=str(error.details["large"])) from error
        raise Unusable("bad_spend") from error
    unit = unit_in(fold(heading))
    amount = money.value if money.has_scale else money.value * unit.scale
    possible = money.currencies or unit.currencies
    return Money(
        amount=Decimal(f"{amount.normalize():f}"),
        currency=possible[0] if possible and currency not in possible else currency,
    )
