"""A second, stronger vector for each English passage. It takes long to make, so a search need not wait for all."""

import hashlib
import logging
import math
import threading
import time
from collections import defaultdict, deque
from collections.abc import Collection, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
from sqlalchemy import delete, exists, func, insert, select

from knowledge.index.signs import Signs, closest
from knowledge.index.split import in_context, passage_language
from knowledge.index.tables import chunks, documents, english_vectors
from knowledge.models.encoders import CORES, Embedder, Vectors
from knowledge.models.files import ModelMissing
from knowledge.progress import Progress, silently
from knowledge.store.database import Database

log = logging.getLogger(__name__)

_BATCHES_AT_ONCE = 2  # So that the cores never idle. A question waits for them behind these.
_SHORTLIST = 300
_LEAST_STILL_THERE = 0.9
_TRY_AGAIN_SECONDS = 3600
_LACKS_ONE = ~exists().where(english_vectors.c.chunk_id == chunks.c.id)
_IS_GONE = ~exists().where(chunks.c.id == english_vectors.c.chunk_id)


class EnglishVectors:
    """Only the vectors' signs stay in memory, 96 bytes each. They pick a shortlist, which is compared exactly."""

    def __init__(self, database: Database, embedder: Embedder, seconds_per_fill: float = math.inf) -> None:
        self.embedder = embedder
        self._database = database
        self._seconds_per_fill = seconds_per_fill
        self._next_try = 0.0
        self._loading = threading.Lock()
        self._signs: dict[str, Signs] = {}
        """By source."""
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

        def shortlist() -> list[int]:
            return closest(
                [signs for source, signs in self._up_to_date().items() if source in sources], vector, _SHORTLIST
            )

        stored = self.of(listed := shortlist())
        # Finding all that is gone reads every chunk's id, so an edit does not set that off until it matters.
        if len(stored) < _LEAST_STILL_THERE * len(listed):
            self._drop_what_is_gone()
            stored = self.of(shortlist())
        cosines = {chunk_id: float(each @ vector) for chunk_id, each in stored.items()}
        return sorted(cosines, key=lambda chunk_id: -cosines[chunk_id])[:limit]

    def of(self, chunk_ids: Collection[int]) -> dict[int, Vectors]:
        wanted = select(english_vectors.c.chunk_id, english_vectors.c.vector).where(
            english_vectors.c.chunk_id.in_(chunk_ids), ~_IS_GONE
        )
        with self._database.transaction() as sql:
            stored = {key: row for key, row in sql.execute(wanted).all() if row}
        vectors = _unpacked(b"".join(stored.values())).reshape(len(stored), -1) if stored else ()
        return dict(zip(stored, vectors, strict=True))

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
        batches = [lacking[start : start + CORES] for start in range(0, len(lacking), CORES)]
        making: deque[Future[list[dict[str, Any]]]] = deque()
        with ThreadPoolExecutor(_BATCHES_AT_ONCE, thread_name_prefix="english") as pool:
            for batch in progress(batches, "Reading the English pages closely") if batches else ():
                making.append(pool.submit(self._make, batch))
                if len(making) > _BATCHES_AT_ONCE:
                    self._store(making.popleft().result())
                if time.monotonic() > deadline:
                    break
            for made in making:
                self._store(made.result())
        with self._database.transaction() as sql:
            gone = sql.scalar(select(english_vectors.c.chunk_id).where(_IS_GONE).limit(1))
            is_done = gone and not sql.scalar(select(chunks.c.id).where(_LACKS_ONE).limit(1))
        if is_done:
            with self._database.transaction() as sql:
                sql.execute(delete(english_vectors).where(_IS_GONE))

    def _store(self, rows: list[dict[str, Any]]) -> None:
        if rows:
            with self._database.transaction() as sql:
                sql.execute(insert(english_vectors), rows)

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

    def _up_to_date(self) -> dict[str, Signs]:
        """Takes in what any process has added. Chunks are filled in the order of their ids."""
        with self._loading, self._database.transaction() as sql:
            last = sql.scalar(select(func.max(english_vectors.c.chunk_id))) or 0
            if last == self._last_loaded:
                return self._signs
            added = (
                select(documents.c.source, english_vectors.c.chunk_id, english_vectors.c.vector)
                .join_from(english_vectors, chunks, chunks.c.id == english_vectors.c.chunk_id)
                .join(documents)
                .where(english_vectors.c.chunk_id.between(self._last_loaded + 1, last))
                .where(english_vectors.c.vector.is_not(None))
            )
            parts = defaultdict(list, {source: [signs] for source, signs in self._signs.items()})
            for rows in sql.execute(added.execution_options(yield_per=2000)).partitions():
                for source, group in groupby(sorted(map(tuple, rows)), key=itemgetter(0)):
                    _, keys, stored = zip(*group, strict=True)
                    parts[source].append(Signs.of(keys, stored))
            self._signs, self._last_loaded = {source: Signs.joined(parts.pop(source)) for source in list(parts)}, last
            return self._signs

    def _drop_what_is_gone(self) -> None:
        with self._loading, self._database.transaction() as sql:
            present = np.fromiter(sql.scalars(select(chunks.c.id).execution_options(yield_per=10_000)), np.int64)
            kept = {source: signs.only(present) for source, signs in self._signs.items()}
            self._signs = {source: signs for source, signs in kept.items() if len(signs.ids)}


def _unpacked(stored: bytes) -> Vectors:
    return np.frombuffer(stored, np.float16).astype(np.float32)
