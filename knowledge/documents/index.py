"""Searches the documents by keyword and by meaning, fuses the two, and reranks."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import select

from knowledge.audience import Audience
from knowledge.documents.keywords import search_keywords
from knowledge.documents.source import Source
from knowledge.documents.split import in_context
from knowledge.documents.sync import SyncReport, sync
from knowledge.documents.tables import chunks, documents
from knowledge.documents.terms import terms
from knowledge.documents.vectors import VectorIndex
from knowledge.evidence import Evidence, Query
from knowledge.models.encoders import Embedder, Reranker
from knowledge.progress import Progress, silently
from knowledge.store.database import Database

_FETCHED = 30
_RERANKED = 12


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
        wordings = [query.text, f"{query.earlier[-1]} {query.text}"] if query.earlier else [query.text]
        rankings = [self.vectors.nearest(vector, readable, _FETCHED) for vector in self.embedder.embed(wordings)]
        with self.database.transaction() as sql:
            rankings += [search_keywords(sql, wording, readable, _FETCHED) for wording in wordings]
            rows = sql.execute(
                select(chunks, documents.c.source, documents.c.path, documents.c.title, documents.c.dated)
                .join_from(chunks, documents)
                .where(chunks.c.id.in_(_fuse(rankings)[:_RERANKED]), documents.c.source.in_(readable))
            ).all()
        passages = [in_context(row.title, row.section, row.text) for row in rows]
        scores = self.reranker.score(standalone(query), passages)
        return [
            Evidence(
                title=row.title,
                section=row.section,
                text=row.text,
                label=readable[row.source].label,
                url=readable[row.source].link(row.path, row.anchor),
                document=row.path,
                dated=row.dated,
                score=score,
            )
            for score, row in sorted(zip(scores, rows, strict=True), key=lambda scored: -scored[0])
        ]

    def languages(self) -> list[str]:
        with self.database.transaction() as sql:
            return sorted(sql.scalars(select(documents.c.language).distinct()))


def standalone(query: Query) -> str:
    """The question with as much of its thread as it needs to be understood."""
    if query.earlier and len(terms(query.text)) < 3:
        return f"{query.earlier[-1]} {query.text}"
    return query.text


def _fuse(rankings: Sequence[Sequence[int]]) -> list[int]:
    """Reciprocal rank fusion."""
    scores: defaultdict[int, float] = defaultdict(float)
    for ranking in rankings:
        for rank, chunk_id in enumerate(ranking):
            scores[chunk_id] += 1 / (10 + rank)
    return sorted(scores, key=lambda chunk_id: -scores[chunk_id])
