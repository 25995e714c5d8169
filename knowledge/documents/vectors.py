"""Nearest-neighbour search. SQL holds every vector; Chroma is an index that follows it."""

import hashlib
import logging
import shutil
import threading
from collections.abc import Collection
from typing import Any, Protocol
from urllib.parse import urlsplit

import chromadb
import numpy as np
from chromadb.api import ClientAPI
from chromadb.config import Settings
from chromadb.errors import ChromaError
from sqlalchemy import delete, func, insert, select

from knowledge.documents.tables import chunks, documents, vector_changes
from knowledge.errors import JibikiError
from knowledge.models.encoders import Vectors
from knowledge.store.database import Database
from knowledge.store.locks import FileLock

log = logging.getLogger(__name__)

_BATCH = 1000
_STORED = select(chunks.c.id, chunks.c.vector, documents.c.source).join_from(chunks, documents)


class VectorIndex(Protocol):
    def nearest(self, vector: Vectors, sources: Collection[str], limit: int) -> list[int]:
        """Chunk ids, best first."""

    def catch_up(self) -> None:
        """Takes in what was synced since the last call, by any process."""

    def close(self) -> None: ...


def open_vectors(database: Database, embedder: str, url: str | None = None, *, wait: bool = False) -> VectorIndex:
    """Two processes on one Chroma folder lose data, so the second one reads SQL instead, or waits."""
    if url:
        return ChromaVectors(database, embedder, url, None)
    owner = FileLock(database.folder / "chroma.lock")
    return (
        ChromaVectors(database, embedder, None, owner)
        if owner.acquire(wait=wait)
        else ScannedVectors(database, embedder)
    )


def _made_by(database: Database, embedder: str) -> bool:
    """False between a change of embedder and the next sync, while SQL still holds the old one's vectors."""
    return database.note("index_embedder") == embedder


class ScannedVectors:
    """Compares with every vector in SQL. For a terminal command while the bot owns Chroma's folder."""

    def __init__(self, database: Database, embedder: str) -> None:
        self._database = database
        self._embedder = embedder

    def nearest(self, vector: Vectors, sources: Collection[str], limit: int) -> list[int]:
        if not _made_by(self._database, self._embedder):
            return []
        with self._database.transaction() as sql:
            rows = sql.execute(_STORED.where(documents.c.source.in_(sources))).all()
        matrix = np.frombuffer(b"".join(row.vector for row in rows), np.float32).reshape(-1, len(vector))
        return [rows[at].id for at in np.argsort(-(matrix @ vector))[:limit]]

    def catch_up(self) -> None:
        pass

    def close(self) -> None:
        pass


class ChromaVectors:
    def __init__(self, database: Database, embedder: str, url: str | None, owner: FileLock | None) -> None:
        self._database = database
        self._embedder = embedder
        self._url = url
        self._owner = owner
        self._folder = database.folder / "chroma"
        self._name = "chunks-" + hashlib.sha256(embedder.encode()).hexdigest()[:16]
        self._writing = threading.RLock()
        self._client: ClientAPI | None = None
        try:
            self._open()
            self.catch_up()
            with database.transaction() as sql:
                complete = self._collection.count() == sql.scalar(select(func.count()).select_from(chunks))
        except ChromaError:
            complete = False
        if not complete and _made_by(database, embedder):
            self._rebuild()

    def nearest(self, vector: Vectors, sources: Collection[str], limit: int) -> list[int]:
        if not _made_by(self._database, self._embedder):
            return []
        self.catch_up()
        try:
            return self._query(vector, sources, limit)
        except ChromaError:
            self._rebuild()
            return self._query(vector, sources, limit)

    def _query(self, vector: Vectors, sources: Collection[str], limit: int) -> list[int]:
        # Chroma's filter slows with every row that it lets through, so first look without it.
        found = self._collection.query(vector, n_results=limit * 4, include=["metadatas"])
        labelled = zip(found["ids"][0], (found["metadatas"] or [[]])[0], strict=True)
        allowed = [chunk_id for chunk_id, fields in labelled if fields and fields["source"] in sources]
        if len(allowed) < limit <= len(found["ids"][0]):
            only: Any = {"source": {"$in": list(sources)}}
            allowed = self._collection.query(vector, n_results=limit, where=only, include=[])["ids"][0]
        return [int(chunk_id) for chunk_id in allowed[:limit]]

    def catch_up(self) -> None:
        with self._writing:
            while _made_by(self._database, self._embedder) and self._apply_some_changes():
                pass

    def _apply_some_changes(self) -> bool:
        with self._database.transaction() as sql:
            changes = sql.execute(select(vector_changes).order_by(vector_changes.c.id).limit(_BATCH)).all()
            if not changes:
                return False
            changed = {change.chunk_id for change in changes}
            present = sql.execute(_STORED.where(chunks.c.id.in_(changed))).all()
        if gone := changed - {row.id for row in present}:
            self._collection.delete([str(chunk_id) for chunk_id in gone])
        if present:
            self._collection.upsert(
                [str(row.id) for row in present],
                np.array([np.frombuffer(row.vector, np.float32) for row in present]),
                [{"source": row.source} for row in present],
            )
        with self._database.transaction() as sql:
            sql.execute(delete(vector_changes).where(vector_changes.c.id.in_([change.id for change in changes])))
        return True

    def _open(self) -> None:
        settings = Settings(anonymized_telemetry=False)
        if self._url is None:
            self._client = chromadb.PersistentClient(self._folder, settings)
        else:
            address = urlsplit(self._url)
            secure = address.scheme == "https"
            port = address.port or (443 if secure else 80)
            try:
                self._client = chromadb.HttpClient(address.hostname or "", port, secure, settings=settings)
            except ValueError as error:
                raise JibikiError("No Chroma server answers at JIBIKI_CHROMA_URL.") from error
        self._collection = self._client.get_or_create_collection(
            self._name, configuration={"hnsw": {"space": "ip"}}, embedding_function=None
        )

    def _rebuild(self) -> None:
        log.warning("The vector index is missing or damaged; rebuilding it from the database.")
        with self._writing:
            if self._url is None:
                self._disconnect()
                shutil.rmtree(self._folder, ignore_errors=True)
            elif self._client:
                self._client.delete_collection(self._name)
            self._open()
            with self._database.transaction() as sql:
                sql.execute(insert(vector_changes).from_select(["chunk_id"], select(chunks.c.id)))
            self.catch_up()

    def _disconnect(self) -> None:
        if self._client:
            self._client.close()  # type: ignore[attr-defined]
            self._client = None

    def close(self) -> None:
        self._disconnect()
        if self._owner:
            self._owner.release()
