from pathlib import Path
from typing import Annotated

import typer

from knowledge.errors import JibikiError


def command(
    watchlist: Annotated[Path | None, typer.Option(metavar="FILE", help="Your vendors, as CSV or Excel.")] = None,
    articles: Annotated[
        Path | None, typer.Option(metavar="FILE.jsonl", help="Read these articles, and no other source.")
    ] = None,
    json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    csv: Annotated[Path | None, typer.Option(metavar="FILE.csv", help="Also save the digest as CSV.")] = None,
    names: Annotated[
        bool, typer.Option("--names", help="Show what each vendor is found by, and read no news.")
    ] = False,
) -> None:
    """Preview the vendor-risk digest. Nothing is marked as reported."""
    from bot.app.core import Core
    from bot.app.settings import load_settings
    from bot.cli.json_lines import read_json_lines
    from bot.cli.terminal import err, print_json
    from bot.features.risk.found_by import found_by, print_found_by
    from bot.features.risk.phrasing import Phrasing
    from bot.features.risk.services import check_ready, risk_desk
    from bot.features.risk.settings import RiskSettings
    from bot.features.risk.terminal import GivenArticle, as_json, print_digest, write_csv
    from bot.features.risk.watch_list import explain, open_watch_list, watch_list
    from graphs.risk.nodes import MOST_ARTICLES
    from graphs.risk.profile import own_company
    from knowledge.store.schema import now

    settings = RiskSettings.of(load_settings())
    words = Phrasing(settings.language, settings.timezone)
    inputs = [path for path in (watchlist, settings.risk.watchlist, articles) if path]
    if csv and csv.exists() and any(path.exists() and csv.samefile(path) for path in inputs):
        raise JibikiError(f"--csv is where the digest is saved, and would overwrite {csv}. Name another file.")
    encoding = RiskSettings.of(settings).risk.encoding
    watched = open_watch_list(watchlist, settings.language, encoding) if watchlist else watch_list(settings)
    for problem in watched.problems:
        err.print(explain(problem, settings.language))
    if names:
        own = own_company(settings.risk.company, settings.risk.name, settings.risk.sites)
        companies = [*watched.vendors, *([own] if own.name or own.sites else [])]
        if not companies:
            raise JibikiError(words.say("nobody_watched"))
        if json:
            print_json({"vendors": list(map(found_by, companies))})
        else:
            print_found_by(companies, words)
        return
    given = list(read_json_lines(articles, GivenArticle)) if articles else None
    if given and len(given) > MOST_ARTICLES:
        raise JibikiError(f"{articles} has more than {MOST_ARTICLES:,} articles. Split it.")
    with Core(settings) as core:
        desk = risk_desk(core, watched)
        if given is None:
            check_ready(desk, settings.language)
        elif not desk.vendors:
            err.print(words.say("nobody_watched"))
        with err.status(words.say("reading")):
            preview = desk.preview(now(), None if given is None else [entry.article for entry in given])
    if json:
        print_json(as_json(preview, given, words))
    else:
        print_digest(preview.digest, words)
        err.print(words.say("cost", calls=preview.model_calls), style="dim")
    if csv:
        write_csv(preview.digest, words, csv)
