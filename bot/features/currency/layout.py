"""An outcome as plain lines and tables, in order. Slack, the terminal and a mention's evidence each show the same."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from bot.features.currency import exposure as exposure_words
from bot.features.currency import phrasing
from bot.features.currency.phrasing import figure, percent, period_name, signed
from bot.features.currency.understood import assumptions, understood
from bot.wording import day, say
from graphs.currency.outcome import (
    Against,
    Conversion,
    ExposureReport,
    Figures,
    Note,
    Quoted,
    Report,
    Row,
    Sheet,
    Total,
)
from graphs.currency.request import Measure, Request
from knowledge.language.text import Language

_MOST_NOTES_OF_A_KIND = 10
_HARD_TO_READ = Decimal("0.1")


@dataclass(frozen=True)
class Line:
    text: str
    style: Literal["opening", "strong", "plain", "warning", "small", "history"] = "plain"


@dataclass(frozen=True)
class Table:
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    figures: frozenset[int]
    """The columns that are set to the right."""
    is_history: bool = False


Part = Line | Table


def lay_out(outcome: Figures, language: Language, exposure: Sequence[str] = ()) -> list[Part]:
    """Doubts come first, so that nobody copies a figure without having seen them."""
    parts: list[Part] = [Line(understood(outcome.request, language), "opening")]
    parts += [Line(text, "small") for text in assumptions(outcome.request, language)]
    parts += [Line(phrasing.explain(note, language), "warning") for note in _notes_shown(outcome.notes)]
    match outcome:
        case Report():
            parts += _report(outcome, language, exposure)
        case Sheet():
            parts += _sheet(outcome, language)
        case Conversion():
            parts += _conversion(outcome, language)
        case ExposureReport():
            parts += _exposure(outcome, language)
    parts += _against_the_limit(outcome, language)
    if _has_more_digits(outcome):
        parts.append(Line(say(language, "currency.more_digits"), "small"))
    if not isinstance(outcome, Conversion | ExposureReport) and _uses_the_table(outcome):
        parts.append(Line(say(language, "currency.source_table"), "small"))
    if providers := providers_of(outcome):
        parts.append(Line(phrasing.source(providers, language), "small"))
    return parts


def _notes_shown(notes: Sequence[Note]) -> Iterator[Note]:
    """Counted by kind, so that many jumps cannot hide that a currency is missing."""
    seen: Counter[str] = Counter()
    for note in notes:
        seen[note.reason] += 1
        if seen[note.reason] <= _MOST_NOTES_OF_A_KIND:
            yield note


def providers_of(outcome: Figures) -> str:
    if isinstance(outcome, Conversion | ExposureReport):
        return "" if isinstance(outcome, Conversion) else outcome.provider
    priced = outcome.pairs if isinstance(outcome, Report) else outcome.rows
    return ", ".join(dict.fromkeys(each.provider for each in priced))


def _report(report: Report, language: Language, exposure: Sequence[str]) -> Iterator[Part]:
    yield Line(phrasing.title(report, language))
    yield from _totals(report.totals, language)
    is_brief_enough = not report.totals and (len(report.pairs) < 4 or len({pair.base for pair in report.pairs}) == 1)
    for pair in report.pairs:
        own = list(_against(pair.own, pair.currency, language)) if pair.own else []
        if pair.own and not pair.own.quoted.is_given:  # The company's rate is what was asked for.
            yield own.pop(0)
        yield Line(phrasing.headline(pair), "strong")
        if phrasing.is_quoted_per_hundred(pair) and pair.given != 100:
            yield Line(phrasing.per_hundred(pair))
        if pair.rate < _HARD_TO_READ:
            yield Line(f"1 {pair.currency} = {figure(pair.inverse)} {pair.base}")
        if pair.own:
            yield from own
        elif is_brief_enough and (rows := phrasing.comparison_rows(report, pair, language)):
            yield Line(phrasing.movement(report, pair, language), "history")
            headings = phrasing.headings(("compared", "date", "rate", "change", "stronger"), language)
            yield Table(headings, rows, frozenset({2, 3}), is_history=True)
    yield from _at_home(report.request)
    if exposure:
        yield Line(say(language, "exposure.title"), "strong")
        yield from (Line(f"• {line}") for line in exposure)
    if report.commentary:
        yield Line(say(language, "currency.commentary", text=report.commentary))


def _has_more_digits(outcome: Figures) -> bool:
    if isinstance(outcome, Sheet):
        return any(rate != row.rates[name] for row in outcome.rows for name, rate in row.applied.items())
    return isinstance(outcome, Report) and any(pair.applied not in (None, pair.rate) for pair in outcome.pairs)


def _uses_the_table(outcome: Report | Sheet) -> bool:
    priced = outcome.pairs if isinstance(outcome, Report) else outcome.rows
    return any(each.own and not each.own.quoted.is_given for each in priced)


def _with_its_way(change: Decimal, base: str, quote: str, language: Language) -> str:
    code = base if change > 0 else quote
    return say(language, "currency.stronger", change=percent(change), code=code) if change else percent(change)


def _against_the_limit(outcome: Figures, language: Language) -> Iterator[Line]:
    if (limit := outcome.request.limit) is None:
        return
    match outcome:
        case Report():
            results = [pair.amount for pair in outcome.pairs]
        case Conversion():
            results = [line.result for line in outcome.lines]
        case _:
            rows = outcome.rows if isinstance(outcome, Sheet) else ()
            results = [amount for row in rows for amount in row.amounts.values()]
    code = outcome.request.legs[0].quote
    for result in filter(None, results):
        amounts = {"result": result, "limit": limit, "gap": abs(result - limit)}
        shown = {name: f"{figure(amount)} {code}" for name, amount in amounts.items()}
        yield Line(
            say(language, "currency.over_limit" if result > limit else "currency.under_limit", **shown), "strong"
        )


def _totals(totals: Sequence[Total], language: Language, measure: str = "") -> Iterator[Line]:
    for total in totals:
        amount = f"{figure(total.amount)} {total.currency}"
        yield Line(say(language, "currency.total", amount=amount) + (f" ({measure})" if measure else ""), "strong")


def _at_home(request: Request) -> Iterator[Line]:
    """The amounts of a sum that need no converting."""
    for leg in request.legs:
        if leg.base == leg.quote and leg.amount:
            yield Line(f"{figure(leg.amount)} {leg.base}", "strong")


def _quoted(quoted: Quoted, language: Language) -> str:
    name = phrasing.kind_name(quoted.kind, language)
    if quoted.period:
        name += f", {period_name(quoted.period, language)}"
    return f"{name}: 1 {quoted.base} = {figure(quoted.rate)} {quoted.quote}"


def _against(own: Against, currency: str, language: Language) -> Iterator[Line]:
    quoted = own.quoted
    text = _quoted(quoted, language)
    yield Line(text[0].upper() + text[1:] + (f" → {figure(own.amount)} {currency}" if own.amount else ""), "strong")
    gap = f"{signed(own.difference)} {quoted.quote} ({percent(own.change_percent)})"
    if own.amount_difference is not None:
        gap += say(language, "currency.on_the_amount", amount=f"{signed(own.amount_difference)} {currency}")
    yield Line(say(language, "currency.market_against", market=figure(own.market), gap=gap))


def _conversion(conversion: Conversion, language: Language) -> Iterator[Part]:
    yield from _totals(conversion.totals, language)
    for line in conversion.lines:
        if line.rate and (line.amount is None or line.result is None):
            text = _quoted(line.rate, language)
            yield Line(text[0].upper() + text[1:], "strong")
        elif line.rate and line.amount is not None and line.result is not None:
            converted = f"{figure(line.amount)} {line.base} = {figure(line.result)} {line.currency}"
            yield Line(f"{converted} ({_quoted(line.rate, language)})", "strong")
    is_given = any(line.rate and line.rate.is_given for line in conversion.lines)
    yield Line(say(language, "currency.source_given" if is_given else "currency.source_table"), "small")


def _sheet(sheet: Sheet, language: Language) -> Iterator[Part]:
    request = sheet.request
    if (request.step and len(request.periods) > 1) or request.file:
        for row in sheet.overall:
            yield from _row_in_words(row, request.measures, language)
        yield _table(sheet, language)
        if any(row.own for row in sheet.rows):
            measure = "average" if "average" in request.measures else "closing"
            yield Line(say(language, "currency.gap_is", measure=say(language, f"currency.measure_{measure}")), "small")
        return
    for measure, totals in sheet.totals.items():
        yield from _totals(totals, language, say(language, f"currency.measure_{measure}"))
    for row in sheet.rows:
        yield from _row_in_words(row, request.measures, language)
    yield from _at_home(request)
    for each in sheet.differences:
        periods = f"{period_name(each.earlier, language)} → {period_name(each.later, language)}"
        measure_name = (
            ""
            if each.later.is_day and each.earlier.is_day
            else f" ({say(language, f'currency.measure_{each.measure}')})"
        )
        base, _, quote = each.pair.partition("/")
        gap = f"{signed(each.difference)} ({_with_its_way(each.change_percent, base, quote, language)})"
        if each.amount:
            gap += say(
                language, "currency.on_the_amount", amount=f"{signed(each.amount.amount)} {each.amount.currency}"
            )
        yield Line(f"{each.pair} {periods}{measure_name}: {gap}", "strong")
    if any(each.amount for each in sheet.differences):
        yield Line(say(language, "currency.gain_or_loss"), "small")


def _row_in_words(row: Row, measures: Sequence[Measure], language: Language) -> Iterator[Line]:
    if not row.period.is_day:
        days = say(language, "currency.days_published", count=row.days)
        days += "" if row.complete else f", {phrasing.status(row, language)}"
        yield Line(f"{row.base}/{row.currency}, {period_name(row.period, language)} ({days})")
    for measure in measures[:1] if row.period.is_day and "change" not in measures else measures:
        label = "latest" if measure == "closing" and not row.complete else measure
        name = say(language, f"currency.label_{label}", date=day(language, row.dates.get(measure, row.end_date)))
        name = day(language, row.end_date) if row.period.is_day and measure != "change" else name
        if measure == "change":
            yield Line(f"{name}: {_with_its_way(row.rates[measure], row.base, row.currency, language)}", "strong")
            continue
        rate = f"1 {row.base} = {figure(row.applied.get(measure, row.rates[measure]))} {row.currency}"
        if row.amount and row.amount != 1:
            rate = f"{figure(row.amount)} {row.base} = {figure(row.amounts[measure])} {row.currency} ({rate})"
        yield Line(f"{name}: {rate}", "strong")
    if row.own:
        yield from _against(row.own, row.currency, language)


def sheet_columns(sheet: Sheet, language: Language) -> dict[str, list[Decimal | None]]:
    """The figures of each row, by their heading."""
    request, rows = sheet.request, sheet.rows
    is_daily = all(row.period.is_day for row in rows)

    def heading(measure: str) -> str:
        names = (
            {"closing": "rate" if is_daily else "end_rate", "average": "average"}
            if request.step == "month" or is_daily
            else {}
        )
        return say(language, f"currency.column_{names.get(measure, f'of_{measure}')}")

    columns: dict[str, list[Decimal | None]] = {
        heading(each): [row.applied.get(each, row.rates[each]) for row in rows] for each in request.measures
    }
    for measure in (measure for measure in request.measures if any(measure in row.amounts for row in rows)):
        columns[say(language, "currency.column_amount_at", rate=heading(measure))] = [
            row.amounts.get(measure) for row in rows
        ]
    if request.own and any(row.own for row in rows):
        name = phrasing.kind_name(request.own.kind, language)
        columns[name[0].upper() + name[1:]] = [row.own.quoted.rate if row.own else None for row in rows]
        columns[say(language, "currency.column_gap")] = [row.own.change_percent if row.own else None for row in rows]
    return columns


def _table(sheet: Sheet, language: Language) -> Table:
    columns, step = sheet_columns(sheet, language), sheet.request.step
    is_daily = all(row.period.is_day for row in sheet.rows)
    # More would wrap in Slack. The file has every column.
    left_out = {"end_date", "days"} if len(columns) > 2 else set()
    before = ["date", "pair"] if is_daily else ["month" if step == "month" else "period", "pair", "end_date"]
    after = [] if is_daily else ["days", "status"]
    before, after = ([name for name in names if name not in left_out] for names in (before, after))
    rows = []
    for at, row in enumerate(sheet.rows):
        cells = dict.fromkeys(("month", "period"), phrasing.period_code(row.period))
        cells |= dict.fromkeys(("date", "end_date"), str(row.end_date))
        cells |= {"pair": f"{row.base}/{row.currency}", "days": str(row.days), "status": phrasing.status(row, language)}
        figures = ["–" if (value := values[at]) is None else figure(value) for values in columns.values()]
        rows.append([*(cells[name] for name in before), *figures, *(cells[name] for name in after)])
    headings = [*phrasing.headings(tuple(before), language), *columns, *phrasing.headings(tuple(after), language)]
    return Table(headings, rows, frozenset(range(len(before), len(before) + len(columns) + ("days" in after))))


def _more_or_less(extra: Decimal, home: str, language: Language) -> str:
    return say(language, "exposure.dearer" if extra >= 0 else "exposure.cheaper", amount=f"{figure(abs(extra))} {home}")


def _exposure(report: ExposureReport, language: Language) -> Iterator[Part]:
    home = report.exposure.home
    yield Line(say(language, "currency.title", date=day(language, report.date)))
    for each in report.currencies:
        spend, cost = f"{figure(each.spend)} {each.currency}", f"{figure(each.cost)} {home}"
        rate = f"1 {each.currency} = {figure(each.rate)} {home}"
        yield Line(say(language, "exposure.currency", count=each.vendors, spend=spend, cost=cost, rate=rate), "strong")
        for moved in each.moved:
            rate, cost = f"1 {each.currency} = {figure(moved.rate)} {home}", f"{figure(moved.cost)} {home}"
            extra = _more_or_less(moved.cost - each.cost, home, language)
            yield Line(say(language, "exposure.moved", rate=rate, cost=cost, extra=extra), "strong")
    extras = [[moved.cost - each.cost for moved in each.moved] for each in report.currencies if each.moved]
    if len(extras) > 1 and len(set(map(len, extras))) == 1:
        totals = (_more_or_less(sum(case, Decimal(0)), home, language) for case in zip(*extras, strict=True))
        yield Line(say(language, "currency.total", amount=" / ".join(totals)), "strong")
    lines = exposure_words.lines_of(report.exposure, language)
    # Beside a what-if, only the line on vendors that were left out.
    yield from (
        Line(f"• {line}") for line in (lines[len(lines) - bool(report.exposure.unpriced) :] if extras else lines)
    )
    yield Line(say(language, "exposure.basis"), "small")
