"""Published rates, and the cross rates that follow from them."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal

EURO = "EUR"
FIRST_DAY = date(1999, 1, 4)
# A closed day takes the last rate published within this time.
LONGEST_CLOSURE = timedelta(days=14)

Series = Mapping[date, Decimal]
CurrencyPair = tuple[str, str]


@dataclass(frozen=True)
class History:
    per_euro: Mapping[str, Series]
    outage: str | None = None
    """Why the service could not be asked, in which case days may be missing."""
    direct: Mapping[CurrencyPair, Series] = field(default_factory=dict)
    """Pairs in the provider's own digits, where it does not publish against the euro."""
    stand_ins: Mapping[CurrencyPair, tuple[str, Series]] = field(default_factory=dict)
    """Pairs that the provider lacks, each with the provider that has it."""

    def provider_of(self, pair: CurrencyPair, usual: str) -> str:
        return self.stand_ins[pair][0] if pair in self.stand_ins else usual

    def newest(self, until: date) -> date | None:
        everything = (*self.per_euro.values(), *self.direct.values(), *(each for _, each in self.stand_ins.values()))
        return max((day for series in everything for day in series if day <= until), default=None)

    def has(self, currency: str) -> bool:
        return currency == EURO or bool(self.per_euro.get(currency))

    def pair(self, base: str, quote: str) -> dict[date, Decimal]:
        """The price of one `base` in `quote`, oldest first, on the days when both were published."""
        if (base, quote) in self.stand_ins:
            return dict(self.stand_ins[base, quote][1])
        if (base, quote) in self.direct:
            return dict(sorted(self.direct[base, quote].items()))
        bases, quotes = self.per_euro.get(base, {}), self.per_euro.get(quote, {})
        if base == EURO:
            return dict(sorted(quotes.items()))
        if quote == EURO:
            return {day: 1 / bases[day] for day in sorted(bases)}
        return {day: quotes[day] / bases[day] for day in sorted(bases) if day in quotes}


ReadRates = Callable[[Collection[CurrencyPair], date, date], History]


def last_day(series: Series, until: date) -> date | None:
    """The day whose rate holds on `until`."""
    days = (until - timedelta(days=back) for back in range(LONGEST_CLOSURE.days + 1))
    return next((day for day in days if day in series), None)
