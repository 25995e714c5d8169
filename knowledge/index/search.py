"""Searches the documents by keyword and by meaning, fuses the two, and reranks."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sqlalchemy import Row, select

from knowledge.audience import Audience
from knowledge.evidence import Evidence, Query
from knowledge.index.keywords import keywords_of, search_keywords
from knowledge.index.split import in_context
from knowledge.index.sync import SyncReport, sync
from knowledge.index.tables import chunks, documents
from knowledge.index.vectors import VectorIndex
from knowledge.language.questions import standalone, with_thread
from knowledge.links import resolved
from knowledge.models.encoders import DEFAULT_EMBEDDER, Embedder, Reranker
from knowledge.progress import Progress, silently
from knowledge.ranking.relevance import Candidate, Relevance
from knowledge.sources.source import Source
from knowledge.store.database import Database

_FETCHED = 30
_RERANKED = 24
_RETURNED = 12


@dataclass(frozen=True)
class DocumentIndex:
    database: Database
    sources: Sequence[Source]
    vectors: VectorIndex
    embedder: Embedder
    reranker: Reranker

    def sync(self, progress: Progress = silently) -> SyncReport:
        report = sync(self.database, self.embedder, self.sources, progress)
        self.vectors.catch_up()
        return report

    def search(self, query: Query, audience: Audience) -> list[Evidence]:
        """The best passages that the audience may read, best first."""
        # Labels come from the settings, not the index, so narrowing a source needs no sync.
        readable = {source.name: source for source in self.sources if audience.may_read(source.label)}
        if not readable:
            return []
        wordings = list(dict.fromkeys([query.text, with_thread(query)]))
        vectors = dict(zip(wordings, self.embedder.embed(wordings), strict=True))
        rankings = [self.vectors.nearest(vector, readable, _FETCHED) for vector in vectors.values()]
        with self.database.transaction() as sql:
            keywords = [keywords_of(sql, wording) for wording in wordings]
            rankings += [search_keywords(sql, wanted, readable, _FETCHED) for wanted in keywords]
            likeliest = _fuse(rankings)[:_RERANKED]
            rows = sql.execute(
                select(
                    chunks,
                    documents.c.source,
                    documents.c.path,
                    documents.c.title,
                    documents.c.dated,
                    documents.c.edition,
                )
                .join_from(chunks, documents)
                .where(chunks.c.id.in_(likeliest), documents.c.source.in_(readable))
            ).all()
        # What counts as a high cosine differs from one embedder to the next.
        meaning = vectors[standalone(query)] if self.embedder.name == DEFAULT_EMBEDDER else None
        candidates = [
            Candidate(
                _evidence(row, readable[row.source]),
                in_context(row.title, row.section, row.text),
                None if meaning is None else float(meaning @ np.frombuffer(row.vector, np.float32)),
            )
            for row in sorted(rows, key=lambda row: likeliest.index(row.id))
        ]
        return Relevance(self.reranker, query, keywords[0], candidates).ranked()[:_RETURNED]

    def paths(self) -> set[str]:
        with self.database.transaction() as sql:
            return set(sql.scalars(select(documents.c.path)))

    def languages(self) -> list[str]:
        with self.database.transaction() as sql:
            return sorted(sql.scalars(select(documents.c.language).distinct()))


def _evidence(row: Row[Any], source: Source) -> Evidence:
    return Evidence(
        title=row.title,
        section=row.section,
        text=row.text,
        label=source.label,
        url=source.link(row.path, row.anchor),
        document=row.path,
        dated=row.dated,
        edition=row.edition,
        links=resolved(row.links, source.link(row.path, "")),
    )


def _fuse(rankings: Sequence[Sequence[int]]) -> list[int]:
    """Reciprocal rank fusion."""
    scores: defaultdict[int, float] = defaultdict(float)
    for ranking in rankings:
        for rank, chunk_id in enumerate(ranking):
            scores[chunk_id] += 1 / (10 + rank)
    return sorted(scores, key=lambda chunk_id: -scores[chunk_id])
