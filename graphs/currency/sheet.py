"""Closing and average rates, and the like, for any periods."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from itertools import pairwise

from graphs.currency.figures import change_percent, pad_money, rate_that_ties, round_money, round_rate
from graphs.currency.outcome import Difference, Note, Row, Sheet, Total
from graphs.currency.own_rates import OwnRates, totals_of
from graphs.currency.request import Leg, Measure, Refusal, SheetRequest
from graphs.currency.review import absence, jump, lacking, nothing_to_show, stand_ins
from knowledge.language.dates import Period
from knowledge.rates.history import History, Series, last_day

# Longer than any provider's new year or Golden Week.
_LONGEST_BREAK = timedelta(days=11)
_FRIDAY = 4


@dataclass(frozen=True)
class _Priced:
    """One leg's rates, not rounded."""

    leg: Leg
    provider: str
    series: Series
    days: Sequence[date]
    takes_last_before: bool
    is_out_of_home: bool
    """An amount of the home currency is divided by the average as the books quote it, the other way round."""

    def days_of(self, period: Period) -> Sequence[date]:
        if period.is_day and self.takes_last_before:
            return list(filter(None, [last_day(self.series, period.last)]))
        return self.days[bisect_left(self.days, period.first) : bisect_right(self.days, period.last)]

    def exact(self, period: Period) -> dict[Measure, Decimal]:
        """A period opens at the closing rate of the one before, as the books do."""
        days = self.days_of(period)
        rates = [self.series[day] for day in days]
        before = last_day(self.series, days[0] - timedelta(days=1))
        mean = sum((1 / rate if self.is_out_of_home else rate for rate in rates), Decimal(0)) / len(rates)
        return {
            "opening": self.series[before] if before else rates[0],
            "closing": rates[-1],
            "average": 1 / mean if self.is_out_of_home else mean,
            "high": max(rates),
            "low": min(rates),
        }


def sheet_of(request: SheetRequest, history: History, provider: str, own: OwnRates | None, home: str) -> Sheet:
    if history.outage:
        # An average of some of the days would look just like the real one.
        raise Refusal("service_down", cause=history.outage)
    whole = request.whole
    rows: list[Row] = []
    overall: list[Row] = []
    differences: list[Difference] = []
    missing: list[str] = []
    notes: list[Note] = []
    for leg in (leg for leg in request.legs if leg.base != leg.quote):
        series = history.pair(*leg.pair)
        priced = _Priced(
            leg,
            history.provider_of(leg.pair, provider),
            series,
            list(series),
            request.step != "day",
            bool(leg.amount) and leg.base == home,
        )
        periods = [period for period in request.periods if priced.days_of(period)]
        rows += [_row(priced, period, request, own) for period in periods]
        if request.step and len(periods) > 1 and request.is_one_stretch:
            overall.append(_row(priced, Period(whole.first, request.until or whole.last), request, own))
        if request.compares:
            differences += _differences(priced, periods, request.measures)
        notes += filter(None, (jump(leg.name, series, day) for period in periods for day in priced.days_of(period)))
        code = lacking(leg.pair, history, whole.last)
        if not periods:
            missing.append(code)
            notes.append(absence(code, {}, provider))
        elif max(series) < min(request.periods[-1].first, (history.newest(whole.last) or whole.last) - _LONGEST_BREAK):
            notes.append(absence(code, series, provider))
        elif not request.step:
            lost = (period for period in request.periods if period not in periods)
            notes += [Note(reason="gap", details={"pair": leg.name, "date": period.last}) for period in lost]
    if not rows:
        if all(last_day(history.pair(*pair), whole.first) for pair in request.pairs):
            raise Refusal("nothing_in_period", provider=provider, date=history.newest(whole.first) or whole.first)
        raise nothing_to_show(request.pairs, history, provider, whole.last)
    running = (row for row in rows if not request.step or row.period == request.periods[-1])
    if unfinished := [row for row in running if not row.complete]:
        notes.append(Note(reason="unfinished", details={"date": unfinished[-1].end_date}))
    if len(request.periods) == 1 and whole.is_day and rows[0].end_date != whole.last:
        notes.append(Note(reason="closed_day", details={"asked": whole.last, "date": rows[0].end_date}))
    notes += stand_ins(dict.fromkeys((row.base, row.currency) for row in rows), history, provider)
    if own:
        notes = own.missing((Leg(row.base, row.currency) for row in rows if not row.own), provider) + notes
    return Sheet(
        request=request,
        provider=provider,
        rows=tuple(rows),
        overall=tuple(overall),
        totals=_totals(request, rows) if request.adds_up and not missing and len(request.periods) == 1 else {},
        differences=tuple(differences),
        missing=tuple(missing),
        notes=tuple(notes),
    )


