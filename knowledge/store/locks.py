"""Locks that end with the process that holds them: files beside SQLite, advisory locks in Postgres."""

import hashlib
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Self

import filelock
from sqlalchemy import Connection, Engine, func, select
from sqlalchemy.exc import DBAPIError

# Without these, the server keeps the lock of a machine that lost power for two hours.
_NOTICE_DEAD_MACHINES = """SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5;
    SET tcp_keepalives_count = 3; SET tcp_user_timeout = 25000"""


class Lock(ABC):
    @abstractmethod
    def acquire(self, *, wait: bool) -> bool: ...

    @abstractmethod
    def release(self) -> None: ...

    @abstractmethod
    def is_held(self) -> bool: ...

    def __enter__(self) -> Self:
        self.acquire(wait=True)
        return self

    def __exit__(self, *_: object) -> None:
        self.release()


class FileLock(Lock):
    def __init__(self, path: Path) -> None:
        self._file = filelock.FileLock(path, thread_local=False)

    def acquire(self, *, wait: bool) -> bool:
        try:
            self._file.acquire(blocking=wait)
        except filelock.Timeout:
            return False
        return True

    def release(self) -> None:
        self._file.release()

    def is_held(self) -> bool:
        return self._file.is_locked


class AdvisoryLock(Lock):
    """Held by a connection of its own, so it is lost when that connection or the server goes."""

    def __init__(self, engine: Engine, name: str) -> None:
        self._engine = engine
        self._key = int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], signed=True)
        self._connection: Connection | None = None

    def acquire(self, *, wait: bool) -> bool:
        self._connection = self._engine.connect().execution_options(isolation_level="AUTOCOMMIT")
        take = func.pg_advisory_lock if wait else func.pg_try_advisory_lock
        is_taken = False
        try:
            self._connection.exec_driver_sql(_NOTICE_DEAD_MACHINES)
            is_taken = self._connection.scalar(select(take(self._key))) is not False
        finally:
            if not is_taken:
                self.release()
        return is_taken

    def release(self) -> None:
        if self._connection:
            try:
                if self.is_held():
                    self._connection.execute(select(func.pg_advisory_unlock_all()))
            finally:
                self._connection.close()
                self._connection = None

    def is_held(self) -> bool:
        if self._connection is None or self._connection.invalidated:
            return False
        try:
            self._connection.execute(select(1))
        except DBAPIError:
            return False
        return True


def lock_for(engine: Engine, folder: Path, name: str) -> Lock:
    return FileLock(folder / f"{name}.lock") if engine.dialect.name == "sqlite" else AdvisoryLock(engine, name)
