"""Questions that are finished later, once a full search is possible."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Row, delete, select

from bot.features.answers.questions import StoredQuestion
from bot.features.answers.tables import waiting_questions
from graphs.answer.outcome import Answered, HandedOver
from graphs.answer.run import Run
from knowledge.index.backlog import files_to_read
from knowledge.store.database import Database, upsert
from knowledge.store.schema import now

_FIRST_PAUSE = {"still_reading": timedelta(minutes=2), "unknown_room": timedelta(seconds=5)}
_LONGEST_PAUSE = timedelta(minutes=30)
# Reading ends by itself. Slack's refusal may not, as with a missing scope.
_LONGEST_WAIT_FOR_SLACK = timedelta(days=1)


def cause_to_wait(asked: StoredQuestion, run: Run) -> str | None:
    """None if the reply can go now: it is sure, or waiting would not help."""
    outcome = run.outcome
    is_weak = isinstance(outcome, Answered) and (bool(outcome.unanswered) or outcome.from_web)
    if not is_weak and not isinstance(outcome, HandedOver):
        return None
    kinds = {shortfall.kind for shortfall in run.shortfalls}
    if "unknown_room" in kinds and now() - asked.at < _LONGEST_WAIT_FOR_SLACK:
        return "unknown_room"
    return "still_reading" if "still_reading" in kinds else None


def put_off(database: Database, asked: StoredQuestion, cause: str, *, was_called: bool) -> None:
    pause = min(max(_FIRST_PAUSE[cause], (now() - asked.at) / 2), _LONGEST_PAUSE)
    row = {"id": asked.id, "cause": cause, "was_called": was_called, "not_before": now() + pause}
    with database.transaction() as sql:
        upsert(sql, waiting_questions, row)


def stop_waiting(database: Database, question_id: str) -> None:
    if waiting_for(database, question_id):
        with database.transaction() as sql:
            sql.execute(delete(waiting_questions).where(waiting_questions.c.id == question_id))


def waiting_for(database: Database, question_id: str) -> Row[Any] | None:
    with database.transaction() as sql:
        return sql.execute(select(waiting_questions).where(waiting_questions.c.id == question_id)).first()


def worth_another_try(database: Database, moment: datetime) -> Sequence[Row[Any]]:
    is_due = waiting_questions.c.not_before <= moment
    if not files_to_read(database):
        is_due |= waiting_questions.c.cause == "still_reading"
    with database.transaction() as sql:
        return sql.execute(select(waiting_questions).where(is_due).order_by(waiting_questions.c.id)).all()
