"""Nearest-neighbour search. SQL holds every vector; Chroma is an index that follows it.

So no trouble with Chroma stops a search: it reads SQL instead, until the next `catch_up` has mended the index.
"""

import hashlib
import heapq
import logging
import secrets
import threading
from collections.abc import Collection
from typing import Protocol

import numpy as np
from sqlalchemy import delete, func, insert, select

from knowledge.errors import JibikiError
from knowledge.index.chroma import (
    ChromaCollection,
    ChromaFolder,
    ChromaServer,
    IndexAway,
    IndexDamaged,
    IndexTrouble,
)
from knowledge.index.tables import chunks, documents, vector_changes
from knowledge.models.encoders import Vectors
from knowledge.store.database import Database

log = logging.getLogger(__name__)

IDENTITY = "vector_index_identity"
"""The note that ties a Chroma collection to one database, since another has other vectors under the same ids."""

_BATCH = 1000
_SCANNED_SOONER_THAN_CHROMA_OPENS = 20_000
_STORED = select(chunks.c.id, chunks.c.vector, documents.c.source).join_from(chunks, documents)


class VectorIndex(Protocol):
    is_indexed: bool
    """False while searches compare with every vector in SQL."""

    def nearest(self, vector: Vectors, sources: Collection[str], limit: int) -> list[int]:
        """Chunk ids, best first."""

    def catch_up(self) -> None:
        """Takes in what was synced since the last call, by any process."""

    def close(self) -> None: ...


def open_vectors(database: Database, embedder: str, url: str | None = None, *, wait: bool = False) -> VectorIndex:
    """With `wait`, carries on without Chroma until a terminal command frees its folder or its server is back."""
    if url:
        vectors = ChromaVectors(database, embedder, ChromaServer(url))
        if not wait and isinstance(vectors.trouble, IndexAway):
            raise JibikiError("No Chroma server answers at JIBIKI_CHROMA_URL.")
        return vectors
    # Two processes on one folder lose data, and two folders would each hear of half of the changes.
    owner = database.lock("chroma")
    if owner.acquire(wait=wait and not database.is_shared):
        return ChromaVectors(database, embedder, ChromaFolder(database.folder / "chroma", owner))
    if wait:
        log.warning("Another process has the vector index, so searches are slower here. Set JIBIKI_CHROMA_URL.")
    return ScannedVectors(database, embedder)


def is_quick_to_scan(database: Database) -> bool:
    """Whether one question is answered sooner without importing and opening Chroma."""
    with database.transaction() as sql:
        return not sql.scalar(select(chunks.c.id).offset(_SCANNED_SOONER_THAN_CHROMA_OPENS).limit(1))


def _made_by(database: Database, embedder: str) -> bool:
    """False between a change of embedder and the next sync, while SQL still holds the old one's vectors."""
    return database.note("index_embedder") == embedder


class ScannedVectors:
    """Compares with every vector in SQL."""

    is_indexed = False

    def __init__(self, database: Database, embedder: str) -> None:
        self._database = database
        self._embedder = embedder

    def nearest(self, vector: Vectors, sources: Collection[str], limit: int) -> list[int]:
        if not _made_by(self._database, self._embedder):
            return []
        best: list[tuple[float, int]] = []
        readable = _STORED.where(documents.c.source.in_(sources)).execution_options(yield_per=_BATCH)
        with self._database.transaction() as sql:
            for rows in sql.execute(readable).partitions():
                matrix = np.frombuffer(b"".join(row.vector for row in rows), np.float32).reshape(-1, len(vector))
                scored = zip((matrix @ vector).tolist(), (row.id for row in rows), strict=True)
                best = heapq.nlargest(limit, [*best, *scored])
        return [chunk_id for _, chunk_id in best]

    def catch_up(self) -> None:
        pass

    def close(self) -> None:
        pass


