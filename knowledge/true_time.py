"""The time, even while the machine's clock is wrong. A jump of a year would otherwise expire every record."""

import time
from datetime import UTC, datetime, timedelta

_TOLERANCE = timedelta(minutes=2)
_heard: list[tuple[datetime, float]] = []


def note_true_time(moment: datetime) -> None:
    """From a server that is trusted to know it."""
    _heard[:] = [(moment.astimezone(UTC), time.monotonic())]


def now() -> datetime:
    """By the machine's clock, unless that is far from the time last heard and what has passed since."""
    local = datetime.fromtimestamp(time.time(), UTC)
    for moment, heard_at in _heard[:]:
        true = moment + timedelta(seconds=time.monotonic() - heard_at)
        if abs(local - true) > _TOLERANCE:
            return true
    return local
