"""Pairs from the team's provider, in its own digits, and from a second one where the first has none."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

from knowledge.rates.frankfurter import Frankfurter
from knowledge.rates.history import LONGEST_CLOSURE, CurrencyPair, History, Series
from knowledge.rates.store import Rates
from knowledge.store.database import Database

_AGAINST_THE_EURO = {"ECB", "BDI"}


@dataclass(frozen=True)
class Providers:
    database: Database
    first: Frankfurter
    second: Frankfurter | None = None

    def read(self, pairs: Collection[CurrencyPair], first: date, last: date) -> History:
        """Both currencies of a pair always come from one provider."""
        history = self._from(self.first, pairs, first, last)
        due = (history.newest(last) or last) - LONGEST_CLOSURE
        ends = {pair: max(history.pair(*pair), default=date.min) for pair in pairs}
        lacking = [pair for pair, end in ends.items() if end < due]
        if not lacking or not self.second or self.second.provider == self.first.provider:
            return history
        other = self._from(self.second, lacking, first, last)
        stand_ins = {
            pair: (self.second.provider, series)
            for pair in lacking
            if (series := other.pair(*pair)) and max(series) > ends[pair]
        }
        return replace(history, stand_ins=stand_ins, outage=history.outage or other.outage)

    def _from(self, service: Frankfurter, pairs: Collection[CurrencyPair], first: date, last: date) -> History:
        history = Rates(self.database, service).read({code for pair in pairs for code in pair}, first, last)
        if service.provider in _AGAINST_THE_EURO:
            return history
        # The service rounds every pair but those that the provider publishes, and does not say which those are.
        both_ways = {*pairs, *((quote, base) for base, quote in pairs)}
        sent: dict[CurrencyPair, Series] = {}
        outage = history.outage
        for base in sorted({base for base, _ in both_ways}):
            quotes = {quote for one, quote in both_ways if one == base}
            found = Rates(self.database, replace(service, base=base)).read(quotes, first, last)
            sent |= {(base, quote): series for quote, series in found.per_euro.items()}
            outage = outage or found.outage
        direct = {(base, quote): _as_published(sent[base, quote], sent[quote, base]) for base, quote in pairs}
        return replace(history, direct={pair: series for pair, series in direct.items() if series}, outage=outage)


def _as_published(asked: Series, inverse: Series) -> Series:
    """The published one of the two is that from which the other follows."""
    if not inverse or (asked and _gives(asked, inverse) and (min(asked.values()) >= 1 or not _gives(inverse, asked))):
        return asked
    if _gives(inverse, asked) or min(inverse.values()) >= 1:
        return {day: 1 / rate for day, rate in inverse.items()}
    return asked


def _gives(origin: Series, rounded: Series) -> bool:
    places = max((-int(rate.as_tuple().exponent) for rate in rounded.values()), default=0)
    return all(
        abs(1 / origin[day] - rate) <= Decimal("0.5").scaleb(-places) for day, rate in rounded.items() if day in origin
    )
