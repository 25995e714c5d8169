"""Keeps what was fetched, and asks the service only for the days that it lacks."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal

from sqlalchemy import select

from knowledge.rates.frankfurter import Frankfurter, RatesUnavailable
from knowledge.rates.history import EURO, FIRST_DAY, LONGEST_CLOSURE, History, Series
from knowledge.rates.tables import rates
from knowledge.store.database import Database, insert_into
from knowledge.store.schema import now

ASK_AGAIN_AFTER = timedelta(minutes=10)
_FEW_DAYS = timedelta(days=45)


@dataclass(frozen=True)
class Rates:
    database: Database
    service: Frankfurter

    @property
    def _key(self) -> str:
        provider, base = self.service.provider, self.service.base
        return provider if base == EURO else f"{provider}/{base}"

    def read(self, currencies: Collection[str], first: date, last: date) -> History:
        first = max(first, FIRST_DAY)
        found, lacking = self._stored(set(currencies) - {self.service.base}, first, last)
        # Short and long gaps are fetched apart, so that a new currency does not refetch the history of the others.
        short = {currency: days for currency, days in lacking.items() if days[-1] - days[0] <= _FEW_DAYS}
        long = {currency: days for currency, days in lacking.items() if currency not in short}
        try:
            for wanted in filter(None, (short, long)):
                for currency, series in self._fetch(wanted).items():
                    found[currency] |= {day: series[day] for day in wanted[currency] if day in series}
        except RatesUnavailable as error:
            return History(found, outage=error.cause)
        return History(found)

    def _stored(
        self, currencies: set[str], first: date, last: date
    ) -> tuple[dict[str, dict[date, Decimal]], dict[str, list[date]]]:
        """The rates that are known, and the days that are not."""
        query = select(rates.c.currency, rates.c.day, rates.c.per_euro).where(
            rates.c.provider == self._key,
            rates.c.currency.in_(currencies),
            rates.c.day.between(first, last),
            rates.c.ask_again_at.is_(None) | (rates.c.ask_again_at > now()),
        )
        span = {first + timedelta(days=offset) for offset in range((last - first).days + 1)}
        found: dict[str, dict[date, Decimal]] = {currency: {} for currency in currencies}
        lacking = {currency: set(span) for currency in currencies}
        with self.database.transaction() as sql:
            for currency, day, per_euro in sql.execute(query).all():
                lacking[currency].remove(day)
                if per_euro:
                    found[currency][day] = Decimal(per_euro)
        return found, {currency: sorted(days) for currency, days in lacking.items() if days}

    def _fetch(self, wanted: Mapping[str, list[date]]) -> Mapping[str, Series]:
        first, last = min(days[0] for days in wanted.values()), max(days[-1] for days in wanted.values())
        # Only a later rate proves that a day was closed, and not just late.
        fetched = self.service.fetch(wanted, first, max(last, min(last + LONGEST_CLOSURE, now().date())))
        newest = max((day for series in fetched.values() for day in series), default=FIRST_DAY)
        soon = now() + ASK_AGAIN_AFTER
        rows = []
        for currency, series in sorted(fetched.items()):
            settled = max([newest - LONGEST_CLOSURE, *series])
            rows += [
                {
                    "provider": self._key,
                    "currency": currency,
                    "day": day,
                    "per_euro": str(series[day]) if day in series else None,
                    "ask_again_at": soon if day > settled else None,
                }
                for day in wanted[currency]
            ]
        with self.database.transaction() as sql:
            insert = insert_into(sql, rates)
            changes = {"per_euro": insert.excluded.per_euro, "ask_again_at": insert.excluded.ask_again_at}
            key, unpublished = list(rates.primary_key), rates.c.per_euro.is_(None)
            sql.execute(insert.on_conflict_do_update(index_elements=key, set_=changes, where=unpublished), rows)
        return fetched
