"""People's words expire after `retention_days`, or at once with `jibiki erase`."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta

from sqlalchemy import delete, or_, select

from bot.app.context import Bot
from bot.features.answers.tables import feedback, questions, slots
from bot.runtime.handlers import Feature
from bot.runtime.jobs import Job, forget_finished_jobs
from bot.slack.tables import deliveries
from graphs.answer.tables import runs
from graphs.llm.tables import model_calls
from knowledge.store import counters
from knowledge.store.database import Database
from knowledge.store.schema import now

# These hold keys but no words, and must outlive whatever could ask for the same post again.
_KEYS_KEPT = timedelta(days=400)
_JOBS_KEPT = timedelta(hours=1)


def expire(database: Database, features: Iterable[Feature], retention_days: int) -> None:
    before = now() - timedelta(days=retention_days)
    for feature in features:
        if feature.expire:
            feature.expire(database, before)
    counters.forget_before(database, now() - timedelta(days=2))
    with database.transaction() as sql:
        for table in (deliveries, slots):
            sql.execute(delete(table).where(table.c.at < min(before, now() - _KEYS_KEPT)))


def erase(database: Database, features: Iterable[Feature], user: str) -> int:
    """Returns how many questions the person had asked."""
    with database.transaction() as sql:
        asked = len(sql.scalars(select(questions.c.id).where(questions.c.asker == user)).all())
    for feature in features:
        if feature.erase:
            feature.erase(database, user)
    forget_finished_jobs(database, now())
    return asked


def _expire_questions(database: Database, before: datetime) -> None:
    with database.transaction() as sql:
        for table in (questions, runs, model_calls):  # Feedback and handovers go with their question.
            sql.execute(delete(table).where(table.c.at < before))


def _erase_questions(database: Database, user: str) -> None:
    theirs = questions.c.asker == user
    ids = select(questions.c.id).where(theirs), select(questions.c.id + "-web").where(theirs)
    with database.transaction() as sql:
        for column in (runs.c.id, model_calls.c.run_id):
            sql.execute(delete(column.table).where(or_(*(column.in_(each) for each in ids))))
        sql.execute(delete(feedback).where(feedback.c.person == user))
        sql.execute(delete(questions).where(theirs))


class Expire(Job):
    lane = "background"

    def run(self, bot: Bot) -> None:
        expire(bot.database, bot.features, bot.settings.retention_days)
        forget_finished_jobs(bot.database, now() - _JOBS_KEPT)


def _due(bot: Bot, moment: datetime) -> Iterator[tuple[str, Job]]:
    yield f"expire:{moment:%Y-%m-%dT%H}", Expire()


FEATURE = Feature(due=_due, expire=_expire_questions, erase=_erase_questions)
