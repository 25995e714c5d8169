"""What Slack last said of something, shared by all threads. However many want it, it is read once."""

import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Generic, NamedTuple, TypeVar

from bot.slack.api import SlackRefused, result_of
from bot.slack.waiting import FirstCall, first_call, in_background

Reading = TypeVar("Reading")

_NEVER = float("-inf")
_REFUSAL_SECONDS = 15  # Otherwise one channel that the bot has left would use up the rate tier.


class _Running(NamedTuple, Generic[Reading]):
    call: FirstCall
    outcome: Future[Reading]


class Readings(Generic[Reading]):
    """A reading dates from when Slack was asked, so one that a change overtook is never kept. Times are monotonic."""

    def __init__(self, read: Callable[[str], Reading], seconds: float) -> None:
        self._read = read
        self._seconds = seconds
        self._lock = threading.RLock()
        self._held: dict[str, tuple[float, Reading]] = {}
        self._dropped: dict[str, float] = {}
        self._running: dict[str, _Running[Reading]] = {}
        self._refused: dict[str, tuple[float, str]] = {}
        self._all_dropped = _NEVER

    def held(self, key: str, since: float | None = None) -> Reading | None:
        """With no call. By default, only if it is recent enough."""
        at, reading = self._held.get(key, (_NEVER, None))
        return reading if at >= self._oldest(key, since) else None

    def last_known(self, key: str) -> Reading | None:
        """However old or doubtful, so not for deciding on access."""
        return self._held.get(key, (0, None))[1]

    def get(self, key: str, since: float | None = None) -> Reading:
        reading = self.held(key, since)
        return result_of(self.start(key, since)) if reading is None else reading

    def start(self, key: str, since: float | None = None) -> Future[Reading]:
        """Reads it in the background, unless it is held or being read."""
        with self._lock:
            done: Future[Reading] = Future()
            if (reading := self.held(key, since)) is not None:
                done.set_result(reading)
                return done
            refused_at, code = self._refused.get(key, (_NEVER, ""))
            if refused_at >= max(self._oldest(key, since), time.monotonic() - _REFUSAL_SECONDS):
                done.set_exception(SlackRefused(code))
                return done
            running = self._running.get(key)
            # One that still waits for its rate tier will be recent enough for anyone.
            if running is None or (running.call.sent_at or math.inf) < self._oldest(key, since):
                call = FirstCall()
                running = self._running[key] = _Running(call, in_background(lambda: self._fetch(key, call)))
            return running.outcome

    def put(self, key: str, reading: Reading, at: float) -> None:
        with self._lock:
            if key not in self._held or self._held[key][0] <= at:
                self._held[key] = at, reading

    def drop(self, key: str, before: float | None = None) -> None:
        """What was read before then, or before now, no longer counts."""
        with self._lock:
            self._dropped[key] = max(time.monotonic() if before is None else before, self._dropped.get(key, _NEVER))

    def disprove(self, key: str, reading: Reading) -> None:
        """Drops that reading, but not a later one, which another thread may have begun for the same cause."""
        with self._lock:
            at, held = self._held[key]
            if held is reading:
                self.drop(key, math.nextafter(at, math.inf))

    def drop_all(self) -> None:
        with self._lock:
            self._all_dropped = time.monotonic()
            self._dropped.clear()

    def _oldest(self, key: str, since: float | None) -> float:
        oldest = time.monotonic() - self._seconds if since is None else since
        return max(oldest, self._dropped.get(key, _NEVER), self._all_dropped)

    def _fetch(self, key: str, call: FirstCall) -> Reading:
        began = time.monotonic()
        first_call.set(call)
        try:
            reading = self._read(key)
            self.put(key, reading, call.sent_at or began)
            return reading
        except SlackRefused as refusal:
            if refusal.code == "channel_not_found":
                self._refused[key] = began, refusal.code
            raise
        finally:
            with self._lock:
                if key in self._running and self._running[key].call is call:
                    del self._running[key]
