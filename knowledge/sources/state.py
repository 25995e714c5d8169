"""How each remote source's syncs have gone, and when the next is due."""

import json
from collections.abc import Collection
from dataclasses import dataclass, fields
from datetime import datetime, timedelta
from urllib.parse import unquote

from sqlalchemy import func, literal, select, update

from knowledge.readers.causes import Cause
from knowledge.sources.source import Source
from knowledge.sources.tables import remote_sources
from knowledge.store.database import Database
from knowledge.store.schema import now

STALE_AFTER = timedelta(hours=1)
_SOONEST_RETRY_SECONDS = 60
PASSING_CAUSES = ("rate_limited", "unreachable", "service_error", "bad_reply", "cut_short")


@dataclass(frozen=True)
class State:
    settings: str | None = None
    is_wanted: bool = False
    tried_at: datetime | None = None
    """When the last sync ended. One that was killed does not count."""
    seconds_taken: float | None = None
    read_at: datetime | None = None
    """When the last sync that did not fail ended."""
    failing_since: datetime | None = None
    causes: tuple[Cause, ...] = ()
    not_before: datetime | None = None
    trusted_until: datetime | None = None

    def is_due(self, moment: datetime, settings: str, check_seconds: float) -> bool:
        if self.must_wait(moment):
            return False
        if not self.tried_at or self.is_wanted or settings != self.settings:
            return True
        if self.failing_since:  # Sooner at first, since most failures pass.
            failed_for = (self.tried_at - self.failing_since).total_seconds()
            check_seconds = min(check_seconds, max(failed_for, _SOONEST_RETRY_SECONDS))
        return abs((moment - self.tried_at).total_seconds()) >= check_seconds

    def must_wait(self, moment: datetime) -> bool:
        """A wait that was noted in the future, by a wrong clock, does not hold."""
        return bool(self.tried_at and self.not_before and self.tried_at <= moment < self.not_before)

    def is_stale(self, moment: datetime) -> bool:
        """It fails, and has not been read for long, or cannot be until an admin mends it."""
        if not self.failing_since:
            return False
        return moment - (self.read_at or self.failing_since) >= STALE_AFTER or self.causes[0].code not in PASSING_CAUSES

    def is_in_doubt(self, moment: datetime) -> bool:
        """It has pages, but none whose access was checked lately enough."""
        return bool(self.trusted_until and self.trusted_until <= moment)


def states(database: Database) -> dict[str, State]:
    columns = [remote_sources.c[field.name] for field in fields(State)]
    with database.transaction() as sql:
        return {name: State(*values) for name, *values in sql.execute(select(remote_sources.c.name, *columns))}


def check_soon(database: Database, source: str) -> None:
    with database.transaction() as sql:
        sql.execute(update(remote_sources).where(remote_sources.c.name == source).values(is_wanted=True))


def note_failure(database: Database, source: str, cause: Cause) -> None:
    """For one that is known without a sync. The next sync confirms or clears it."""
    since = func.coalesce(remote_sources.c.failing_since, literal(now(), remote_sources.c.failing_since.type))
    failing = update(remote_sources).values(failing_since=since, causes=(cause,), is_wanted=True)
    with database.transaction() as sql:
        sql.execute(failing.where(remote_sources.c.name == source))


def note_patterns_used(database: Database, source: Source, used: Collection[str]) -> None:
    """Patterns that end alike are one that was read in two ways."""
    unused = [each for each in source.exclude if not any(_ends_alike(each, other) for other in used)]
    database.set_note(f"unused_patterns {source.name}", json.dumps(unused))


def unused_patterns(database: Database, source: Source) -> list[str]:
    """The names in `exclude` that matched nothing at the last sync, as after a slip or a renaming."""
    noted = json.loads(database.note(f"unused_patterns {source.name}") or "[]") if source.exclude else []
    return [each for each in source.exclude if each in noted and "*" not in each]


def _ends_alike(one: str, other: str) -> bool:
    shorter, longer = sorted((unquote(one), unquote(other)), key=len)
    return shorter == longer or (shorter.startswith("/") and longer.endswith(shorter))
