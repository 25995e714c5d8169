"""A stored run has the labels of its day. When a source or a page is narrowed, it loses what it may no longer show."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from sqlalchemy import select, update

from bot.app.context import Bot
from bot.features.documents.exports import digest_of, sources_of
from bot.runtime.jobs import Job
from graphs.answer.outcome import Answered, Failed, HandedOver
from graphs.answer.run import Run
from graphs.answer.tables import runs
from knowledge.index.in_force import labelled_paths
from knowledge.sources.mirror import LAST_LOSS_NOTE
from knowledge.sources.source import Source
from knowledge.store.database import Database

_NOTE = "runs_match_sources"
_BATCH = 200


def due(bot: Bot, moment: datetime) -> Iterator[tuple[str, Job]]:
    digest = _digest(bot.database, sources_of(bot.core))
    if bot.database.first_note(_NOTE, digest) != digest:
        yield f"narrow-runs:{digest}:{moment:%Y-%m-%dT%H:%M}", NarrowRuns()


class NarrowRuns(Job):
    """Otherwise "Why?", "Show quotes" or a later card would show a page under its old audience."""

    lane = "background"

    def run(self, bot: Bot) -> None:
        sources, database = list(sources_of(bot.core)), bot.database
        if database.note(_NOTE) == (digest := _digest(database, sources)):
            return
        allowed, last = labelled_paths(database, sources), ""
        while True:
            with database.transaction() as sql:
                rows = sql.execute(select(runs).where(runs.c.id > last).order_by(runs.c.id).limit(_BATCH)).all()
            if not rows:
                break
            for row in rows:
                if narrower := _within(Run.model_validate_json(row.run), allowed):
                    unchanged = update(runs).where(runs.c.id == row.id, runs.c.run == row.run)
                    with database.transaction() as sql:
                        sql.execute(unchanged.values(run=narrower.model_dump_json(exclude_none=True)))
            last = rows[-1].id
        database.set_note(_NOTE, digest)


def _digest(database: Database, sources: Sequence[Source]) -> str:
    return digest_of(sources) + (database.note(LAST_LOSS_NOTE) or "")


def _within(run: Run, allowed: set[tuple[str, str]]) -> Run | None:
    """None if it needs no change."""
    findings = tuple(
        finding
        for finding in run.trace.findings
        if finding.evidence.tool != "documents" or (finding.evidence.label, finding.evidence.document) in allowed
    )
    if findings == run.trace.findings:
        return None
    outcome, lost = run.outcome, [finding for finding in run.trace.findings if finding not in findings]
    if isinstance(outcome, HandedOver):
        outcome = HandedOver(reason=outcome.reason)
    elif isinstance(outcome, Answered):
        cited = {(citation.evidence.label, citation.evidence.document) for citation in outcome.citations}
        if any(each.kept or (each.evidence.label, each.evidence.document) in cited for each in lost):
            outcome = Failed(reason="empty")  # It still counts as answered in the statistics.
    trace = run.trace.model_copy(update={"findings": findings, "lookups": ()})
    shortfalls = tuple(each for each in run.shortfalls if not each.document)
    return run.model_copy(update={"outcome": outcome, "trace": trace, "shortfalls": shortfalls})
