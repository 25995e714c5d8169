"""Deletes questions, with their traces and feedback."""

from datetime import datetime

from sqlalchemy import delete, or_, select, update

from bot.features.answers.quoted_threads import forget_what_is_gone, forget_words_of
from bot.features.answers.tables import feedback, questions
from graphs.answer.tables import runs
from graphs.llm.tables import model_calls
from knowledge.store.database import Database


def expire(database: Database, before: datetime) -> None:
    with database.transaction() as sql:
        for table in (questions, runs):  # Feedback and handovers go with their question.
            sql.execute(delete(table).where(table.c.at < before))
    forget_what_is_gone(database)


def erase(database: Database, user: str) -> str:
    theirs = (questions.c.asker == user) | (questions.c.author == user)
    ids = select(questions.c.id).where(theirs), select(questions.c.id + "-web").where(theirs)
    with database.transaction() as sql:
        for column in (runs.c.id, model_calls.c.run_id):
            sql.execute(delete(column.table).where(or_(*(column.in_(each) for each in ids))))
        sql.execute(delete(feedback).where(feedback.c.person == user))
        asked = sql.execute(delete(questions).where(theirs)).rowcount
    forget_words_of(database, user)
    return f"{asked} questions with their traces and handovers, and all feedback and expert replies"


def forget_model_replies(database: Database, run_id: str) -> None:
    """Their tokens still count."""
    with database.transaction() as sql:
        sql.execute(update(model_calls).where(model_calls.c.run_id == run_id).values(reply=None))
