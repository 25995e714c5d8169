"""What is known of each thread of a source."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, delete, select

from bot.features.slack_source.files import SharedFile
from bot.features.slack_source.tables import channel_threads as table
from knowledge.store.database import Database, insert_into
from knowledge.value import Value

_BATCH = 500
HAS_CHANGED = table.c.changes != table.c.changes_read


class Known(Value):
    source: str
    ts: str
    channel: str
    last_ts: str
    """That of its latest message."""
    mark: str = ""
    """A hash of what the channel's history shows of it. An edit of a reply does not show there."""
    version: str = ""
    """A hash of its text. Empty if it tells nothing."""
    has_replies: bool = False
    holds: str = ""
    """The ids of its messages, people and files, each between spaces."""
    files: tuple[SharedFile, ...] = ()
    read_at: datetime | None = None
    changes: int = 0
    """How many events have told of a change."""
    changes_read: int = 0
    """That count, just before it was last read. So an event during a reading is not lost."""

    @property
    def item_id(self) -> str:
        return f"{self.channel}/{self.ts}"


def as_ts(moment: datetime) -> str:
    """It sorts among Slack's own."""
    return f"{max(moment.timestamp(), 0):017.6f}"


def holding(name: str) -> ColumnElement[bool]:
    return table.c.holds.contains(f" {name} ", autoescape=True)


def find_threads(
    database: Database, *conditions: ColumnElement[bool], by: Any = None, most: int | None = None
) -> list[Known]:
    with database.transaction() as sql:
        rows = sql.execute(select(table).where(*conditions).order_by(by).limit(most)).mappings()
        return [Known(**row) for row in rows]


def note_change(database: Database, known: Known, **changes: object) -> None:
    row = dict(known) | {"changes": known.changes + 1}
    with database.transaction() as sql:
        counted = {"changes": table.c.changes + 1, **changes}
        sql.execute(
            insert_into(sql, table)
            .values(row)
            .on_conflict_do_update(index_elements=list(table.primary_key), set_=counted)
        )


def forget_threads(database: Database, *conditions: ColumnElement[bool]) -> None:
    with database.transaction() as sql:
        sql.execute(delete(table).where(*conditions))


@dataclass(frozen=True)
class KnownThreads:
    """Those of one source."""

    database: Database
    source: str
    channel: str

    def find(self, *conditions: ColumnElement[bool], by: Any = None, most: int | None = None) -> list[Known]:
        return find_threads(self.database, table.c.source == self.source, *conditions, by=by, most=most)

    def each(self, *conditions: ColumnElement[bool]) -> Iterator[Known]:
        last = ""
        while batch := self.find(*conditions, table.c.ts > last, by=table.c.ts, most=_BATCH):
            yield from batch
            last = batch[-1].ts

    def at(self, stamps: Sequence[str]) -> dict[str, Known]:
        """With a blank one for each that is new."""
        found = {known.ts: known for known in self.find(table.c.ts.in_(stamps))}
        return {
            ts: found.get(ts) or Known(source=self.source, ts=ts, channel=self.channel, last_ts=ts) for ts in stamps
        }

    def keep(self, known: Known) -> None:
        row = dict(known)
        read = {name: value for name, value in row.items() if name != "changes"}
        with self.database.transaction() as sql:
            sql.execute(
                insert_into(sql, table)
                .values(row)
                .on_conflict_do_update(index_elements=list(table.primary_key), set_=read)
            )
