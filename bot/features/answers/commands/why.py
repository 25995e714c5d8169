from typing import Annotated

import typer

from knowledge.errors import JibikiError


def command(run_id: Annotated[str, typer.Argument(metavar="ID")]) -> None:
    """Show what a run searched, kept, rejected and scored."""
    from bot.app.core import Core
    from bot.app.settings import load_settings
    from bot.cli.terminal import out
    from bot.features.answers.phrasing import trace_sections
    from graphs.answer.run import load_run

    with Core(load_settings()) as core:
        run = load_run(core.database, run_id)
    if run is None:
        raise JibikiError(f"There is no run {run_id}. Runs expire after {core.settings.retention_days} days.")
    out.print(f"{run.question.text}\n→ {run.outcome.kind}", style="bold")
    everything = run.question.audience.including(run.labels)
    for heading, lines in trace_sections(run, everything, run.question.language).items():
        out.print(f"\n{heading}", style="bold")
        out.print("\n".join(f"  {line}" for line in lines), soft_wrap=True)
