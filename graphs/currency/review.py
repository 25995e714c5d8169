"""Chooses the days to report and says what is doubtful about them: dates, gaps, stale data and jumps."""

from dataclasses import dataclass
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from graphs.currency.figures import change_percent
from graphs.currency.outcome import Note, Span
from graphs.currency.request import RateRequest, Refusal, Request
from knowledge.rates.history import EURO, LONGEST_CLOSURE, History, Series, last_day

SPANS: dict[Span, relativedelta] = {
    "1d": relativedelta(days=1),
    "3m": relativedelta(months=3),
    "1y": relativedelta(years=1),
    "3y": relativedelta(years=3),
}
# Easter, the ECB's longest break, and a day for time zones.
LONGEST_HOLIDAY = timedelta(days=6)
# Real moves of this size happen, so they are pointed out and never hidden.
JUMP_PERCENT = 10


@dataclass(frozen=True)
class Chosen:
    series: Series
    day: date
    earlier: dict[Span, date]


@dataclass(frozen=True)
class Review:
    chosen: dict[str, Chosen]
    notes: list[Note]


def reference_day(request: RateRequest, history: History, today: date) -> date:
    """The day that was asked for, or else the last on which anything was published."""
    until = request.ignore_after or today
    return request.on or max(
        (day for series in history.per_euro.values() for day in series if day <= until), default=until
    )


def review(request: RateRequest, history: History, provider: str, today: date) -> Review:
    reference = reference_day(request, history, today)
    chosen, absent = {}, {}
    for quote in request.quotes:
        series = {day: rate for day, rate in history.pair(request.base, quote).items() if day <= reference}
        # In an outage, some currencies may have been stored longer ago than others.
        day = max(series, default=None) if history.outage and not request.on else last_day(series, reference)
        if day:
            chosen[quote] = Chosen(series, day, _earlier_days(series, day, request.on or day))
        else:
            absent[quote] = series
    if not chosen:
        raise nothing_to_show(request, history, provider, reference)
    newest = max(pair.day for pair in chosen.values())
    notes = _about_the_date(request, history, newest, today)
    for quote, pair in chosen.items():
        name = f"{request.base}/{quote}"
        if pair.day < newest:
            notes.append(Note(reason="older_rate", details={"pair": name, "date": pair.day}))
        notes += _gaps(name, pair, request.on or pair.day)
        notes += filter(None, (jump(name, pair.series, day) for day in (pair.day, *pair.earlier.values())))
    if not history.outage:
        notes += [absence(quote, series, provider) for quote, series in absent.items()]
    elif absent:
        notes.append(Note(reason="not_stored", details={"codes": ", ".join(absent)}))
    return Review(chosen, notes)


def jump(pair: str, series: Series, day: date) -> Note | None:
    before = last_day(series, day - timedelta(days=1))
    if before and abs(change := change_percent(series[before], series[day])) >= JUMP_PERCENT:
        return Note(reason="jump", details={"pair": pair, "date": day, "change": f"{change:+}%"})
    return None


def absence(code: str, series: Series, provider: str) -> Note:
    if series:
        return Note(reason="no_longer_published", details={"provider": provider, "codes": code, "date": max(series)})
    return Note(reason="not_published", details={"provider": provider, "codes": code})


def nothing_to_show(request: Request, history: History, provider: str, until: date) -> Refusal:
    if history.outage:
        return Refusal("service_down", cause=history.outage)
    base = history.per_euro.get(request.base, {})
    quotes = [code for code in request.quotes if code != EURO]
    at_fault = quotes if quotes and (request.base == EURO or last_day(base, until)) else [request.base]
    days = [day for code in at_fault for day in history.per_euro.get(code, {}) if day <= until]
    if days:
        return Refusal("no_longer_published", provider=provider, codes=", ".join(at_fault), date=max(days))
    at_fault = [code for code in (request.base, *quotes) if not history.has(code)] or at_fault
    return Refusal("not_published", provider=provider, codes=", ".join(at_fault))


def earliest_day_needed(reference: date) -> date:
    return reference - SPANS["3y"] - LONGEST_CLOSURE


def _wanted_days(day: date, reference: date) -> dict[Span, date]:
    return {span: (day if span == "1d" else reference) - length for span, length in SPANS.items()}


def _earlier_days(series: Series, day: date, reference: date) -> dict[Span, date]:
    found = {span: last_day(series, wanted) for span, wanted in _wanted_days(day, reference).items()}
    return {span: day for span, day in found.items() if day}


def _about_the_date(request: RateRequest, history: History, newest: date, today: date) -> list[Note]:
    if history.outage:
        return [Note(reason="offline", details={"date": newest, "cause": history.outage})]
    if request.on and newest < request.on:
        return [Note(reason="closed_day", details={"asked": request.on, "date": newest})]
    if not request.on and today - newest > LONGEST_HOLIDAY:
        return [Note(reason="stale", details={"date": newest, "days": (today - newest).days})]
    return []


def _gaps(name: str, pair: Chosen, reference: date) -> list[Note]:
    return [
        Note(reason="gap", details={"pair": name, "date": wanted})
        for span, wanted in _wanted_days(pair.day, reference).items()
        if span not in pair.earlier or wanted - pair.earlier[span] > LONGEST_HOLIDAY
    ]
