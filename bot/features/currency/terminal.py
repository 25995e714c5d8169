"""Currency outcomes as the terminal and JSON show them."""

from collections.abc import Sequence
from typing import Any

from rich import box
from rich.table import Table

from bot.cli.terminal import out, printable
from bot.features.currency import phrasing
from bot.wording import say
from graphs.currency.outcome import Comparison, MonthlyTable, Report
from knowledge.language.text import Language


def print_rates(outcome: Report | MonthlyTable, language: Language, exposure: Sequence[str] = ()) -> None:
    if isinstance(outcome, Report):
        _print_report(outcome, language)
    else:
        _print_table(phrasing.MONTH_COLUMNS, phrasing.month_rows(outcome, language), language)
    if exposure:
        out.print(say(language, "exposure.title"), style="bold")
        out.print(printable("\n".join(exposure)), end="\n\n", soft_wrap=True)
    for note in outcome.notes:
        out.print(f"! {phrasing.explain(note, language)}", style="yellow", soft_wrap=True)
    out.print(phrasing.source(outcome.provider, language), style="dim", soft_wrap=True)


def as_json(outcome: Report | MonthlyTable, language: Language) -> dict[str, Any]:
    shared = {
        "base": outcome.base,
        "provider": outcome.provider,
        "missing": outcome.missing,
        "notes": [{"reason": note.reason, "text": phrasing.explain(note, language)} for note in outcome.notes],
    }
    if isinstance(outcome, MonthlyTable):
        months = [
            {"month": f"{month.end_date:%Y-%m}"}
            | month.model_dump()
            | {"end_rate": float(month.end_rate), "average": float(month.average)}
            for month in outcome.months
        ]
        return shared | {"months": months}
    rates = [
        {
            "currency": pair.currency,
            "date": pair.date,
            "rate": float(pair.rate),
            "amount": float(pair.rate if pair.amount is None or outcome.amount == 1 else pair.amount),
            "previous": next((_comparison(then) for then in pair.comparisons if then.span == "1d"), None),
            "history": [_comparison(then) for then in pair.comparisons if then.span != "1d"],
            "movement": phrasing.movement(outcome, pair, language),
        }
        for pair in outcome.pairs
    ]
    amount = float(outcome.amount or 1)
    return shared | {"date": outcome.date, "amount": amount, "rates": rates, "commentary": outcome.commentary}


def _comparison(then: Comparison) -> dict[str, Any]:
    return {
        "period": then.span,
        "date": then.date,
        "rate": float(then.rate),
        "change_percent": float(then.change_percent),
    }


def _print_report(report: Report, language: Language) -> None:
    out.print(phrasing.title(report, language), end="\n\n")
    for pair in report.pairs:
        out.print(phrasing.headline(report, pair), style="bold", soft_wrap=True)
        if pair.comparisons:
            out.print(phrasing.movement(report, pair, language), soft_wrap=True)
            _print_table(phrasing.COMPARISON_COLUMNS, phrasing.comparison_rows(report, pair, language), language)
    if report.commentary:
        out.print(say(language, "currency.commentary", text=report.commentary), end="\n\n", soft_wrap=True)


def _print_table(columns: tuple[str, ...], rows: Sequence[Sequence[str]], language: Language) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, header_style="dim", collapse_padding=True)
    for column, heading in zip(columns, phrasing.headings(columns, language), strict=True):
        # A figure is folded if it must be, and never cut short.
        table.add_column(heading, justify="right" if column in phrasing.FIGURE_COLUMNS else "left", overflow="fold")
    for row in rows:
        table.add_row(*row)
    out.print(table)
    out.print()
