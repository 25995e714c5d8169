"""Rates that are not the market's: finds the one that is meant, converts at it, and sets the market beside it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import combinations

from graphs.currency.figures import change_percent, pad_money, round_money, round_rate
from graphs.currency.outcome import Against, Conversion, Converted, Note, Quoted, Total
from graphs.currency.request import ConversionRequest, Leg, OwnRate, Refusal
from knowledge.errors import JibikiError
from knowledge.language.dates import Period
from knowledge.rates.history import History
from knowledge.rates.own import ALWAYS, BANK_KINDS, Entry, find
from knowledge.watchlist.vendor import Vendor

# A rate this many times off the market's is a typing mistake, or is for 100 units.
_FARTHEST = 3
# Within this, a rate is believed the way round that it was written.
_PLAUSIBLE = Decimal("1.35")
# Dealers name the earlier one first. Near parity, the market's level cannot tell 1.05 from its inverse.
_DEALERS_ORDER = ("EUR", "GBP", "AUD", "NZD", "USD", "CAD", "CHF", "SGD")
_AS_DEALERS_QUOTE = set(combinations(_DEALERS_ORDER, 2))


@dataclass(frozen=True)
class Books:
    """What only the company's own people may read. Both raise JibikiError for a file that cannot be read."""

    own_rates: Callable[[], Sequence[Entry]]
    vendors: Callable[[], Sequence[Vendor]]


@dataclass(frozen=True)
class OwnRates:
    wanted: OwnRate
    entries: Sequence[Entry] = ()

    @property
    def lacks_bank_rates(self) -> bool:
        kind = self.wanted.kind
        return kind in BANK_KINDS and not self.wanted.value and not any(each.kind == kind for each in self.entries)

    def quoted(self, leg: Leg, period: Period, market: Decimal | None) -> Quoted | None:
        """`market` prices the leg's base, and settles which way round the rate is meant. Raises Refusal."""
        wanted = self.wanted
        if wanted.value:
            base, quote = leg.pair[::-1] if wanted.unit == leg.base else leg.pair
            entry: Entry | None = Entry(base, quote, wanted.value, ALWAYS, wanted.kind, is_directed=bool(wanted.unit))
        else:
            assert wanted.kind
            entry = find(self.entries, wanted.kind, leg.pair, period)
        if entry is None:
            return None
        base, quote = entry.base, entry.quote
        if market is not None:
            market = market if base == leg.base else 1 / market
            as_written, turned = _times_off(entry.rate, market), _times_off(entry.rate, 1 / market)
            is_believed = as_written < _PLAUSIBLE and (entry.is_directed or (base, quote) in _AS_DEALERS_QUOTE)
            if turned < as_written and not is_believed and not (entry.is_directed and wanted.value):
                base, quote, market = quote, base, 1 / market
            if _times_off(entry.rate, market) > _FARTHEST:
                raise Refusal("far_rate", rate=f"{entry.rate:,f}", market=f"1 {base} = {round_rate(market):,f} {quote}")
        elif not entry.is_directed and wanted.value and leg.quote != wanted.unit:
            raise Refusal("rate_needs_pair", rate=f"{entry.rate:,f}")
        is_mean = len(entry.rate.as_tuple().digits) > 12
        return Quoted(
            base=base,
            quote=quote,
            rate=round_rate(entry.rate) if is_mean else entry.rate,
            kind=wanted.kind,
            period=None if entry.period == ALWAYS else entry.period,
            is_given=bool(wanted.value),
        )

    def against(self, leg: Leg, period: Period, market: Decimal, *, is_mean: bool = False) -> Against | None:
        if not (quoted := self.quoted(leg, period, market)):
            return None
        same_way = market if quoted.base == leg.base else 1 / market
        at_own = leg.amount and round_money(leg.amount * _price(quoted, leg), leg.quote)
        return Against(
            quoted=quoted,
            market=(shown := round_rate(same_way, is_computed=is_mean)),
            difference=shown - quoted.rate,
            change_percent=change_percent(quoted.rate, same_way),
            amount=at_own,
            amount_difference=leg.amount and at_own and round_money(leg.amount * market, leg.quote) - at_own,
        )

    def missing(self, legs: Iterable[Leg], provider: str) -> list[Note]:
        names = ", ".join(dict.fromkeys(leg.name for leg in legs))
        if self.lacks_bank_rates:
            return [Note(reason="bank_rate", details={"kind": str(self.wanted.kind), "provider": provider})]
        return [Note(reason="no_own_rate", details={"kind": str(self.wanted.kind), "pairs": names})] if names else []


