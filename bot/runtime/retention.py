"""People's words expire after `retention_days`, or at once with `jibiki erase`."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from sqlalchemy import delete

from bot.app.context import Bot
from bot.runtime.erased import note_erasure
from bot.runtime.handlers import all_handlers
from bot.runtime.jobs import Job, forget_finished_jobs
from bot.runtime.tables import slots
from bot.runtime.wiping import empty_write_ahead_logs, wipe_deleted
from bot.slack.api import call
from bot.slack.tables import deliveries
from graphs.llm.tables import model_calls
from knowledge.store import counters
from knowledge.store.database import Database
from knowledge.store.schema import now

# These hold keys but no words, and must outlive whatever could ask for the same post again.
_KEYS_KEPT = timedelta(days=400)
_JOBS_KEPT = timedelta(hours=1)


def expire(database: Database, retention_days: int) -> None:
    before = now() - timedelta(days=retention_days)
    for handlers in all_handlers():
        if handlers.expire:
            handlers.expire(database, before)
    counters.forget_before(database, now() - timedelta(days=2))
    with database.transaction() as sql:
        sql.execute(delete(model_calls).where(model_calls.c.at < before))
        for table in (deliveries, slots):
            sql.execute(delete(table).where(table.c.at < min(before, now() - _KEYS_KEPT)))


def erase(database: Database, user: str) -> list[str]:
    """Returns what the features say that they deleted."""
    note_erasure(database, user)
    afterwards = [handlers.around_erase(database, user) for handlers in all_handlers() if handlers.around_erase]
    deleted = [handlers.erase(database, user) for handlers in all_handlers() if handlers.erase]
    for finish in afterwards:
        finish()
    wipe_deleted(database)
    return list(filter(None, deleted))


class Expire(Job):
    lane = "background"

    def run(self, bot: Bot) -> None:
        call(bot.client.auth_test)  # Its reply has the true time. Nothing is deleted on the machine's word alone.
        expire(bot.database, bot.settings.retention_days)
        forget_finished_jobs(bot.database, now() - _JOBS_KEPT)
        empty_write_ahead_logs(bot.database)


def due(bot: Bot, moment: datetime) -> Iterator[tuple[str, Job]]:
    yield f"expire:{moment:%Y-%m-%dT%H}", Expire()
