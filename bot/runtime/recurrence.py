"""When something that recurs is due."""

from collections.abc import Collection, Container
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from knowledge.store.database import Database

FIRST_WORKING_DAY = 7
"""Among the weekdays, it stands for the first working day of each month."""
_FRIDAY = 4


@dataclass(frozen=True)
class Recurrence:
    at: time
    weekdays: Collection[int]
    """Monday is 0."""
    zone: ZoneInfo
    holidays: Container[date] = ()

    def latest(self, moment: datetime, since: datetime) -> date | None:
        """The local day of the last slot from `since` to `moment`.

        Only the last, so that days of downtime give one late post. A slot is known by its day, so a time that
        the clocks skip or repeat gives one post too.
        """
        today = moment.astimezone(self.zone).date()
        for day in (today - timedelta(days=back) for back in range(45 if FIRST_WORKING_DAY in self.weekdays else 8)):
            slot = datetime.combine(day, self.at, self.zone).astimezone(UTC)
            if self._falls_on(day) and slot <= moment:
                return day if slot >= since else None
        return None

    def _falls_on(self, day: date) -> bool:
        if day.weekday() in self.weekdays and day not in self.holidays:
            return True
        so_far = (day.replace(day=number) for number in range(1, day.day + 1))
        working = (each for each in so_far if each.weekday() <= _FRIDAY and each not in self.holidays)
        return FIRST_WORKING_DAY in self.weekdays and next(working, None) == day


def first_seen(database: Database, name: str, moment: datetime) -> datetime:
    """When the clock first met this schedule. Slots from before then never run."""
    return datetime.fromisoformat(database.first_note(f"first_seen {name}", moment.isoformat()))
