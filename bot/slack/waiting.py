"""How long the work on this thread may wait for Slack, and what it gives up meanwhile."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

Result = TypeVar("Result")

_deadline: ContextVar[float | None] = ContextVar("deadline", default=None)
_seat: ContextVar[threading.Semaphore | None] = ContextVar("seat", default=None)


@contextmanager
def within(seconds: float) -> Iterator[None]:
    """All the calls to Slack in here share this time. One that takes longer raises SlackBusy."""
    token = _deadline.set(min(time.monotonic() + seconds, _deadline.get() or float("inf")))
    try:
        yield
    finally:
        _deadline.reset(token)


def seconds_left() -> float | None:
    deadline = _deadline.get()
    return None if deadline is None else max(deadline - time.monotonic(), 0)


@contextmanager
def seated(seats: threading.Semaphore) -> Iterator[None]:
    """Takes one of a few seats, and lends it out during `standing_aside`."""
    with seats:
        token = _seat.set(seats)
        try:
            yield
        finally:
            _seat.reset(token)


@contextmanager
def standing_aside() -> Iterator[None]:
    """For a wait that may be long, so that it holds up no other job."""
    if (seats := _seat.get()) is None:
        yield
        return
    token = _seat.set(None)
    seats.release()
    try:
        yield
    finally:
        seats.acquire()
        _seat.reset(token)


@dataclass
class FirstCall:
    """When a reading's first successful call went out, which can be long after it was wanted."""

    sent_at: float | None = None


first_call: ContextVar[FirstCall | None] = ContextVar("first_call", default=None)


@contextmanager
def sending() -> Iterator[None]:
    if (first := first_call.get()) is None or first.sent_at is not None:
        yield
        return
    first.sent_at = time.monotonic()
    try:
        yield
    except Exception:
        first.sent_at = None
        raise


def in_background(work: Callable[[], Result]) -> Future[Result]:
    """On a thread of its own, with no deadline. In a pool, quick calls would queue behind those waiting for a tier."""
    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:  # The edge of a thread.
            outcome.set_exception(error)

    threading.Thread(target=run, name="slack", daemon=True).start()
    return outcome
