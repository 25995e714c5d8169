"""The one clock. Every replica ticks; each due slot becomes one durable job."""

import logging
import threading
from collections.abc import Callable
from datetime import datetime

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


class Clock:
    """It counts seconds, and never aims at a time of day: a clock that was set back would put that out of reach."""

    def __init__(self) -> None:
        self._stopped = threading.Event()

    def repeat(self, seconds: float, work: Callable[..., None], *arguments: object, at_once: bool = False) -> None:
        def run() -> None:
            pause = 0 if at_once else seconds
            while not self._stopped.wait(pause):
                pause = seconds
                try:
                    work(*arguments)
                except Exception:  # The edge of a tick.
                    log.exception("%s failed, and will run again.", work.__qualname__)

        threading.Thread(target=run, name=work.__qualname__, daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()


def start_clock(bot: Bot) -> Clock:
    tick(bot)
    clock = Clock()
    for work in (tick, *(each.repeating for each in all_handlers() if each.repeating)):
        clock.repeat(TICK_SECONDS, work, bot)
    return clock
