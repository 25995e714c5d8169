"""The writes of one sync of a remote source. Each leaves the mirror usable, so a kill loses one item at most."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Table, bindparam, delete, exists, select, update

from knowledge.readers.causes import Cause
from knowledge.sources.connector import Stopped
from knowledge.sources.mirror import LAST_LOSS_NOTE, NO_TEXT, digest
from knowledge.sources.source import Source
from knowledge.sources.tables import remote_items, remote_notes, remote_sources, remote_texts
from knowledge.store.database import Database, insert_new, upsert
from knowledge.store.schema import now
from knowledge.store.tables import notes

TRUSTED_FOR = timedelta(hours=24)
"""How long a page answers after its access was last checked."""

_FOR_EVER = datetime(9000, 1, 1, tzinfo=UTC)
_LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)
_BATCH = 200
_SECONDS_FOR_A_BATCH = 2
_RESTRICTED = NO_TEXT | dict.fromkeys(("path", "url", "within", "naming", "causes")) | {"is_restricted": True}

_ITEM = select(remote_items).filter_by(source=bindparam("source"), key=bindparam("key"))
_NOTE = select(remote_notes.c.value).filter_by(source=bindparam("source"), key=bindparam("key"))


class Round:
    """For use under the source's lock. It is also the connector's `Memory`."""

    def __init__(self, database: Database, source: Source, has_restrictions: bool) -> None:
        self._database, self._source, self._has_restrictions = database, source, has_restrictions
        self._this_source = update(remote_sources).where(remote_sources.c.name == source.name)
        self._unchanged: set[str] = set()
        self._notes_read: set[str] = set()
        self._flush_at = time.monotonic() + _SECONDS_FOR_A_BATCH
        with database.transaction() as sql:
            insert_new(sql, remote_sources, {"name": source.name, "round": 0, "is_wanted": False})
            # Without its settings, a sync that is killed is due again at once.
            starting = self._this_source.values(round=remote_sources.c.round + 1, is_wanted=False, settings=None)
            self.number: int = sql.execute(starting.returning(remote_sources.c.round)).scalar_one()

    def known(self, key: str) -> Row[Any] | None:
        with self._database.transaction() as sql:
            return sql.execute(_ITEM, {"source": self._source.name, "key": key}).first()

    def has_listed(self, row: Row[Any]) -> bool:
        return row.round == self.number or row.key in self._unchanged

    def is_path_taken(self, path: str) -> bool:
        with self._database.transaction() as sql:
            return bool(sql.scalar(select(exists().where(self._own(remote_items), remote_items.c.path == path))))

    def keep(self, key: str) -> None:
        self._unchanged.add(key)
        self._flush_if_due()

    def write(self, key: str, columns: Mapping[str, Any], text: bytes | None = None) -> None:
        this = {"source": self._source.name, "key": key}
        with self._writing() as sql:
            if sql.scalar(select(remote_items.c.withdrawn_in).filter_by(**this)) == self.number:
                columns, text = NO_TEXT, None
            upsert(sql, remote_items, {**this, **self._listed(sql), "is_restricted": False, **columns})
            if text:
                upsert(sql, remote_texts, {**this, "document": text})
            elif "content" in columns and not columns["content"]:
                sql.execute(delete(remote_texts).filter_by(**this))

    def restrict(self, key: str) -> None:
        """With everything that lies in it."""
        this, items = {"source": self._source.name, "key": key, "round": self.number}, remote_items.c
        with self._writing() as sql:
            upsert(sql, remote_items, this | _RESTRICTED)
            texts = 0
            inside = update(remote_items).where(self._own(remote_items), items.within.contains(key))
            for each in (key, *sql.scalars(inside.values(_RESTRICTED).returning(items.key)).all()):
                texts += sql.execute(delete(remote_texts).filter_by(source=self._source.name, key=each)).rowcount
            if texts:
                _note_a_loss(sql)

    def drop(self, key: str) -> None:
        with self._writing() as sql:
            self._drop(sql, [key])

    def drop_unlisted(self) -> None:
        """Only after a complete listing."""
        self.flush()
        unlisted = select(remote_items.c.key).where(self._own(remote_items), remote_items.c.round < self.number)
        while True:
            with self._writing() as sql:
                if not (keys := list(sql.scalars(unlisted.limit(_BATCH)))):
                    sql.execute(delete(remote_notes).where(self._own(remote_notes), remote_notes.c.round < self.number))
                    return
                self._drop(sql, keys)

    def distrust(self) -> None:
        """Nothing answers until it is listed again."""
        with self._writing() as sql:
            if sql.execute(
                update(remote_items).where(self._own(remote_items)).values(trusted_until=_LONG_AGO)
            ).rowcount:
                sql.execute(self._this_source.values(trusted_until=_LONG_AGO))

    def distrust_unless_listed(self, key: str) -> None:
        """With everything that lies in it."""
        self.flush()
        items = remote_items.c
        unlisted = self._own(remote_items), items.round < self.number, (items.key == key) | items.within.contains(key)
        with self._writing() as sql:
            sql.execute(update(remote_items).where(*unlisted).values(trusted_until=_LONG_AGO))

    def end(self, settings: str, seconds: float, failure: Cause | None) -> None:
        self.flush()
        moment = now()
        ended: dict[str, Any] = {"settings": settings, "tried_at": moment, "seconds_taken": seconds, "not_before": None}
        with self._writing() as sql:
            if not failure:
                ended |= {
                    "read_at": moment,
                    "failing_since": None,
                    "causes": (),
                    "trusted_until": self._trusted_until(),
                }
            else:
                since = sql.scalar(select(remote_sources.c.failing_since).filter_by(name=self._source.name))
                ended |= {"failing_since": since or moment, "causes": (failure,)}
                if failure.code == "rate_limited":
                    ended["not_before"] = moment + timedelta(seconds=int(failure.details.get("seconds", 60)))
            sql.execute(self._this_source.values(ended))

    def get(self, key: str, /) -> str | None:
        with self._database.transaction() as sql:
            value: str | None = sql.scalar(_NOTE, {"source": self._source.name, "key": digest(key)})
        if value is not None:
            self._notes_read.add(digest(key))
            self._flush_if_due()
        return value

    def __setitem__(self, key: str, value: str, /) -> None:
        if self.get(key) != value:
            row = {"source": self._source.name, "key": digest(key), "round": self.number, "value": value}
            with self._writing() as sql:
                upsert(sql, remote_notes, row)

    def flush(self) -> None:
        with self._writing() as sql:
            if self._unchanged:
                unchanged = self._own(remote_items), remote_items.c.key.in_(self._unchanged)
                sql.execute(update(remote_items).where(*unchanged).values(self._listed(sql)))
            read = self._own(remote_notes), remote_notes.c.key.in_(self._notes_read)
            sql.execute(update(remote_notes).where(*read).values(round=self.number))
        self._unchanged, self._notes_read = set(), set()
        self._flush_at = time.monotonic() + _SECONDS_FOR_A_BATCH

    def _flush_if_due(self) -> None:
        if len(self._unchanged) + len(self._notes_read) >= _BATCH or time.monotonic() > self._flush_at:
            self.flush()

    def _listed(self, sql: Connection) -> dict[str, Any]:
        """The columns of an item whose access was checked just now."""
        until = self._trusted_until()
        sql.execute(self._this_source.values(trusted_until=until))
        return {"round": self.number, "scope": self._source.scope, "trusted_until": until}

    def _trusted_until(self) -> datetime:
        if not self._has_restrictions:
            return _FOR_EVER
        return now() + max(TRUSTED_FOR, timedelta(seconds=2 * (self._source.check_seconds or 0)))

    def _own(self, table: Table) -> ColumnElement[bool]:
        return table.c.source == self._source.name

    def _drop(self, sql: Connection, keys: list[str]) -> None:
        for table in (remote_items, remote_texts):
            sql.execute(delete(table).where(self._own(table), table.c.key.in_(keys)))
        if self._has_restrictions and not self._source.is_conversation:  # Some services just stop listing such a page.
            _note_a_loss(sql)

    @contextmanager
    def _writing(self) -> Iterator[Connection]:
        """Takes its turn with `withdraw`. Stops if the source was removed, or another replica has taken it over."""
        with self._database.transaction() as sql:
            still_ours = self._this_source.where(remote_sources.c.round == self.number).values(round=self.number)
            if not sql.execute(still_ours).rowcount:
                raise Stopped
            yield sql


def _note_a_loss(sql: Connection) -> None:
    upsert(sql, notes, {"name": LAST_LOSS_NOTE, "value": now().isoformat()})
