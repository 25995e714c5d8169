from datetime import date
from typing import Any

from graphs.currency import own_rates
from graphs.currency import review as checks
from graphs.currency.figures import change_percent, pad_money, rate_that_ties, round_money, round_rate
from graphs.currency.outcome import Comparison, Pair, Report
from graphs.currency.own_rates import OwnRates, own_rates_for, totals_of
from graphs.currency.request import ConversionRequest, ExposureRequest, Leg, RateRequest, Request, SheetRequest, Typed
from graphs.currency.restating import understand_with_help
from graphs.currency.scenarios import exposure_report
from graphs.currency.sheet import sheet_of
from graphs.currency.state import CurrencyState, Services
from knowledge.language.dates import Period
from knowledge.rates.history import LONGEST_CLOSURE

Update = dict[str, Any]


def understand(state: CurrencyState, services: Services) -> Update:
    request = state.asked
    if isinstance(request, Typed):
        request = understand_with_help(request, services.conventions, services.gateway, state.run_id)
    is_table_needed = request.own and not isinstance(request, ExposureRequest)
    own = own_rates_for(request.own, services.books) if request.own and is_table_needed else None
    if own and own.lacks_bank_rates and isinstance(request, ConversionRequest):
        request = _at_the_market(request)
    return {"request": request, "own": own}


def fetch(state: CurrencyState, services: Services) -> Update:
    request, read, today = state.request, services.read_rates, services.today()
    if isinstance(request, SheetRequest):
        # The days on either side show whether the first rate jumped, and whether the last period is over.
        first, last = request.whole.first - LONGEST_CLOSURE, min(request.whole.last + LONGEST_CLOSURE, today)
        return {"history": read(request.pairs, first, last)}
    if isinstance(request, ConversionRequest):
        last = min(request.period.last, today) if request.period else today
        return {"history": read(request.pairs, last - 6 * LONGEST_CLOSURE, last)}
    assert isinstance(request, RateRequest)
    last = request.on or request.ignore_after or today
    first = checks.earliest_day_needed(request.on or last - LONGEST_CLOSURE)
    history = read(request.pairs, first, last)
    needed = checks.earliest_day_needed(checks.reference_day(request, history, today))
    if needed < first and not history.outage:  # The latest rate is weeks old, and so are its comparisons.
        history = read(request.pairs, needed, last)
    return {"history": history}


def review(state: CurrencyState, services: Services) -> Update:
    assert isinstance(state.request, RateRequest) and state.history
    return {"reviewed": checks.review(state.request, state.history, services.provider, services.today())}


def report(state: CurrencyState, services: Services) -> Update:
    request, reviewed, history, provider = state.request, state.reviewed, state.history, services.provider
    assert isinstance(request, RateRequest) and reviewed and history
    day = request.on or request.ignore_after or services.today()
    pairs = [
        _pair(leg, reviewed.chosen[leg.pair], history.provider_of(leg.pair, provider), state.own, day)
        for leg in request.legs
        if leg.pair in reviewed.chosen
    ]
    missing = [checks.lacking(pair, history, day) for pair in request.pairs if pair not in reviewed.chosen]
    amounts = [(pair.currency, pair.amount) for pair in pairs if pair.amount]
    amounts += [(leg.quote, leg.amount) for leg in request.legs if leg.base == leg.quote and leg.amount]
    without = (Leg(pair.base, pair.currency) for pair in pairs if not pair.own)
    outcome = Report(
        request=request,
        provider=provider,
        pairs=tuple(pairs),
        totals=totals_of(amounts) if request.adds_up and not missing else (),
        missing=tuple(missing),
        notes=(*(state.own.missing(without, provider) if state.own else ()), *reviewed.notes),
    )
    return {"outcome": outcome}


def comment(state: CurrencyState, services: Services) -> Update:
    from graphs.currency.commentary import comment_on  # Its checks are slow to load, and need a chat model.

    assert isinstance(state.outcome, Report) and services.gateway
    commentary = comment_on(state.outcome, state.language, services.gateway, state.run_id)
    return {"outcome": state.outcome.model_copy(update={"commentary": commentary})}


def tabulate(state: CurrencyState, services: Services) -> Update:
    assert isinstance(state.request, SheetRequest) and state.history
    return {"outcome": sheet_of(state.request, state.history, services.provider, state.own, services.conventions.home)}


def convert(state: CurrencyState, services: Services) -> Update:
    assert isinstance(state.request, ConversionRequest) and state.own and state.history
    return {"outcome": own_rates.convert(state.request, state.own, state.history, services.today())}


def weigh_exposure(state: CurrencyState, services: Services) -> Update:
    assert isinstance(state.request, ExposureRequest)
    return {"outcome": exposure_report(state.request, services)}


def _at_the_market(request: ConversionRequest) -> Request:
    shared = {name: value for name, value in request if name != "period"}
    if request.period and not request.period.is_day:
        return SheetRequest(**shared, periods=(request.period,))
    return RateRequest(**shared, on=request.period.first if request.period else None)


def _pair(leg: Leg, chosen: checks.Chosen, provider: str, own: OwnRates | None, asked: date) -> Pair:
    series, rate = chosen.series, chosen.series[chosen.day]
    since = chosen.earlier.get("3y", date.min)
    return Pair(
        base=leg.base,
        currency=leg.quote,
        provider=provider,
        date=chosen.day,
        rate=round_rate(rate),
        inverse=round_rate(1 / rate),
        given=leg.amount and pad_money(leg.amount, leg.base),
        amount=leg.amount and round_money(leg.amount * rate, leg.quote),
        applied=leg.amount and rate_that_ties(rate, leg.amount, leg.quote),
        own=own
        and (own.against(leg, Period(asked, asked), rate) or own.against(leg, Period(chosen.day, chosen.day), rate)),
        comparisons=tuple(
            Comparison(
                span=span, date=day, rate=round_rate(series[day]), change_percent=change_percent(series[day], rate)
            )
            for span, day in chosen.earlier.items()
        ),
        daily=tuple((day, float(value)) for day, value in series.items() if day >= since),
    )
