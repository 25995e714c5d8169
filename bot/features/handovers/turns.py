"""Lets one job of this process at a time work on a channel or a card."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from bot.slack.waiting import standing_aside

_turns: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)


@contextmanager
def turn_at(name: str) -> Iterator[None]:
    with standing_aside():
        _turns[name].acquire()
    try:
        yield
    finally:
        _turns[name].release()
