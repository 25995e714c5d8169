"""What the index holds of each file, and the writes that change it. Each leaves the index usable."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from datetime import date
from typing import Any

from pydantic import TypeAdapter, ValidationError
from sqlalchemy import ColumnElement, Connection, Row, Table, delete, func, insert, select, update

from knowledge.edition import Edition
from knowledge.index.keywords import add_keywords, purge_keywords, remove_keywords
from knowledge.index.split import Chunk, in_context
from knowledge.index.tables import chunks, documents, fingerprints, skipped_files, vector_changes
from knowledge.readers.causes import Cause
from knowledge.store.database import Database, upsert
from knowledge.store.schema import now

Key = tuple[str, str]
"""A source's name, and a path within it."""
Causes = tuple[Cause, ...]

_CAUSES_AS_JSON = TypeAdapter(Causes)
_CHUNKS_PER_TRANSACTION = 500  # SQLite has one writer, and questions need their turn.


@dataclass(frozen=True, slots=True)
class Version:
    stamp: str = ""
    digest: str = ""

    @property
    def content(self) -> str:
        """The file's hash, without the index format before it, or its filter and a skip's condition after it."""
        return self.digest.partition(":")[2].partition(" ")[0].partition("+")[0]

    @property
    def member_filter(self) -> str:
        """The digest of the exclusions that an archive was read with."""
        return self.digest.partition(" ")[0].partition("+")[2]


@dataclass(frozen=True)
class Entry:
    title: str
    language: str
    dated: date | None
    pieces: Sequence[Chunk]
    vectors: Sequence[bytes]
    edition: Edition = field(default_factory=Edition)


class Ledger:
    """For use under the sync lock: it reads the tables once and then keeps its copy in step."""

    def __init__(self, database: Database) -> None:
        self._database = database
        with database.transaction() as sql:
            rows = sql.execute(select(documents.c.source, documents.c.path, documents.c.stamp, documents.c.digest))
            self.indexed = {(source, path): Version(stamp, digest) for source, path, stamp, digest in rows}
            skips = sql.execute(select(skipped_files)).all()
        self.skipped = {(row.source, row.path): Version(row.stamp, row.digest) for row in skips}
        self.causes = {(row.source, row.path): stored_causes(row.cause) for row in skips}
        self._skipped_in_words = {
            key: self.skipped[key].content for key, causes in self.causes.items() if causes[0].code == "stored_sentence"
        }

    def vectors_of(self, key: Key) -> dict[str, bytes]:
        """The file's stored vectors by passage, so that an edit embeds only what it changed."""
        its_chunks = select(chunks, documents.c.title).join_from(chunks, documents).where(_is(documents, key))
        with self._database.transaction() as sql:
            return {in_context(row.title, row.section, row.text): row.vector for row in sql.execute(its_chunks)}

    def write(self, key: Key, version: Version, entry: Entry, gaps: Causes, skip_version: Version) -> None:
        """The old text goes with the first transaction. Only the last one marks the file as done."""
        row: dict[str, Any] = {"source": key[0], "path": key[1], "title": entry.title, "language": entry.language}
        row |= {"dated": entry.dated, "edition": entry.edition}
        starts = range(0, len(entry.pieces) or 1, _CHUNKS_PER_TRANSACTION)
        for start in starts:
            with self._database.transaction() as sql:
                if start == 0:
                    _remove(sql, key)
                    self._set_skip(sql, key, Version(), self.causes.get(key, ()))
                    adding = insert(documents).returning(documents.c.id)
                    document_id = sql.execute(adding, row | asdict(Version())).scalar_one()
                _add_chunks(sql, document_id, entry, slice(start, start + _CHUNKS_PER_TRANSACTION))
                if start == starts[-1]:
                    sql.execute(update(documents).where(documents.c.id == document_id), asdict(version))
                    self._set_skip(sql, key, skip_version, gaps)
        self.indexed[key] = version

    def skip(self, key: Key, version: Version, causes: Causes) -> None:
        if key in self.indexed or (self.skipped.get(key), self.causes.get(key)) != (version, causes):
            with self._database.transaction() as sql:
                _remove(sql, key)
                self._set_skip(sql, key, version, causes)
            self.indexed.pop(key, None)

    def restamp(self, key: Key, stamp: str) -> None:
        """Records the new size and times of a file whose content did not change."""
        for table, versions in ((documents, self.indexed), (skipped_files, self.skipped)):
            if key in versions and versions[key].stamp != stamp:
                with self._database.transaction() as sql:
                    sql.execute(update(table).where(_is(table, key)).values(stamp=stamp))
                versions[key] = Version(stamp, versions[key].digest)

    def move(self, key: Key, path: str) -> None:
        with self._database.transaction() as sql:
            sql.execute(update(documents).where(_is(documents, key)).values(path=path, stamp=""))
        self.indexed[key[0], path] = Version("", self.indexed.pop(key).digest)

    def forget(self, keys: Sequence[Key]) -> None:
        for start in range(0, len(keys), 50):
            with self._database.transaction() as sql:
                for key in keys[start : start + 50]:
                    _remove(sql, key)
                    self._set_skip(sql, key, Version(), ())
                    self.indexed.pop(key, None)

    def _set_skip(self, sql: Connection, key: Key, version: Version, causes: Causes) -> None:
        if causes:
            stored = _CAUSES_AS_JSON.dump_json(causes, exclude_defaults=True).decode()
            row: dict[str, Any] = {"source": key[0], "path": key[1], "cause": stored, **asdict(version)}
            # A sentence cannot be compared with a code, but while the file is the same, its skip is no news.
            if self.causes.get(key) == causes or self._skipped_in_words.pop(key, None) == version.content:
                sql.execute(update(skipped_files).where(_is(skipped_files, key)).values(row))
            else:
                upsert(sql, skipped_files, row | {"since": now(), "told": False})
            self.skipped[key], self.causes[key] = version, causes
        elif key in self.skipped:
            sql.execute(delete(skipped_files).where(_is(skipped_files, key)))
            del self.skipped[key], self.causes[key]
            self._skipped_in_words.pop(key, None)


