"""Lets one job of this process at a time work on a channel or a card."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from weakref import WeakValueDictionary

from bot.slack.waiting import standing_aside

# A lock lives only while some job holds it or waits for it.
_turns: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
_finding = threading.Lock()


@contextmanager
def turn_at(name: str) -> Iterator[None]:
    with _finding:
        turn = _turns.setdefault(name, threading.Lock())
    with standing_aside():
        turn.acquire()
    try:
        yield
    finally:
        turn.release()
