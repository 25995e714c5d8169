"""Makes the index match the folders. Each file is one transaction, so a kill loses at most that file's work."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import Connection, delete, insert, select, update

from knowledge.documents.document import Unreadable
from knowledge.documents.keywords import add_keywords, remove_keywords
from knowledge.documents.readers import SUFFIXES, read
from knowledge.documents.source import Source
from knowledge.documents.split import in_context, split
from knowledge.documents.tables import chunks, documents, vector_changes
from knowledge.models.encoders import Embedder
from knowledge.progress import Progress, silently
from knowledge.store.database import Database
from knowledge.text import language_of

# Raise this when reading, splitting or `terms` changes: every file is then indexed again.
INDEX_FORMAT = 1


@dataclass(frozen=True)
class Skip:
    source: Source
    path: str
    cause: str


@dataclass
class SyncReport:
    added: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    skipped: list[Skip] = field(default_factory=list)
    unchanged: int = 0


def sync(
    database: Database, embedder: Embedder, sources: Sequence[Source], progress: Progress = silently
) -> SyncReport:
    report = SyncReport()
    with database.lock("sync"):
        with database.transaction() as sql:
            known = {(row.source, row.path): row for row in sql.execute(select(documents))}
        recipe = f"{INDEX_FORMAT} {embedder.name}"
        if database.note("index_recipe") != recipe:
            with database.transaction() as sql:
                for row in known.values():
                    _remove(sql, row.id)
            known = {}
            database.set_note("index_recipe", recipe)
        files = [(source, file) for source in sources for file in _files(source.folder)]
        for source, file in progress(files, "Reading documents"):
            path = file.relative_to(source.folder).as_posix()
            old = known.pop((source.name, path), None)
            status = file.stat()
            stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
            if old and old.stamp == stamp:
                report.unchanged += 1
                continue
            digest = hashlib.sha256(file.read_bytes()).hexdigest()
            if old and old.digest == digest:
                with database.transaction() as sql:
                    sql.execute(update(documents).where(documents.c.id == old.id).values(stamp=stamp))
                report.unchanged += 1
                continue
            try:
                identity = {"source": source.name, "path": path, "stamp": stamp, "digest": digest}
                _index(database, embedder, file, identity, old.id if old else None)
                (report.changed if old else report.added).append(path)
            except Unreadable as error:
                report.skipped.append(Skip(source, path, str(error)))
                if old:
                    known[source.name, path] = old
        with database.transaction() as sql:
            for row in known.values():
                _remove(sql, row.id)
                report.removed.append(row.path)
    return report


def _files(folder: Path) -> list[Path]:
    return sorted(
        file
        for file in folder.rglob("*")
        if file.suffix.lower() in SUFFIXES
        and file.is_file()
        and not any(part.startswith(".") for part in file.relative_to(folder).parts)
        and file.resolve().is_relative_to(folder.resolve())
    )


def _index(database: Database, embedder: Embedder, file: Path, identity: dict[str, str], old_id: int | None) -> None:
    document = read(file)
    pieces = split(document)
    passages = [in_context(document.title, piece.section, piece.text) for piece in pieces]
    vectors = embedder.embed(passages)
    dated = document.dated or datetime.fromtimestamp(file.stat().st_mtime, UTC).date()
    row = {**identity, "title": document.title, "dated": dated, "language": language_of(document.text)}
    with database.transaction() as sql:
        if old_id is not None:
            _remove(sql, old_id)
        document_id = sql.scalar(insert(documents).values(row).returning(documents.c.id))
        for piece, passage, vector in zip(pieces, passages, vectors, strict=True):
            values = {"document_id": document_id, "vector": vector.tobytes(), **vars(piece)}
            chunk_id = sql.execute(insert(chunks).values(values).returning(chunks.c.id)).scalar_one()
            add_keywords(sql, {chunk_id: passage})
            sql.execute(insert(vector_changes).values(chunk_id=chunk_id))


def _remove(sql: Connection, document_id: int) -> None:
    its_chunks = select(chunks.c.id).where(chunks.c.document_id == document_id)
    sql.execute(insert(vector_changes).from_select(["chunk_id"], its_chunks))
    remove_keywords(sql, sql.scalars(its_chunks).all())
    sql.execute(delete(chunks).where(chunks.c.document_id == document_id))
    sql.execute(delete(documents).where(documents.c.id == document_id))
