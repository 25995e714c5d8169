from datetime import date
from decimal import Decimal
from typing import Any

from langgraph.runtime import Runtime

from graphs.currency import review as checks
from graphs.currency import understand as parser
from graphs.currency.commentary import comment_on
from graphs.currency.figures import change_percent, pad_money, round_money, round_rate
from graphs.currency.monthly import monthly_table
from graphs.currency.outcome import Comparison, Pair, Report
from graphs.currency.request import MonthlyRequest, RateRequest, Typed
from graphs.currency.state import CurrencyState, Services
from knowledge.rates.history import LONGEST_CLOSURE

Update = dict[str, Any]


def understand(state: CurrencyState, runtime: Runtime[Services]) -> Update:
    if not isinstance(state.asked, Typed):
        return {"request": state.asked}
    return {"request": parser.understand(state.asked, runtime.context.usual, runtime.context.today())}


def fetch(state: CurrencyState, runtime: Runtime[Services]) -> Update:
    request, read, today = state.request, runtime.context.read_rates, runtime.context.today()
    assert request
    codes = (request.base, *request.quotes)
    if isinstance(request, MonthlyRequest):
        # The days on either side show whether the first rate jumped, and whether the last month is over.
        return {"history": read(codes, request.first - LONGEST_CLOSURE, min(request.last + LONGEST_CLOSURE, today))}
    last = request.on or request.ignore_after or today
    first = checks.earliest_day_needed(request.on or last - LONGEST_CLOSURE)
    history = read(codes, first, last)
    needed = checks.earliest_day_needed(checks.reference_day(request, history, today))
    if needed < first and not history.outage:  # The latest rate is weeks old, and so are its comparisons.
        history = read(codes, needed, last)
    return {"history": history}


def review(state: CurrencyState, runtime: Runtime[Services]) -> Update:
    assert isinstance(state.request, RateRequest) and state.history
    return {"reviewed": checks.review(state.request, state.history, runtime.context.provider, runtime.context.today())}


def report(state: CurrencyState, runtime: Runtime[Services]) -> Update:
    request, reviewed = state.request, state.reviewed
    assert isinstance(request, RateRequest) and reviewed
    outcome = Report(
        request=request,
        provider=runtime.context.provider,
        amount=request.amount and pad_money(request.amount, request.base),
        pairs=tuple(_pair(quote, chosen, request.amount) for quote, chosen in reviewed.chosen.items()),
        missing=tuple(quote for quote in request.quotes if quote not in reviewed.chosen),
        notes=tuple(reviewed.notes),
    )
    return {"outcome": outcome}


def comment(state: CurrencyState, runtime: Runtime[Services]) -> Update:
    assert isinstance(state.outcome, Report) and runtime.context.gateway
    commentary = comment_on(state.outcome, state.language, runtime.context.gateway, state.run_id)
    return {"outcome": state.outcome.model_copy(update={"commentary": commentary})}


def tabulate(state: CurrencyState, runtime: Runtime[Services]) -> Update:
    assert isinstance(state.request, MonthlyRequest) and state.history
    return {"outcome": monthly_table(state.request, state.history, runtime.context.provider)}


def _pair(currency: str, chosen: checks.Chosen, amount: Decimal | None) -> Pair:
    series, rate = chosen.series, chosen.series[chosen.day]
    since = chosen.earlier.get("3y", date.min)
    return Pair(
        currency=currency,
        date=chosen.day,
        rate=round_rate(rate),
        amount=amount and round_money(amount * rate, currency),
        comparisons=tuple(
            Comparison(
                span=span, date=day, rate=round_rate(series[day]), change_percent=change_percent(series[day], rate)
            )
            for span, day in chosen.earlier.items()
        ),
        daily=tuple((day, float(value)) for day, value in series.items() if day >= since),
    )
