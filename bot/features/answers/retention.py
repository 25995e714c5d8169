"""Deletes questions, with their traces and feedback."""

from datetime import datetime

from sqlalchemy import Connection, delete, or_, select, update

from bot.features.answers.tables import feedback, questions
from graphs.answer.outcome import HandedOver
from graphs.answer.run import Run, Trace
from graphs.answer.tables import runs
from graphs.llm.tables import model_calls
from knowledge.store.database import Database


def expire(database: Database, before: datetime) -> None:
    with database.transaction() as sql:
        for table in (questions, runs):  # Feedback and handovers go with their question.
            sql.execute(delete(table).where(table.c.at < before))


def erase(database: Database, user: str) -> str:
    theirs = (questions.c.asker == user) | (questions.c.author == user)
    ids = select(questions.c.id).where(theirs), select(questions.c.id + "-web").where(theirs)
    with database.transaction() as sql:
        for column in (runs.c.id, model_calls.c.run_id):
            sql.execute(delete(column.table).where(or_(*(column.in_(each) for each in ids))))
        sql.execute(delete(feedback).where(feedback.c.person == user))
        _blank_runs_that_quote(sql, user)
        asked = sql.execute(delete(questions).where(theirs)).rowcount
    return f"{asked} questions with their traces and handovers, and all feedback and expert replies"


def forget_model_replies(database: Database, run_id: str) -> None:
    """Their tokens still count."""
    with database.transaction() as sql:
        sql.execute(update(model_calls).where(model_calls.c.run_id == run_id).values(reply=None))


def _blank_runs_that_quote(sql: Connection, user: str) -> None:
    """Other people's questions for which a thread with that person's words was found."""
    quotes_them = runs.c.run.contains('"members":[') & runs.c.run.contains(f'"{user}"', autoescape=True)
    for stored in sql.scalars(select(runs.c.run).where(quotes_them)).all():
        run = Run.model_validate_json(stored)
        findings = (
            each for each in run.trace.findings if not (each.evidence.said and user in each.evidence.said.members)
        )
        changes: dict[str, object] = {"trace": Trace(searches=run.trace.searches, findings=tuple(findings))}
        if f'"{user}"' in run.outcome.model_dump_json():
            changes["outcome"] = HandedOver(reason="cannot_answer")
        blanked = run.model_copy(update=changes).model_dump_json(exclude_none=True)
        sql.execute(update(runs).where(runs.c.id == run.id).values(run=blanked))
        sql.execute(update(model_calls).where(model_calls.c.run_id == run.id).values(reply=None))