def remove_documents(database: Database, keys: Sequence[Key]) -> None:
    """At once, also beside a sync: the next one puts back what should be there."""
    with database.transaction() as sql:
        for key in keys:
            _remove(sql, key)
        purge_keywords(sql)


def stored_causes(stored: str) -> Causes:
    """Reads the column `skipped_files.cause`: JSON, or an English sentence from release 0.1.0."""
    try:
        return _CAUSES_AS_JSON.validate_json(stored)
    except ValidationError:
        return (Cause("stored_sentence", {"text": stored}),)


def was_synced(database: Database, source: str) -> bool:
    counts = (
        select(func.count()).where(table.c.source == source) for table in (documents, skipped_files, fingerprints)
    )
    with database.transaction() as sql:
        return any(map(sql.scalar, counts))


def folder_troubles(database: Database) -> dict[str, Causes]:
    """By source, why a whole folder cannot be read."""
    with database.transaction() as sql:
        rows = sql.execute(select(skipped_files.c.source, skipped_files.c.cause).where(skipped_files.c.path == ""))
        return {source: stored_causes(cause) for source, cause in rows}


def untold_skips(database: Database) -> Sequence[Row[Any]]:
    """Leaves out files that were still being written, since half a file looks damaged."""
    untold = select(skipped_files).where(~skipped_files.c.told, skipped_files.c.stamp != "")
    with database.transaction() as sql:
        return sql.execute(untold.order_by(skipped_files.c.source, skipped_files.c.path)).all()


def mark_told(database: Database, skips: Sequence[Row[Any]]) -> None:
    with database.transaction() as sql:
        for skip in skips:
            same = _is(skipped_files, (skip.source, skip.path)) & (skipped_files.c.cause == skip.cause)
            sql.execute(update(skipped_files).where(same).values(told=True))


def _is(table: Table, key: Key) -> ColumnElement[bool]:
    return (table.c.source == key[0]) & (table.c.path == key[1])


def _add_chunks(sql: Connection, document_id: int, entry: Entry, part: slice) -> None:
    passages = {}
    for piece, vector in zip(entry.pieces[part], entry.vectors[part], strict=True):
        row = {"document_id": document_id, "vector": vector, **vars(piece)}
        chunk_id = sql.execute(insert(chunks).returning(chunks.c.id), row).scalar_one()
        passages[chunk_id] = in_context(entry.title, piece.section, piece.text)
    if passages:
        add_keywords(sql, passages)
        sql.execute(insert(vector_changes), [{"chunk_id": chunk_id} for chunk_id in passages])


def _remove(sql: Connection, key: Key) -> None:
    if (document_id := sql.scalar(select(documents.c.id).where(_is(documents, key)))) is None:
        return
    its_chunks = select(chunks.c.id).where(chunks.c.document_id == document_id)
    sql.execute(insert(vector_changes).from_select(["chunk_id"], its_chunks))
    remove_keywords(sql, sql.scalars(its_chunks).all())
    sql.execute(delete(chunks).where(chunks.c.document_id == document_id))
    sql.execute(delete(documents).where(documents.c.id == document_id))
