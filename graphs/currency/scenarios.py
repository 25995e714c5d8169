"""A year's vendor spend in each currency, and what it would cost at another rate."""

from decimal import ROUND_HALF_UP, Decimal

from graphs.currency.exposure import Exposed, exposure_of
from graphs.currency.figures import SPANS, round_rate
from graphs.currency.outcome import ExposureReport, Moved, Scenario
from graphs.currency.own_rates import OwnRates
from graphs.currency.request import ExposureRequest, Leg, OwnRate, Refusal, Supposed
from graphs.currency.review import about_the_date
from graphs.currency.state import Services
from knowledge.errors import JibikiError
from knowledge.rates.own import ALWAYS


def exposure_report(request: ExposureRequest, services: Services) -> ExposureReport:
    if services.books is None:
        raise Refusal("staff_only")
    try:
        vendors = services.books.vendors()
    except JibikiError as error:
        raise Refusal("own_table_unread", cause=str(error)) from error
    home, wanted = services.conventions.home, [leg.base for leg in request.legs]
    vendors = [vendor for vendor in vendors if not wanted or vendor.currency in wanted]
    today, pairs = (
        services.today(),
        {(each.currency, home) for each in vendors if each.currency and each.currency != home},
    )
    recent = services.read_rates(pairs, today - SPANS["3m"], today)
    if recent.outage and not recent.newest(today):
        raise Refusal("service_down", cause=recent.outage)
    newest = recent.newest(today) or today
    exposure = exposure_of(vendors, home, newest, services.read_rates)
    if exposure is None:
        raise Refusal("no_exposure", codes=", ".join(wanted) or f"≠ {home}")
    if not exposure.vendors:
        if recent.outage:
            raise Refusal("service_down", cause=recent.outage)
        codes = ", ".join(sorted({vendor.currency or "" for vendor in vendors} - {"", home}))
        raise Refusal("not_published", provider=services.provider, codes=codes)
    currencies = dict.fromkeys(vendor.currency for vendor in sorted(exposure.vendors, key=lambda each: -each.cost))
    return ExposureReport(
        request=request,
        provider=", ".join(dict.fromkeys(vendor.provider or services.provider for vendor in exposure.vendors)),
        date=max(vendor.date for vendor in exposure.vendors),
        exposure=exposure,
        notes=tuple(about_the_date(None, recent, newest, today)),
        currencies=tuple(
            _scenario(request, Leg(code, home), [vendor for vendor in exposure.vendors if vendor.currency == code])
            for code in currencies
        ),
    )


def _scenario(request: ExposureRequest, leg: Leg, vendors: list[Exposed]) -> Scenario:
    rate = vendors[0].rate
    spend = sum((vendor.spend for vendor in vendors), Decimal(0))
    cost = sum((vendor.cost for vendor in vendors), Decimal(0))
    rates = (_moved(each, leg, rate) for each in request.supposed if each.currency in (None, leg.base))
    moved = (
        Moved(rate=round_rate(each), cost=(cost + spend * (each - rate)).quantize(Decimal(1), ROUND_HALF_UP))
        for each in rates
    )
    return Scenario(currency=leg.base, vendors=len(vendors), spend=spend, rate=rate, cost=cost, moved=tuple(moved))


def _moved(supposed: Supposed, leg: Leg, rate: Decimal) -> Decimal:
    if supposed.level and (quoted := OwnRates(OwnRate(value=supposed.level)).quoted(leg, ALWAYS, rate)):
        return quoted.rate if quoted.base == leg.base else round_rate(1 / quoted.rate, is_computed=True)
    moved = rate * (1 + (supposed.percent or Decimal(0)) / 100) + (supposed.shift or 0)
    if moved <= 0:
        raise Refusal("bad_scenario")
    return round_rate(moved, is_computed=True)
