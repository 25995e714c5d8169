"""The one clock. Every replica ticks; each due slot becomes one durable job."""

import logging
from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from apscheduler.schedulers.background import BackgroundScheduler
from sqlalchemy import select

from bot.app.context import Bot
from bot.features.answers.tables import slots
from bot.runtime.jobs import enqueue
from knowledge.store.database import Database, insert_new
from knowledge.store.schema import now

log = logging.getLogger(__name__)

TICK_SECONDS = 15


@dataclass(frozen=True)
class Recurrence:
    at: time
    weekdays: Collection[int]
    """Monday is 0."""
    zone: ZoneInfo

    def latest(self, moment: datetime, since: datetime) -> date | None:
        """The local day of the last slot from `since` to `moment`.

        Only the last, so that days of downtime give one late post. A slot is known by its day, so a time that
        the clocks skip or repeat gives one post too.
        """
        today = moment.astimezone(self.zone).date()
        for day in (today - timedelta(days=back) for back in range(8)):
            slot = datetime.combine(day, self.at, self.zone).astimezone(UTC)
            if day.weekday() in self.weekdays and slot <= moment:
                return day if slot >= since else None
        return None


def first_seen(database: Database, name: str, moment: datetime) -> datetime:
    """When the clock first met this schedule. Slots from before then never run."""
    return datetime.fromisoformat(database.first_note(f"first_seen {name}", moment.isoformat()))


def tick(bot: Bot, moment: datetime | None = None) -> None:
    moment = moment or now()
    for feature in bot.features:
        try:
            for key, job in list(feature.due(bot, moment)) if feature.due else ():
                with bot.database.transaction() as sql:
                    if sql.scalar(select(slots.c.key).where(slots.c.key == key)):
                        continue
                enqueue(key, job)  # Before the row: after a crash between the two, DBOS ignores the repeat.
                with bot.database.transaction() as sql:
                    insert_new(sql, slots, {"key": key, "at": now()})
        except Exception:  # The edge of a tick: one feature must not stop the others.
            log.exception("The clock failed to plan a feature's work")


def start_clock(bot: Bot) -> BackgroundScheduler:
    tick(bot)
    scheduler = BackgroundScheduler(timezone=UTC)
    for work in (tick, *(feature.repeating for feature in bot.features if feature.repeating)):
        repeat(scheduler, TICK_SECONDS, work, bot)
    logging.getLogger("apscheduler.scheduler").setLevel(logging.ERROR)  # It warns at each tick that a long sync skips.
    scheduler.start()
    return scheduler


def repeat(scheduler: BackgroundScheduler, seconds: float, work: Callable[..., None], *arguments: object) -> None:
    def run() -> None:
        try:
            work(*arguments)
        except Exception:  # The edge of a tick.
            log.exception("%s failed, and will run again.", work.__qualname__)

    scheduler.add_job(run, "interval", seconds=seconds, misfire_grace_time=None, coalesce=True)
