"""What a move in the rates does to a year's spend on vendors."""

from collections.abc import Sequence
from datetime import date
from decimal import ROUND_HALF_UP, Decimal

from graphs.currency.figures import SPANS, Span, change_percent, round_rate
from knowledge.rates.history import LONGEST_CLOSURE, ReadRates, last_day
from knowledge.value import Value
from knowledge.watchlist.vendor import Vendor

COMPARED: tuple[Span, ...] = ("3m", "1y")


class Move(Value):
    span: Span
    then: date
    change_percent: Decimal
    extra: Decimal
    """What the same spend costs more than at that day's rate, in the home currency. Below zero, it costs less."""


class Exposed(Value):
    vendor: str
    currency: str
    spend: Decimal
    """A year's spend, in the currency that the vendor is paid in."""
    date: date
    rate: Decimal
    provider: str | None
    """Set if it is not the team's usual one."""
    cost: Decimal
    """A year's spend, in the home currency."""
    moves: tuple[Move, ...]


class Exposure(Value):
    home: str
    vendors: tuple[Exposed, ...]
    """The most affected first."""
    unpriced: tuple[str, ...]
    """Vendors left out of the totals because their currency has no rate."""

    @property
    def cost(self) -> Decimal:
        return sum((vendor.cost for vendor in self.vendors), Decimal(0))

    def extra(self, span: Span) -> Decimal:
        return sum((move.extra for vendor in self.vendors for move in vendor.moves if move.span == span), Decimal(0))


def exposure_of(vendors: Sequence[Vendor], home: str, on: date, read_rates: ReadRates) -> Exposure | None:
    """None if no vendor with a known spend is paid in a foreign currency."""
    foreign = [(vendor, vendor.currency) for vendor in vendors if vendor.spend and vendor.currency not in (None, home)]
    currencies = {money.currency or paid_in for vendor, paid_in in foreign for money in vendor.spend}
    currencies |= {paid_in for _, paid_in in foreign}
    if not foreign:
        return None
    history = read_rates(
        [(code, home) for code in currencies if code and code != home], on - SPANS["1y"] - LONGEST_CLOSURE, on
    )
    # At the rates as they are shown, so that every reply gives one total for the same spend.
    prices = {
        currency: {day: round_rate(rate) for day, rate in history.pair(currency, home).items()}
        for currency in currencies
        if currency and currency != home
    }
    priced = {
        vendor.name: _exposed(vendor, home, on, prices, history.provider_of((code or "", home), ""))
        for vendor, code in foreign
    }
    return Exposure(
        home=home,
        vendors=tuple(sorted(filter(None, priced.values()), key=lambda vendor: -abs(vendor.moves[-1].extra))),
        unpriced=tuple(name for name, exposed in priced.items() if exposed is None),
    )


def _exposed(
    vendor: Vendor, home: str, on: date, prices: dict[str, dict[date, Decimal]], provider: str
) -> Exposed | None:
    assert vendor.currency
    series = prices[vendor.currency]
    today = last_day(series, on)
    earlier = {span: day for span in COMPARED if (day := last_day(series, on - SPANS[span]))}
    if today is None or len(earlier) < len(COMPARED):
        return None
    # A spend written in another currency than the vendor's is taken at today's rate.
    cost = Decimal(0)
    for money in vendor.spend:
        currency = money.currency or vendor.currency
        if currency != home and today not in prices[currency]:
            return None
        cost += money.amount * (1 if currency == home else prices[currency][today])
    spend = cost / series[today]
    moves = (
        Move(
            span=span,
            then=day,
            change_percent=change_percent(series[day], series[today]),
            extra=_whole(cost - spend * series[day]),
        )
        for span, day in earlier.items()
    )
    return Exposed(
        vendor=vendor.name,
        currency=vendor.currency,
        spend=_whole(spend),
        date=today,
        rate=series[today],
        provider=provider or None,
        cost=_whole(cost),
        moves=(*moves,),
    )


def _whole(amount: Decimal) -> Decimal:
    return amount.to_integral_value(ROUND_HALF_UP).quantize(Decimal(1)) + 0
