"""Chooses the days to report and says what is doubtful about them: dates, gaps, stale data and jumps."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta

from graphs.currency.figures import SPANS, Span, change_percent
from graphs.currency.outcome import Note
from graphs.currency.request import RateRequest, Refusal
from knowledge.rates.history import EURO, LONGEST_CLOSURE, CurrencyPair, History, Series, last_day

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
    chosen: dict[CurrencyPair, Chosen]
    notes: list[Note]


def reference_day(request: RateRequest, history: History, today: date) -> date:
    """The day that was asked for, or else the last on which anything was published."""
    until = request.ignore_after or today
    return request.on or history.newest(until) or until


def review(request: RateRequest, history: History, provider: str, today: date) -> Review:
    reference = reference_day(request, history, today)
    chosen, absent = {}, {}
    for codes in request.pairs:
        series = {day: rate for day, rate in history.pair(*codes).items() if day <= reference}
        # In an outage, some currencies may have been stored longer ago than others.
        day = max(series, default=None) if history.outage and not request.on else last_day(series, reference)
        if day:
            chosen[codes] = Chosen(series, day, _earlier_days(series, day, request.on or day))
        else:
            absent[codes] = series
    if not chosen:
        raise nothing_to_show(request.pairs, history, provider, reference)
    newest = max(pair.day for pair in chosen.values())
    notes = about_the_date(request.on, history, newest, today)
    for codes, pair in chosen.items():
        name = "/".join(codes)
        if pair.day < newest:
            notes.append(Note(reason="older_rate", details={"pair": name, "date": pair.day}))
        notes += _gaps(name, pair, request.on or pair.day)
        notes += filter(None, (jump(name, pair.series, day) for day in (pair.day, *pair.earlier.values())))
    if not history.outage:
        notes += [absence(lacking(codes, history, reference), series, provider) for codes, series in absent.items()]
    elif absent:
        notes.append(
            Note(
                reason="not_stored",
                details={"codes": ", ".join(lacking(codes, history, reference) for codes in absent)},
            )
        )
    return Review(chosen, notes + stand_ins(chosen, history, provider))


def lacking(pair: CurrencyPair, history: History, until: date) -> str:
    """The currency that leaves the pair without a rate."""
    base, quote = pair
    has_base = base == EURO or last_day(history.per_euro.get(base, {}), until)
    return quote if has_base and quote != EURO else base


def stand_ins(pairs: Iterable[CurrencyPair], history: History, provider: str) -> list[Note]:
    others = [pair for pair in pairs if pair in history.stand_ins]
    if not others:
        return []
    details = {"provider": provider, "other": history.provider_of(others[0], provider)}
    return [Note(reason="second_provider", details={"pairs": ", ".join(map("/".join, others)), **details})]


def jump(pair: str, series: Series, day: date) -> Note | None:
    before = last_day(series, day - timedelta(days=1))
    if before and abs(change := change_percent(series[before], series[day])) >= JUMP_PERCENT:
        return Note(reason="jump", details={"pair": pair, "date": day, "change": f"{change:+}%"})
    return None


def absence(code: str, series: Series, provider: str) -> Note:
    if series:
        return Note(reason="no_longer_published", details={"provider": provider, "codes": code, "date": max(series)})
    return Note(reason="not_published", details={"provider": provider, "codes": code})


def nothing_to_show(pairs: Iterable[CurrencyPair], history: History, provider: str, until: date) -> Refusal:
    if history.outage:
        return Refusal("service_down", cause=history.outage)
    at_fault = list(dict.fromkeys(lacking(pair, history, until) for pair in pairs))
    days = [day for code in at_fault for day in history.per_euro.get(code, {}) if day <= until]
    if days:
        return Refusal("no_longer_published", provider=provider, codes=", ".join(at_fault), date=max(days))
    at_fault = [
        code for code in dict.fromkeys(code for pair in pairs for code in pair) if not history.has(code)
    ] or at_fault
    return Refusal("not_published", provider=provider, codes=", ".join(at_fault))


def earliest_day_needed(reference: date) -> date:
    return reference - SPANS["3y"] - LONGEST_CLOSURE


def _wanted_days(day: date, reference: date) -> dict[Span, date]:
    return {span: (day if span == "1d" else reference) - length for span, length in SPANS.items()}


def _earlier_days(series: Series, day: date, reference: date) -> dict[Span, date]:
    found = {span: last_day(series, wanted) for span, wanted in _wanted_days(day, reference).items()}
    return {span: day for span, day in found.items() if day}


def about_the_date(on: date | None, history: History, newest: date, today: date) -> list[Note]:
    if history.outage:
        return [Note(reason="offline", details={"date": newest, "cause": history.outage})]
    if on and newest < on:
        return [Note(reason="closed_day", details={"asked": on, "date": newest})]
    if not on and today - newest > LONGEST_HOLIDAY:
        return [Note(reason="stale", details={"date": newest, "days": (today - newest).days})]
    return []


def _gaps(name: str, pair: Chosen, reference: date) -> list[Note]:
    return [
        Note(reason="gap", details={"pair": name, "date": wanted})
        for span, wanted in _wanted_days(pair.day, reference).items()
        if span not in pair.earlier or wanted - pair.earlier[span] > LONGEST_HOLIDAY
    ]
