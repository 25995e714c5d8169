"""A second, stronger vector for each English passage. It takes long to make, so a search need not wait for all."""

import hashlib
import logging
import math
import threading
import time
from collections.abc import Collection, Sequence
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import delete, exists, func, insert, select

from knowledge.index.split import in_context, passage_language
from knowledge.index.tables import chunks, documents, english_vectors
from knowledge.models.encoders import Embedder, Vectors
from knowledge.models.files import ModelMissing
from knowledge.progress import Progress, silently
from knowledge.store.database import Database

log = logging.getLogger(__name__)

_PER_CALL = 4  # A question waits for the cores behind one such batch.
_SHORTLIST = 300
_TRY_AGAIN_SECONDS = 3600
_LACKS_ONE = ~exists().where(english_vectors.c.chunk_id == chunks.c.id)


class EnglishVectors:
    """Only the vectors' signs stay in memory, 96 bytes each. They pick a shortlist, which is compared exactly."""

    def __init__(self, database: Database, embedder: Embedder, seconds_per_fill: float = math.inf) -> None:
        self.embedder = embedder
        self._database = database
        self._seconds_per_fill = seconds_per_fill
        self._next_try = 0.0
        self._loading = threading.Lock()
        self._signs: dict[str, tuple[NDArray[np.int64], NDArray[np.uint8]]] = {}
        """By source: chunk ids, and a row of bits for each."""
        self._last_loaded = 0

    def fill(self, progress: Progress = silently, seconds: float = math.inf) -> None:
        if time.monotonic() < self._next_try or not (lock := self._database.lock("english")).acquire(wait=False):
            return
        try:
            self._fill(progress, time.monotonic() + min(seconds, self._seconds_per_fill))
        except ModelMissing as error:
            self._do_without(error)
        finally:
            lock.release()

    def embed(self, question: str) -> Vectors | None:
        """None while the model cannot be had, as when a backup is restored on a machine with no internet."""
        try:
            return self.embedder.embed([question])[0] if time.monotonic() >= self._next_try else None
        except ModelMissing as error:
            self._do_without(error)
            return None

    def holds_any(self, sources: Collection[str]) -> bool:
        return not self._up_to_date().keys().isdisjoint(sources)

    def is_behind(self) -> bool:
        with self._database.transaction() as sql:
            return (sql.scalar(select(func.max(chunks.c.id))) or 0) > self._last_loaded

    def nearest(self, vector: Vectors, sources: Collection[str], limit: int) -> list[int]:
        """Chunk ids, best first."""
        held = [signs for source, signs in self._up_to_date().items() if source in sources]
        if not held:
            return []
        wanted = np.packbits(vector > 0)
        distances = np.concatenate([np.bitwise_count(bits ^ wanted).sum(axis=1) for _, bits in held])
        shortlist = np.concatenate([ids for ids, _ in held])[np.argsort(distances, kind="stable")[:_SHORTLIST]]
        cosines = {chunk_id: float(stored @ vector) for chunk_id, stored in self.of(shortlist.tolist()).items()}
        return sorted(cosines, key=lambda chunk_id: -cosines[chunk_id])[:limit]

    def of(self, chunk_ids: Collection[int]) -> dict[int, Vectors]:
        wanted = select(english_vectors.c.chunk_id, english_vectors.c.vector).where(
            english_vectors.c.chunk_id.in_(chunk_ids)
        )
        with self._database.transaction() as sql:
            return {key: _unpacked(row) for key, row in sql.execute(wanted) if row}

    def made_now(self, chunk_ids: Collection[int]) -> dict[int, Vectors]:
        """For a search that cannot wait for the fill. They are not stored, since that goes in order."""
        made = self._make([chunk_id for chunk_id in chunk_ids if chunk_id > self._last_loaded])
        return {each["chunk_id"]: _unpacked(each["vector"]) for each in made if each["vector"]}

    def _do_without(self, error: ModelMissing) -> None:
        log.warning("%s English searches find less without it.", error)
        self._next_try = time.monotonic() + _TRY_AGAIN_SECONDS

    def _fill(self, progress: Progress, deadline: float) -> None:
        with self._database.transaction() as sql:
            lacking = sql.scalars(select(chunks.c.id).where(_LACKS_ONE).order_by(chunks.c.id)).all()
        batches = [lacking[start : start + _PER_CALL] for start in range(0, len(lacking), _PER_CALL)]
        for batch in progress(batches, "Reading the English pages closely") if batches else ():
            if made := self._make(batch):
                with self._database.transaction() as sql:
                    sql.execute(insert(english_vectors), made)
            if time.monotonic() > deadline:
                break
        is_gone = ~exists().where(chunks.c.id == english_vectors.c.chunk_id)
        with self._database.transaction() as sql:
            gone = sql.scalar(select(english_vectors.c.chunk_id).where(is_gone).limit(1))
            is_done = gone and not sql.scalar(select(chunks.c.id).where(_LACKS_ONE).limit(1))
        if is_done:
            with self._database.transaction() as sql:
                sql.execute(delete(english_vectors).where(is_gone))

    def _make(self, chunk_ids: Sequence[int]) -> list[dict[str, Any]]:
        """Rows for the table. A passage that is not English gets one with no vector."""
        wanted = select(chunks.c.id, documents.c.title, chunks.c.section, chunks.c.text).join_from(chunks, documents)
        with self._database.transaction() as sql:
            rows = sql.execute(wanted.where(chunks.c.id.in_(chunk_ids))).all()
            digests = {row.id: hashlib.sha256(in_context(*row[1:]).encode()).hexdigest()[:32] for row in rows}
            same = sql.execute(select(english_vectors).where(english_vectors.c.digest.in_(digests.values())))
            vectors = {row.digest: row.vector for row in same}
        new = [row for row in rows if digests[row.id] not in vectors and passage_language(*row[1:]) == "en"]
        for row, vector in zip(new, self.embedder.embed([in_context(*row[1:]) for row in new]), strict=True):
            vectors[digests[row.id]] = vector.astype(np.float16).tobytes()
        return [{"chunk_id": key, "digest": digest, "vector": vectors.get(digest)} for key, digest in digests.items()]

    def _up_to_date(self) -> dict[str, tuple[NDArray[np.int64], NDArray[np.uint8]]]:
        """Takes in what any process has added. Chunks are filled in the order of their ids."""
        with self._loading, self._database.transaction() as sql:
            last = sql.scalar(select(func.max(english_vectors.c.chunk_id))) or 0
            if last == self._last_loaded:
                return self._signs
            present = np.array(sql.scalars(select(chunks.c.id)).all(), np.int64)
            signs = {}
            for source, (ids, bits) in self._signs.items():
                if (stays := np.isin(ids, present)).any():
                    signs[source] = ids[stays], bits[stays]
            added = (
                select(documents.c.source, english_vectors.c.chunk_id, english_vectors.c.vector)
                .join_from(english_vectors, chunks, chunks.c.id == english_vectors.c.chunk_id)
                .join(documents)
                .where(english_vectors.c.chunk_id.between(self._last_loaded + 1, last))
                .where(english_vectors.c.vector.is_not(None))
            )
            for rows in sql.execute(added.execution_options(yield_per=2000)).partitions():
                for source, group in groupby(sorted(rows), key=lambda row: row.source):
                    _, keys, stored = zip(*group, strict=True)
                    ids = np.array(keys, np.int64)
                    bits = np.packbits(np.frombuffer(b"".join(stored), np.float16).reshape(len(ids), -1) > 0, axis=1)
                    old_ids, old_bits = signs.get(source, (ids[:0], bits[:0]))
                    signs[source] = np.concatenate([old_ids, ids]), np.concatenate([old_bits, bits])
            self._signs, self._last_loaded = signs, last
            return signs


def _unpacked(stored: bytes) -> Vectors:
    return np.frombuffer(stored, np.float16).astype(np.float32)
