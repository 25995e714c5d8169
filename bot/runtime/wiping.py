"""Takes what was deleted from the tables off the disk too."""

import sqlite3
import time
from contextlib import closing
from pathlib import Path

from sqlalchemy import Engine

from bot.runtime.jobs import forget_finished_jobs, jobs_engine
from knowledge.errors import JibikiError
from knowledge.store.database import Database
from knowledge.store.schema import now

PATIENCE_SECONDS = 30


def wipe_deleted(database: Database) -> None:
    forget_finished_jobs(database, now())
    empty_write_ahead_logs(database)


def empty_write_ahead_logs(database: Database) -> None:
    """SQLite overwrites deleted rows, but its log keeps the old pages. Postgres's log is out of a client's reach."""
    if not database.is_shared:
        for engine in (database.engine, jobs_engine(database)):
            if Path(str(engine.url.database)).exists():
                _empty_log(engine)


def _empty_log(engine: Engine) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    # In short tries, because every writer waits while a checkpoint waits for a reader.
    with closing(sqlite3.connect(str(engine.url.database), timeout=0.2)) as connection:
        while connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            if time.monotonic() > deadline:
                raise JibikiError(
                    "The rows are deleted, but a long read, such as a backup, keeps them in the write-ahead log. "
                    "Run this again when it has ended."
                )
            time.sleep(0.2)