def own_rates_for(wanted: OwnRate, books: Books | None) -> OwnRates:
    """Raises Refusal. A bank's rate that nobody supplied is not refused, since the reference rate is offered for it."""
    if wanted.value or (books is None and wanted.kind in BANK_KINDS):
        return OwnRates(wanted)
    if books is None:
        raise Refusal("staff_only")
    try:
        entries = books.own_rates()
    except JibikiError as error:
        raise Refusal("own_table_unread", cause=str(error)) from error
    if not entries and wanted.kind not in BANK_KINDS:
        raise Refusal("no_own_table", kind=str(wanted.kind))
    return OwnRates(wanted, entries)


def convert(request: ConversionRequest, own: OwnRates, history: History, today: date) -> Conversion:
    if all(leg.amount is None for leg in request.legs):
        return _listed(request, own, history, today)
    lines, exact = [], []
    for leg in request.legs:
        assert leg.amount is not None
        quoted = None
        if leg.base != leg.quote:
            market = _latest(history, leg)
            if not (quoted := own.quoted(leg, request.period or Period(today, today), market)):
                raise Refusal("no_own_rate", kind=str(own.wanted.kind), pairs=leg.name)
        exact.append((leg.quote, value := leg.amount * (_price(quoted, leg) if quoted else 1)))
        given, result = pad_money(leg.amount, leg.base), round_money(value, leg.quote)
        lines.append(Converted(base=leg.base, currency=leg.quote, amount=given, result=result, rate=quoted))
    return Conversion(request=request, lines=tuple(lines), totals=totals_of(exact) if request.adds_up else ())


def _latest(history: History, leg: Leg) -> Decimal | None:
    return next(reversed(history.pair(*leg.pair).values()), None)


def _listed(request: ConversionRequest, own: OwnRates, history: History, today: date) -> Conversion:
    """The table's own rates for the time, such as one for each half of the year."""
    period, lines, lacking = request.period or Period(today, today), [], []
    for leg in request.legs:
        market = _latest(history, leg)
        of_pair = (entry.period for entry in own.entries if {entry.base, entry.quote} == set(leg.pair))
        inside = {each for each in of_pair if period.first <= each.first and each.last <= period.last}
        parts = sorted((each for each in inside if not each.is_day), key=lambda each: each.first)
        found = [own.quoted(leg, each, market) for each in parts]
        rates = list(dict.fromkeys(filter(None, found if any(found) else [own.quoted(leg, period, market)])))
        lines += [Converted(base=leg.base, currency=leg.quote, amount=None, result=None, rate=each) for each in rates]
        lacking += [] if rates else [leg]
    if not lines:
        raise Refusal("no_own_rate", kind=str(own.wanted.kind), pairs=", ".join(leg.name for leg in lacking))
    return Conversion(request=request, lines=tuple(lines), notes=tuple(own.missing(lacking, "")))


def totals_of(amounts: Iterable[tuple[str, Decimal]]) -> tuple[Total, ...]:
    """The sum of the lines as they are shown, so that the reply foots."""
    sums: dict[str, Decimal] = {}
    for currency, amount in amounts:
        sums[currency] = sums.get(currency, Decimal(0)) + round_money(amount, currency)
    return tuple(Total(currency=currency, amount=amount) for currency, amount in sums.items())


def _price(quoted: Quoted, leg: Leg) -> Decimal:
    return quoted.rate if quoted.base == leg.base else 1 / quoted.rate


def _times_off(rate: Decimal, market: Decimal) -> Decimal:
    return max(rate / market, market / rate)
