"""Which processes are alive, and who takes over from those that are not.

On Postgres each process has a new name and holds the lock of that name, which nobody else ever keeps. A free lock
therefore means that its process is dead, or has lost the lock and is about to exit.
"""

import logging
import os
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from bot.runtime.jobs import Started, start_again, unattended_jobs
from knowledge.errors import JibikiError
from knowledge.store.database import Database
from knowledge.store.locks import Lock

log = logging.getLogger(__name__)

SILENCE_SECONDS = 10
"""A replica whose lock has not been confirmed for this long exits."""
GRACE_SECONDS = 20
"""Its peers wait longer, so that it is gone, and Slack has whatever it was posting."""
LOST_LOCK = 75
"""The exit status: EX_TEMPFAIL."""

_ONLY_BOT = "local"
_CHECK_SECONDS = 0.5


class Replica:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.name = secrets.token_hex(6) if database.is_shared else _ONLY_BOT
        self._abandoned: dict[Started, float] = {}
        self._confirmed = 0.0

    @contextmanager
    def alive(self) -> Iterator[None]:
        lock, ended = self._lock_of(self.name), threading.Event()
        if not lock.acquire(wait=False):
            raise JibikiError(f"Jibiki is already running on {self._database.folder}.")
        self._confirmed = time.monotonic()
        # Two threads, because a database that is cut off makes the check hang instead of fail.
        checks = (self._confirm, self._watch) if self._database.is_shared else ()
        threads = [threading.Thread(target=check, args=(lock, ended), daemon=True) for check in checks]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            ended.set()
            for thread in threads:
                thread.join()
            lock.release()

    def take_over(self) -> None:
        """Starts again the jobs that nobody has been running for the whole grace period."""
        moment, unattended = time.monotonic(), unattended_jobs(self.name)
        peers = {job.executor for job in unattended} - {self.name}
        living = {name for name in peers if not self._is_dead(name)}
        self._abandoned = {job: self._abandoned.get(job, moment) for job in unattended if job.executor not in living}
        start_again([job for job, since in self._abandoned.items() if moment - since >= GRACE_SECONDS], self.name)

    def _lock_of(self, name: str) -> Lock:
        return self._database.lock("run" if name == _ONLY_BOT else f"replica-{name}")

    def _is_dead(self, name: str) -> bool:
        lock = self._lock_of(name)
        if is_free := lock.acquire(wait=False):
            lock.release()
        return is_free

    def _confirm(self, lock: Lock, ended: threading.Event) -> None:
        while not ended.wait(_CHECK_SECONDS):
            asked = time.monotonic()
            if not lock.is_held():
                _exit_at_once()
            self._confirmed = asked

    def _watch(self, _: Lock, ended: threading.Event) -> None:
        while not ended.wait(_CHECK_SECONDS):
            if time.monotonic() - self._confirmed > SILENCE_SECONDS:
                _exit_at_once()


def _exit_at_once() -> None:
    log.critical("This replica has lost its lock in the database, and exits so that no job runs twice. Start it again.")
    os._exit(LOST_LOCK)
