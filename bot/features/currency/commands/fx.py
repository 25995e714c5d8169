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
    date: Annotated[str | None, typer.Option(metavar="D", help="A day; or a month or year, for monthly rates.")] = None,
    json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    chart: Annotated[Path | None, typer.Option(metavar="FILE", help="Save a PNG of the three years.")] = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Save month-end and average rates.")] = None,
) -> None:
    """Show exchange rates, and how they have moved."""
    from bot.app.core import Core
    from bot.app.settings import load_settings
    from bot.cli.terminal import err, print_json
    from bot.features.currency.exposure import exposure_of_vendors
    from bot.features.currency.phrasing import explain
    from bot.features.currency.services import currency_services
    from bot.features.currency.spreadsheet import as_csv
    from bot.features.currency.terminal import as_json, print_rates
    from bot.wording import say
    from graphs.currency.graph import look_up
    from graphs.currency.outcome import MonthlyTable, Report
    from graphs.currency.request import Refused, Typed
    from graphs.currency.scan import language_of_request
    from knowledge.audience import STAFF

    if unknown := [word for word in words or () if word.startswith("--")]:
        raise typer.BadParameter(f"No such option: {unknown[0]}")
    settings = load_settings()
    typed = Typed(text=" ".join(words or ()), amount=amount, date=date, monthly=csv is not None)
    language = language_of_request(typed.text, settings.language)
    with Core(settings) as core:
        outcome = look_up(typed, language, currency_services(core))
        exposure = exposure_of_vendors(core).for_report(outcome, STAFF, language) if isinstance(outcome, Report) else []
    if isinstance(outcome, Refused):
        raise JibikiError(explain(outcome, language))
    if chart:
        if not isinstance(outcome, Report):
            raise JibikiError(say(language, "currency.no_monthly_chart"))
        from bot.features.currency.chart import chart as draw

        chart.write_bytes(draw(outcome))
    if csv and isinstance(outcome, MonthlyTable):
        csv.write_bytes(as_csv(outcome, language))
    if json:
        print_json(as_json(outcome, language) | {"exposure": exposure})
    else:
        print_rates(outcome, language, exposure)
    if saved := chart or csv:
        err.print(say(language, "currency.saved", file=saved), style="dim")