class ChromaVectors:
    def __init__(self, database: Database, embedder: str, collection: ChromaCollection) -> None:
        self._database = database
        self._embedder = embedder
        self._collection = collection
        self._writing = threading.RLock()
        self.is_indexed = False
        self.trouble: IndexTrouble | None = None
        identity = database.first_note(IDENTITY, secrets.token_hex(8))
        self._name = "chunks-" + hashlib.sha256(f"{identity} {embedder}".encode()).hexdigest()[:16]
        self.catch_up()

    def nearest(self, vector: Vectors, sources: Collection[str], limit: int) -> list[int]:
        if self.is_indexed and _made_by(self._database, self._embedder):
            try:
                self._apply_changes()
                return self._collection.nearest(vector, sources, limit)
            except IndexTrouble as trouble:
                self._give_way(trouble)
        return ScannedVectors(self._database, self._embedder).nearest(vector, sources, limit)

    def catch_up(self) -> None:
        with self._writing:
            try:
                if self.is_indexed and self._is_level():
                    return
            except IndexTrouble as trouble:
                self._give_way(trouble)
            try:
                self._mend()
            except IndexTrouble as trouble:
                self._give_way(trouble)

    def close(self) -> None:
        self._collection.close()

    def _give_way(self, trouble: IndexTrouble) -> None:
        if str(trouble) != str(self.trouble):
            log.warning("%s Searching the database instead, which is slower.", trouble)
        self.is_indexed, self.trouble = False, trouble

    def _is_level(self) -> bool:
        self._apply_changes()
        with self._database.transaction() as sql:
            stored = sql.scalar(select(func.count()).select_from(chunks))
        return self._collection.count() == stored

    def _mend(self) -> None:
        try:
            self._collection.open(self._name)
            self._level()
        except IndexDamaged as damage:
            log.warning("%s Rebuilding it from the database; no record is lost.", damage)
            self.is_indexed = False
            self._collection.wipe(self._name)
            self._collection.open(self._name)
            self._level()
        if self.trouble:
            log.info("The vector index is in use again.")
        self.is_indexed, self.trouble = True, None

    def _level(self) -> None:
        """Adds and removes only what differs, since other replicas may be searching the same collection."""
        if not _made_by(self._database, self._embedder):
            return
        self._apply_changes()
        held = self._collection.ids()
        with self._database.transaction() as sql:
            differing = held ^ set(sql.scalars(select(chunks.c.id)))
            sample = sql.execute(_STORED.limit(1)).first()
        if differing:
            with self._database.transaction() as sql:
                sql.execute(insert(vector_changes), [{"chunk_id": chunk_id} for chunk_id in sorted(differing)])
            self._apply_changes()
        if sample:  # Chroma loads its vectors only at the first search.
            self._collection.nearest(np.frombuffer(sample.vector, np.float32), [sample.source], 1)

    def _apply_changes(self) -> None:
        if not self._next_changes():  # Without the lock, which a sync holds while it counts the whole index.
            return
        with self._writing:
            if _made_by(self._database, self._embedder) and (changes := self._next_changes()):
                with self._collection.writing():
                    while changes and _made_by(self._database, self._embedder):
                        self._apply(changes)
                        changes = self._next_changes()

    def _next_changes(self) -> dict[int, int]:
        with self._database.transaction() as sql:
            rows = sql.execute(select(vector_changes).order_by(vector_changes.c.id).limit(_BATCH))
            return {row.id: row.chunk_id for row in rows}

    def _apply(self, changes: dict[int, int]) -> None:
        with self._database.transaction() as sql:
            present = sql.execute(_STORED.where(chunks.c.id.in_(changes.values()))).all()
        if gone := set(changes.values()) - {row.id for row in present}:
            self._collection.remove(gone)
        if present:
            vectors = np.array([np.frombuffer(row.vector, np.float32) for row in present])
            self._collection.add([row.id for row in present], vectors, [row.source for row in present])
        with self._database.transaction() as sql:
            sql.execute(delete(vector_changes).where(vector_changes.c.id.in_(changes)))
