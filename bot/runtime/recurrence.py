"""When something that recurs is due."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from knowledge.store.database import Database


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
