"""Published rates, and the cross rates that follow from them."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal

EURO = "EUR"
FIRST_DAY = date(1999, 1, 4)
# A closed day takes the last rate published within this time.
LONGEST_CLOSURE = timedelta(days=14)

Series = Mapping[date, Decimal]


@dataclass(frozen=True)
class History:
    per_euro: Mapping[str, Series]
    outage: str | None = None
    """Why the service could not be asked, in which case days may be missing."""

    def has(self, currency: str) -> bool:
        return currency == EURO or bool(self.per_euro.get(currency))

    def pair(self, base: str, quote: str) -> dict[date, Decimal]:
        """The price of one `base` in `quote`, oldest first, on the days when both were published."""
        bases, quotes = self.per_euro.get(base, {}), self.per_euro.get(quote, {})
        if base == EURO:
            return dict(sorted(quotes.items()))
        if quote == EURO:
            return {day: 1 / bases[day] for day in sorted(bases)}
        return {day: quotes[day] / bases[day] for day in sorted(bases) if day in quotes}


def last_day(series: Series, until: date) -> date | None:
    """The day whose rate holds on `until`."""
    days = (until - timedelta(days=back) for back in range(LONGEST_CLOSURE.days + 1))
    return next((day for day in days if day in series), None)
