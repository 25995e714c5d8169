"""Ends `jibiki run` on SIGTERM or Ctrl-C."""

import logging
import os
import signal
import threading
from collections.abc import Callable

log = logging.getLogger(__name__)


class Stopper:
    """Before `wait`, and at a second signal, it exits at once. All work is safe to cut short."""

    def __init__(self) -> None:
        self._on_signal(self.exit)

    def wait(self, announce: Callable[[], None], most_seconds: float) -> None:
        """Returns at the first signal. What follows has that long."""
        asked = threading.Event()
        self._on_signal(asked.set)
        announce()
        while not asked.wait(1):  # A signal that another thread received does not end the wait.
            pass
        self._on_signal(self.exit)
        log.info("Stopping: the jobs in hand may finish, and the rest are kept.")
        threading.Timer(most_seconds, self.exit).start()

    def exit(self) -> None:
        """Python's own exit would wait for every thread, and one may be hours from the end of a sync."""
        os._exit(0)

    def _on_signal(self, act: Callable[[], None]) -> None:
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: act())
