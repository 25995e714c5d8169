"""The one clock. Every replica ticks; each due slot becomes one durable job."""

import logging
from collections.abc import Callable
from datetime import UTC, datetime

from apscheduler.schedulers.background import BackgroundScheduler
from sqlalchemy import select

from bot.app.context import Bot
from bot.runtime import retention
from bot.runtime.handlers import all_handlers
from bot.runtime.jobs import enqueue
from bot.runtime.tables import slots
from knowledge.store.database import insert_new
from knowledge.store.schema import now

log = logging.getLogger(__name__)

TICK_SECONDS = 15


def tick(bot: Bot, moment: datetime | None = None) -> None:
    moment = moment or now()
    for due in (*(each.due for each in all_handlers() if each.due), retention.due):
        try:
            for key, job in list(due(bot, moment)):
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
    for work in (tick, *(each.repeating for each in all_handlers() if each.repeating)):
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
