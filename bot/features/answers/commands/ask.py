from pathlib import Path
from typing import Annotated

import typer

from knowledge.errors import JibikiError


def command(
    question: Annotated[str | None, typer.Argument(help="In English or Japanese.")] = None,
    docs: Annotated[
        str | None, typer.Option(metavar="DIR|URL", help="Search this folder, site or repository alone.")
    ] = None,
    json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    batch: Annotated[Path | None, typer.Option(metavar="FILE.jsonl", help="Answer many, as JSON lines.")] = None,
) -> None:
    """Answer a question in the terminal."""
    if (question is None) == (batch is None):
        raise JibikiError("Give either a question or --batch FILE.jsonl.")
    from bot.app.settings import load_settings

    if question:
        load_settings().models.start_loading_for(question)  # They load beside the imports below.

    from bot.app.core import Core
    from bot.app.tools import operator_audience
    from bot.cli.json_lines import read_json_lines
    from bot.cli.terminal import err, print_json
    from bot.features.answers.batch import BatchQuestion
    from bot.features.answers.services import answerer_of
    from bot.features.answers.settings import AnswerSettings
    from bot.features.answers.terminal import as_json, as_text
    from bot.features.documents.exports import index_of, sync_before_answering
    from graphs.answer.outcome import Failed

    asked = list(read_json_lines(batch, BatchQuestion)) if batch else [BatchQuestion(question=question or "")]
    settings = load_settings()
    links = AnswerSettings.of(settings).answers.help_links
    with Core(settings, only_docs=docs, for_one_question=len(asked) == 1) as core:
        if not index_of(core).sources:
            err.print("No documents are set. Pass --docs DIR, or add [[documents]] to jibiki.toml.")
        sync_before_answering(core, is_for_one_question=core.for_one_question)
        for entry in asked:
            run = answerer_of(core).answer(entry.asked_by(operator_audience(core)))
            if batch or json:
                print_json(as_json(run, links) | ({} if entry.id is None else {"id": entry.id}))
            if not batch and isinstance(run.outcome, Failed):
                raise JibikiError(as_text(run, links))
            if not batch and not json:
                print(as_text(run, links), flush=True)
                err.print(f"\njibiki why {run.id}", style="dim")
