import gc
from pathlib import Path
from typing import Annotated

import typer

from knowledge.errors import JibikiError

PARSING = {"ignore_unknown_options": True}  # -100 is an amount.


def command(
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="[REQUEST]...", help="USD EUR JPY (the first is the base), or: 100 dollars in yen."),
    ] = None,
    amount: Annotated[str | None, typer.Option(metavar="N", help="Convert this much of the base.")] = None,
    date: Annotated[str | None, typer.Option(metavar="D", help="A day, or a period such as FY2025.")] = None,
    json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    chart: Annotated[Path | None, typer.Option(metavar="FILE", help="Save a chart as a PNG.")] = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Save month-end and average rates.")] = None,
    excel: Annotated[Path | None, typer.Option(metavar="FILE", help="The same, as an Excel workbook.")] = None,
) -> None:
    """Show exchange rates, and how they have moved."""
    gc.disable()  # The run is short, and collecting while the libraries load takes a tenth of it.
    from bot.app.core import Core
    from bot.app.settings import load_settings
    from bot.cli.terminal import err, print_json
    from bot.features.currency.exposure import exposure_of_vendors
    from bot.features.currency.phrasing import explain
    from bot.features.currency.services import currency_services
    from bot.features.currency.spreadsheet import as_csv, as_workbook
    from bot.features.currency.terminal import as_json, print_rates
    from bot.wording import say
    from graphs.currency.outcome import Report, Sheet
    from graphs.currency.request import Refused, Typed
    from graphs.currency.scan import language_of_request
    from graphs.currency.steps import look_up_once
    from knowledge.audience import STAFF

    if unknown := [word for word in words or () if word.startswith("--")]:
        raise typer.BadParameter(f"No such option: {unknown[0]}")
    settings = load_settings()
    typed = Typed(text=" ".join(words or ()), amount=amount, date=date, monthly=bool(csv or excel))
    language = language_of_request(typed.text, settings.language)
    with Core(settings) as core:
        outcome = look_up_once(typed, language, currency_services(core, STAFF))
        exposure = exposure_of_vendors(core).for_report(outcome, STAFF, language) if isinstance(outcome, Report) else []
    if isinstance(outcome, Refused):
        raise JibikiError(explain(outcome, language))
    if chart and isinstance(outcome, Report):
        from bot.features.currency.chart import chart as draw

        chart.write_bytes(draw(outcome))
    elif chart:
        from bot.features.currency.sheet_chart import sheet_chart

        if not isinstance(outcome, Sheet) or len(outcome.request.periods) < 2:
            raise JibikiError(say(language, "currency.no_monthly_chart"))
        chart.write_bytes(sheet_chart(outcome))
    for path, write in ((csv, as_csv), (excel, as_workbook)):
        if path and not isinstance(outcome, Sheet):
            raise JibikiError(say(language, "currency.no_file_of_this"))
        if path and isinstance(outcome, Sheet):
            path.write_bytes(write(outcome, language))
    if json:
        print_json(as_json(outcome, language) | {"exposure": exposure})
    else:
        print_rates(outcome, language, exposure)
    for saved in filter(None, (chart, csv, excel)):
        err.print(say(language, "currency.saved", file=saved), style="dim")
