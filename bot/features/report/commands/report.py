from pathlib import Path
from typing import Annotated

import typer

from knowledge.errors import JibikiError


def command(
    month: Annotated[str, typer.Argument(metavar="[YYYY-MM]", help="By default the last 30 days.")] = "",
    json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    csv: Annotated[Path | None, typer.Option(metavar="FILE.csv", help="Also write a spreadsheet.")] = None,
    chart: Annotated[Path | None, typer.Option(metavar="FILE.png", help="Also draw a chart.")] = None,
) -> None:
    """Show how Jibiki was used in Slack, and how well it did."""
    from bot.app.core import Core
    from bot.app.settings import load_settings
    from bot.app.tools import operator_audience
    from bot.cli.terminal import print_json, printable
    from bot.features.report import phrasing
    from bot.features.report.spreadsheet import as_csv
    from bot.features.report.usage import period, usage
    from bot.wording import say

    settings = load_settings()
    if not (days := period(month, settings.today())):
        raise JibikiError(say("en", "report.bad_month"))
    with Core(settings) as core:
        counted = usage(core, *days, operator_audience(core), lambda channel: True)
    try:
        if csv:
            csv.write_bytes(as_csv(counted))
        if chart:
            from bot.features.report.chart import chart as draw

            chart.write_bytes(draw(counted, settings.language))
    except OSError as error:
        raise JibikiError(f"Cannot write {error.filename}: {error.strerror}.") from error
    if json:
        print_json(counted.model_dump(mode="json"))
        return
    language = settings.language
    listed = phrasing.lists(counted, language, printable, lambda page: printable(f"{page.title} ({page.document})"))
    parts = {phrasing.title(counted, language): phrasing.figures(counted, language)} | listed
    shown = ["\n  ".join([heading, *lines]) for heading, lines in parts.items()]
    print("\n\n".join([*shown, *phrasing.notes(counted, language)]))
