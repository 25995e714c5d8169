from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal
from typing import Literal

from knowledge.value import Value

Criticality = Literal["high", "middle", "low"]


class Money(Value):
    amount: Decimal
    currency: str | None
    """None if the watch list does not say."""


class Vendor(Value):
    name: str
    aliases: tuple[str, ...] = ()
    sites: tuple[str, ...] = ()
    regions: tuple[str, ...] = ()
    """What only says where a site is: the "Taiwan" of "Hsinchu, Taiwan"."""
    supplies: tuple[str, ...] = ()
    criticality: Criticality | None = None
    currency: str | None = None
    """The ISO code that we pay it in."""
    spend: tuple[Money, ...] = ()
    """One amount for each of the vendor's rows that differs."""

    @property
    def names(self) -> tuple[str, ...]:
        return self.name, *self.aliases

    @property
    def rank(self) -> int:
        """Sorts the most critical first."""
        return ("high", "middle", "low").index(self.criticality or "middle")


def total_of(spend: Iterable[Money]) -> str:
    """As in "1,200 USD + 300 EUR". Currencies are kept apart."""
    totals: defaultdict[str | None, Decimal] = defaultdict(Decimal)
    for money in spend:
        totals[money.currency] += money.amount
    return " + ".join(f"{amount.normalize():,f} {currency or ''}".strip() for currency, amount in totals.items())
