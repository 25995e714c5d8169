"""A stored run holds other people's words if a Slack source was found for it. They go when the thread's do."""

from collections.abc import Callable
from functools import cache

from sqlalchemy import ColumnElement, select, update

from graphs.answer.outcome import Answered, HandedOver, Outcome
from graphs.answer.run import Run
from graphs.answer.tables import runs
from graphs.llm.tables import model_calls
from knowledge.evidence import Evidence
from knowledge.index.tables import chunks, documents
from knowledge.store.database import Database

_BATCH = 200


def forget_words_of(database: Database, user: str) -> None:
    names_them = runs.c.run.contains(f'"{user}"', autoescape=True)
    _forget(database, lambda evidence: bool(evidence.said and user in evidence.said.members), names_them)


def forget_what_is_gone(database: Database) -> None:
    """What has been deleted, edited or has expired, or went when Jibiki was removed from its channel."""

    @cache
    def indexed(path: str | None, title: str) -> str:
        passages = select(chunks.c.text).join_from(chunks, documents)
        with database.transaction() as sql:
            return "\n".join(sql.scalars(passages.where(documents.c.path == path, documents.c.title == title)))

    def is_gone(evidence: Evidence) -> bool:
        text = indexed(evidence.document, evidence.title)
        return not all(line in text for line in evidence.text.removesuffix("…").splitlines())

    _forget(database, lambda evidence: bool(evidence.said) and is_gone(evidence))


def _forget(database: Database, must_go: Callable[[Evidence], bool], *conditions: ColumnElement[bool]) -> None:
    last = ""
    while True:
        wanted = select(runs).where(runs.c.id > last, runs.c.run.contains('"said":{'), *conditions)
        with database.transaction() as sql:
            if not (rows := sql.execute(wanted.order_by(runs.c.id).limit(_BATCH)).all()):
                return
        last = rows[-1].id
        for row in rows:
            if (left := _without(run := Run.model_validate_json(row.run), must_go)) != run:
                with database.transaction() as sql:
                    unchanged = update(runs).where(runs.c.id == row.id, runs.c.run == row.run)
                    sql.execute(unchanged.values(run=left.model_dump_json(exclude_none=True)))
                    sql.execute(update(model_calls).where(model_calls.c.run_id == row.id).values(reply=None))


def _without(run: Run, must_go: Callable[[Evidence], bool]) -> Run:
    """Its outcome still counts in the statistics as what it was."""
    findings = tuple(each for each in run.trace.findings if not must_go(each.evidence))
    is_quoted = any(map(must_go, _cited(run.outcome)))
    if findings == run.trace.findings and not is_quoted:
        return run
    trace = run.trace.model_copy(update={"findings": findings, "lookups": ()})
    return run.model_copy(
        update={"trace": trace, "outcome": HandedOver(reason="cannot_answer") if is_quoted else run.outcome}
    )


def _cited(outcome: Outcome | None) -> list[Evidence]:
    match outcome:
        case Answered():
            return [citation.evidence for citation in outcome.citations]
        case HandedOver():
            return [*(citation.evidence for citation in outcome.closest), *_cited(outcome.draft)]
    return []