def _row(priced: _Priced, period: Period, request: SheetRequest, own: OwnRates | None) -> Row:
    leg, days, exact = priced.leg, priced.days_of(period), priced.exact(period)
    rates = {
        name: round_rate(rate, is_computed=name == "average" and len(days) > 1)
        for name, rate in exact.items()
        if name in (*request.measures, "closing", "average")
    }
    if "change" in request.measures:
        rates["change"] = change_percent(exact["opening"], exact["closing"])
    extremes = [name for name in request.measures if name in ("high", "low")]
    last_weekday = period.last - timedelta(days=max(period.last.weekday() - _FRIDAY, 0))
    unbroken = all(later - earlier <= _LONGEST_BREAK for earlier, later in pairwise([period.first, *days, period.last]))
    # The other rate stands against the average, unless only the closing rate is asked for.
    is_closing = "average" not in request.measures
    compared = Period(period.last, period.last) if is_closing else Period(period.first, period.last)
    return Row(
        base=leg.base,
        currency=leg.quote,
        provider=priced.provider,
        period=period,
        end_date=days[-1],
        rates=rates,
        dates={name: next(day for day in days if priced.series[day] == exact[name]) for name in extremes}
        | {"opening": last_day(priced.series, days[0] - timedelta(days=1)) or days[0]},
        applied={
            name: rate_that_ties(exact[name], leg.amount, leg.quote)
            for name in request.measures
            if leg.amount and name in exact
        },
        amount=leg.amount and pad_money(leg.amount, leg.base),
        amounts={
            name: round_money(leg.amount * exact[name], leg.quote)
            for name in request.measures
            if leg.amount and name in exact
        },
        own=own and own.against(leg, compared, exact["closing" if is_closing else "average"], is_mean=not is_closing),
        days=len(days),
        complete=period.is_day or (unbroken and priced.days[-1] >= last_weekday),
    )


def _differences(priced: _Priced, periods: Sequence[Period], measures: Sequence[Measure]) -> Iterator[Difference]:
    for earlier, later in pairwise(periods):
        old, new = priced.exact(earlier), priced.exact(later)
        for measure in (measure for measure in measures if measure in old):
            is_mean = measure == "average"
            yield Difference(
                pair=priced.leg.name,
                measure=measure,
                earlier=_as_published(priced, earlier),
                later=_as_published(priced, later),
                difference=round_rate(new[measure], is_computed=is_mean)
                - round_rate(old[measure], is_computed=is_mean),
                amount=_on_the_amount(priced.leg, old[measure], new[measure]),
                change_percent=change_percent(old[measure], new[measure]),
            )


def _as_published(priced: _Priced, period: Period) -> Period:
    day = priced.days_of(period)[-1]
    return Period(day, day) if period.is_day else period


def _on_the_amount(leg: Leg, old: Decimal, new: Decimal) -> Total | None:
    if not leg.amount:
        return None
    before, after = (round_money(leg.amount * rate, leg.quote) for rate in (old, new))
    return Total(currency=leg.quote, amount=after - before)


def _totals(request: SheetRequest, rows: Sequence[Row]) -> dict[Measure, tuple[Total, ...]]:
    at_home = [(leg.quote, leg.amount) for leg in request.legs if leg.base == leg.quote and leg.amount]
    return {
        name: totals_of([*((row.currency, row.amounts[name]) for row in rows), *at_home]) for name in rows[0].amounts
    }
