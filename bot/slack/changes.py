"""Slack sends each event to one replica. Those that bear on access are numbered in SQL, so that all act on them."""

import threading
from collections.abc import Callable
from typing import Literal, NamedTuple

from sqlalchemy import delete, func, select

from bot.slack.tables import directory_changes
from knowledge.store.database import Database, insert_new

_KEPT = 1000
_LATEST = select(func.coalesce(func.max(directory_changes.c.number), 0))


class Change(NamedTuple):
    kind: Literal["joined", "left", "channel", "person", "channels", "people"]
    """The plurals stand for all of them."""
    channel: str = ""
    person: str = ""


EVERYTHING = Change("channels"), Change("people")


class Changes:
    def __init__(self, database: Database, apply: Callable[[Change], None]) -> None:
        self._database = database
        self._apply = apply
        self._lock = threading.Lock()
        with database.transaction() as sql:
            self._seen: int = sql.scalar(_LATEST) or 0

    def share(self, change: Change) -> None:
        """With the other replicas. The caller has acted on it already."""
        is_stored = not self._database.is_shared
        while not is_stored:  # Of two replicas that want one number, the second waits for the first to commit.
            with self._database.transaction() as sql:
                number = (sql.scalar(_LATEST) or 0) + 1
                if is_stored := insert_new(sql, directory_changes, {"number": number, **change._asdict()}):
                    sql.execute(delete(directory_changes).where(directory_changes.c.number <= number - _KEPT))

    def follow(self) -> None:
        """Acts on what has been shared since the last time."""
        if not self._database.is_shared:
            return
        new = select(directory_changes).where(directory_changes.c.number > self._seen).order_by("number")
        with self._database.transaction() as sql:
            rows = sql.execute(new).all()
        with self._lock:
            for number, *fields in rows:
                if number > self._seen + 1:  # Too far behind: some are deleted.
                    for change in EVERYTHING:
                        self._apply(change)
                if number > self._seen:
                    self._apply(Change(*fields))
                    self._seen = number
