"""What a listing must remember while it runs, kept on disk so that memory does not grow with the source."""

import pickle
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from typing import Generic, TypeVar

from knowledge.sources.connector import Context

Value = TypeVar("Value")


class Scratch(Generic[Value]):
    """A dictionary in a file that has no name, and so is gone when the sync ends or is killed."""

    def __init__(self, context: Context) -> None:
        self._database = context.on_exit.enter_context(closing(sqlite3.connect("", check_same_thread=False)))
        self._database.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA cache_size = -256; CREATE TABLE kept (key TEXT UNIQUE, value BLOB)"
        )

    def get(self, key: str) -> Value | None:
        row = self._database.execute("SELECT value FROM kept WHERE key = ?", (key,)).fetchone()
        return pickle.loads(row[0]) if row else None

    def __contains__(self, key: object) -> bool:
        return self._database.execute("SELECT 1 FROM kept WHERE key = ?", (key,)).fetchone() is not None

    def __setitem__(self, key: str, value: Value) -> None:
        put = "INSERT INTO kept VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET value = excluded.value"
        self._database.execute(put, (key, pickle.dumps(value)))

    def values(self) -> Iterator[Value]:
        """In the order added, with those that are added meanwhile, so it also serves as a queue."""
        after = "SELECT rowid, value FROM kept WHERE rowid > ? ORDER BY rowid LIMIT 1"
        position = 0
        while row := self._database.execute(after, (position,)).fetchone():
            position = row[0]
            yield pickle.loads(row[1])
