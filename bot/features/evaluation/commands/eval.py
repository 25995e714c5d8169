from pathlib import Path
from typing import Annotated

import typer

from knowledge.errors import JibikiError


def command(
    file: Annotated[Path | None, typer.Argument(help="Questions, as JSON lines or a spreadsheet.")] = None,
    docs: Annotated[
        str | None, typer.Option(metavar="DIR|URL", help="Search this folder, site or repository alone.")
    ] = None,
    json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    save: Annotated[Path | None, typer.Option(metavar="RUN.jsonl", help="Keep every result, for --compare.")] = None,
    compare: Annotated[
        tuple[Path, Path] | None, typer.Option(metavar="BEFORE AFTER", help="Compare two saved runs.")
    ] = None,
    judge: Annotated[
        Path | None, typer.Option(metavar="FILE.jsonl", help="Score the chat model's judge on labelled answers.")
    ] = None,
    draw: Annotated[bool, typer.Option("--draw", help="Print questions from past feedback and handovers.")] = False,
) -> None:
    """Score Jibiki on your own questions."""
    from bot.app.core import Core
    from bot.app.settings import load_settings
    from bot.features.evaluation import actions

    if sum(map(bool, (file, compare, judge, draw))) != 1:
        raise JibikiError("Give one of: a file of questions, --compare, --judge or --draw.")
    if (save or docs) and not file:
        raise JibikiError("--save and --docs go with a file of questions.")
    if compare:
        actions.compare(*compare, json)
        return
    with Core(load_settings(), only_docs=docs) as core:
        if file:
            actions.evaluate(core, file, save, json)
        elif judge:
            actions.judge(core.gateway, judge, json)
        else:
            actions.draw(core.database)
