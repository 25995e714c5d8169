"""Currency outcomes as the terminal and JSON show them."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from rich import box
from rich.table import Table as RichTable

from bot.cli.terminal import out, printable
from bot.features.currency import phrasing
from bot.features.currency.layout import Table, lay_out
from bot.features.currency.understood import assumptions, understood
from graphs.currency.outcome import Comparison, Conversion, ExposureReport, Figures, Report, Row, Sheet
from knowledge.language.text import Language
from knowledge.value import Value

_STYLES = {"opening": "bold", "strong": "bold", "warning": "yellow", "small": "dim"}


def print_rates(outcome: Figures, language: Language, exposure: Sequence[str] = ()) -> None:
    for part in lay_out(outcome, language, exposure):
        if isinstance(part, Table):
            _print_table(part)
        else:
            text = f"! {part.text}" if part.style == "warning" else part.text
            out.print(printable(text), style=_STYLES.get(part.style), soft_wrap=True)


def as_json(outcome: Figures, language: Language) -> dict[str, Any]:
    shared = {
        "understood": understood(outcome.request, language),
        "assumed": list(assumptions(outcome.request, language)),
        "notes": [{"reason": note.reason, "text": phrasing.explain(note, language)} for note in outcome.notes],
    }
    match outcome:
        case Report():
            return shared | _report(outcome, language)
        case Sheet():
            return shared | _sheet(outcome)
        case Conversion():
            rates = [
                {"base": line.base, "currency": line.currency, "given": line.amount, "amount": line.result}
                | {
                    "rate": line.result / line.amount
                    if line.result and line.amount and (not line.rate or line.rate.base != line.base)
                    else line.rate and (line.rate.rate if line.rate.base == line.base else 1 / line.rate.rate)
                }
                for line in outcome.lines
            ]
            return shared | {"base": outcome.lines[0].base, "rates": _plain(rates), "totals": _plain(outcome.totals)}
        case ExposureReport():
            figures = {"home": outcome.exposure.home, "currencies": _plain(outcome.currencies)}
            return shared | {"provider": outcome.provider, "date": outcome.date} | figures


def _report(report: Report, language: Language) -> dict[str, Any]:
    rates = [
        {
            "base": pair.base,
            "currency": pair.currency,
            "provider": pair.provider,
            "date": pair.date,
            "rate": float(pair.rate),
            "amount": float(pair.rate if pair.amount is None or pair.given == 1 else pair.amount),
            "against": _plain(pair.own),
            "previous": next((_comparison(then) for then in pair.comparisons if then.span == "1d"), None),
            "history": [_comparison(then) for then in pair.comparisons if then.span != "1d"],
            "movement": phrasing.movement(report, pair, language),
        }
        for pair in report.pairs
    ]
    about = {"base": report.base, "provider": report.provider, "missing": report.missing, "date": report.date}
    amount = float(report.pairs[0].given or 1)
    return about | {"amount": amount, "rates": rates, "totals": _plain(report.totals), "commentary": report.commentary}


def _sheet(sheet: Sheet) -> dict[str, Any]:
    about = {"base": sheet.rows[0].base, "provider": sheet.provider, "missing": sheet.missing}
    rows = [_row(row) for row in sheet.rows]
    is_monthly = all(len(phrasing.period_code(row.period)) == len("2026-01") for row in sheet.rows)
    months = {"months": [{"month": f"{row['end_date']:%Y-%m}"} | row for row in rows]} if is_monthly else {}
    more = {"overall": [_row(row) for row in sheet.overall], "differences": _plain(sheet.differences)}
    return about | months | {"periods": rows, "totals": _plain(sheet.totals)} | more


def _row(row: Row) -> dict[str, Any]:
    rates = {"end_rate" if name == "closing" else name: float(rate) for name, rate in row.rates.items()}
    about = row.model_dump(include={"base", "currency", "provider", "end_date", "days", "complete"})
    more = {"amounts": _plain(row.amounts), "against": _plain(row.own)}
    return about | {"first": row.period.first, "last": row.period.last} | rates | more


def _plain(value: Any) -> Any:
    """With decimals as numbers."""
    match value:
        case Value():
            return _plain(value.model_dump())
        case dict():
            return {name: _plain(each) for name, each in value.items()}
        case list() | tuple():
            return [_plain(each) for each in value]
    return float(value) if isinstance(value, Decimal) else value


def _comparison(then: Comparison) -> dict[str, Any]:
    return {
        "period": then.span,
        "date": then.date,
        "rate": float(then.rate),
        "change_percent": float(then.change_percent),
    }


def _print_table(part: Table) -> None:
    table = RichTable(box=box.SIMPLE_HEAD, show_edge=False, header_style="dim", collapse_padding=True)
    for at, heading in enumerate(part.headings):
        # A figure is folded if it must be, and never cut short.
        table.add_column(heading, justify="right" if at in part.figures else "left", overflow="fold")
    for row in part.rows:
        table.add_row(*row)
    out.print(table)
    out.print()
