"""A year's vendor spend in each currency, and what it would cost at another rate."""

from decimal import ROUND_HALF_UP, Decimal

from graphs.currency.exposure import Exposed, exposure_of
from graphs.currency.figures import SPANS, round_rate
from graphs.currency.outcome import ExposureReport, Scenario
from graphs.currency.own_rates import OwnRates
from graphs.currency.request import ExposureRequest, Leg, Refusal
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
    rate, moved = vendors[0].rate, None
    if request.percent is not None:
        moved = round_rate(rate * (1 + request.percent / 100), is_computed=True)
    elif request.shift is not None:
        moved = rate + request.shift
    elif request.own and (quoted := OwnRates(request.own).quoted(leg, ALWAYS, rate)):
        moved = quoted.rate if quoted.base == leg.base else 1 / quoted.rate
    if moved is not None and moved <= 0:
        raise Refusal("bad_scenario")
    spend = sum((vendor.spend for vendor in vendors), Decimal(0))
    cost = sum((vendor.cost for vendor in vendors), Decimal(0))
    return Scenario(
        currency=leg.base,
        vendors=len(vendors),
        spend=spend,
        rate=round_rate(rate),
        cost=cost,
        moved_rate=moved and round_rate(moved),
        moved_cost=moved and (cost + spend * (moved - rate)).quantize(Decimal(1), ROUND_HALF_UP),
    )
