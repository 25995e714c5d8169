"""Month-end and monthly average rates."""

from datetime import date, timedelta
from itertools import groupby, pairwise
from statistics import mean

from graphs.currency.figures import round_rate
from graphs.currency.outcome import Month, MonthlyTable, Note
from graphs.currency.request import MonthlyRequest, Refusal
from graphs.currency.review import absence, jump, nothing_to_show
from knowledge.language.dates import month_of
from knowledge.rates.history import History, Series

# Longer than any provider's new year or Golden Week.
_LONGEST_BREAK = timedelta(days=11)
_FRIDAY = 4


def monthly_table(request: MonthlyRequest, history: History, provider: str) -> MonthlyTable:
    if history.outage:
        # An average of some of the days would look just like the real one.
        raise Refusal("service_down", cause=history.outage)
    months: list[Month] = []
    missing = []
    notes: list[Note] = []
    for quote in request.quotes:
        series = history.pair(request.base, quote)
        days = [day for day in series if request.first <= day <= request.last]
        months += [_month(quote, series, list(group)) for _, group in groupby(days, lambda day: day.replace(day=1))]
        notes += filter(None, (jump(f"{request.base}/{quote}", series, day) for day in days))
        if not days:
            missing.append(quote)
            notes.append(absence(quote, {}, provider))
        elif max(series) < request.last.replace(day=1):
            notes.append(absence(quote, series, provider))
    if not months:
        raise nothing_to_show(request, history, provider, request.last)
    return MonthlyTable(
        base=request.base, provider=provider, months=tuple(months), missing=tuple(missing), notes=tuple(notes)
    )


def _month(currency: str, series: Series, days: list[date]) -> Month:
    month = month_of(days[0])
    last_weekday = month.last - timedelta(days=max(month.last.weekday() - _FRIDAY, 0))
    unbroken = all(later - earlier <= _LONGEST_BREAK for earlier, later in pairwise([month.first, *days, month.last]))
    return Month(
        currency=currency,
        end_date=days[-1],
        end_rate=round_rate(series[days[-1]]),
        average=round_rate(mean(series[day] for day in days)),
        days=len(days),
        complete=unbroken and max(series) >= last_weekday,
    )
