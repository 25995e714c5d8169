"""Gathers the likeliest passages from every way of searching, and measures each."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from sqlalchemy import Connection, Row, func, select

from knowledge.evidence import Evidence
from knowledge.index.english import EnglishVectors
from knowledge.index.keywords import keywords_of, search_keywords
from knowledge.index.split import passage_language
from knowledge.index.tables import chunks, documents
from knowledge.index.vectors import VectorIndex
from knowledge.language.text import Language, reading_length
from knowledge.links import resolved
from knowledge.models.encoders import DEFAULT_EMBEDDER, Embedder, Vectors
from knowledge.ranking.keywords import Keywords
from knowledge.ranking.signals import Candidate, add_subjects
from knowledge.ranking.withdrawn import is_withdrawn
from knowledge.ranking.wording import Wording
from knowledge.sources.mirror import address_of, may_answer
from knowledge.sources.source import Source
from knowledge.store.database import Database

_FETCHED = 30
_A_FULL_PASSAGE = 750
_EMBEDDED_FOR_ONE_SEARCH = 32

_earlier = chunks.alias()
_POSITION = select(func.count()).where(_earlier.c.document_id == chunks.c.document_id, _earlier.c.id < chunks.c.id)
_OPENING = (
    select(_earlier.c.text).where(_earlier.c.document_id == chunks.c.document_id).order_by(_earlier.c.id).limit(1)
)
_LAST_OF_PAGE = select(func.max(_earlier.c.id)).where(_earlier.c.document_id == chunks.c.document_id)
_ADDRESS = address_of(documents)
_PAGE = [documents.c[name] for name in ("source", "path", "title", "dated", "edition")]


@dataclass
class _Search:
    """What one wording found. Each ranking is of chunk ids, best first."""

    wording: Wording
    keywords: Keywords
    by_words: list[int]
    by_synonyms: list[int]
    vectors: dict[Language, Vectors] = field(default_factory=dict)
    by_meaning: list[int] = field(default_factory=list)
    english_vector: Vectors | None = None
    by_english_meaning: list[int] = field(default_factory=list)

    def weighted(self) -> list[tuple[float, list[int]]]:
        has_better = self.by_english_meaning and self.wording.language == "en" and len(self.vectors) == 1
        return [
            (0.5, self.by_words),
            (0.5, self.by_synonyms),
            (0.5 if has_better else 1, self.by_meaning),
            (1.5 if has_better else 1, self.by_english_meaning),
        ]


@dataclass(frozen=True)
class Finder:
    """For one question."""

    database: Database
    sources: Mapping[str, Source]
    """Those that the audience may read, by name."""
    languages: list[Language]
    vectors: VectorIndex
    embedder: Embedder
    english: EnglishVectors | None
    counted: Keywords

    def candidates(self, wordings: Sequence[Wording], count: int) -> list[Candidate]:
        searches = [self._search(wording) for wording in wordings]
        english = self._make_up_for_the_fill(searches)
        with self.database.transaction() as sql:
            rows = _rows(sql, self.sources, _fuse(searches)[:count])
        english |= self.english.of([row.id for row in rows]) if self.english else {}
        found = [
            Candidate(
                row.id, _evidence(row, self.sources[row.source]), passage_language(row.title, row.section, row.text)
            )
            for row in rows
        ]
        for search in searches:
            wording = search.wording
            add_subjects(found, wording, search.keywords)
            for row, candidate in zip(rows, found, strict=True):
                candidate.add("keyword_rank", _log_rank(search.by_synonyms, row.id), wording)
                candidate.add("meaning_rank", _log_rank(search.by_meaning, row.id), wording)
                candidate.add("length", math.log(_length_stood_for(row) + 20), wording)
                candidate.add("other_language", candidate.language != wording.language, wording)
                # What counts as a high cosine differs from one embedder to the next.
                if self.embedder.name == DEFAULT_EMBEDDER:
                    vector = search.vectors.get(candidate.language, search.vectors[self.languages[0]])
                    candidate.add("meaning", float(vector @ np.frombuffer(row.vector, np.float32)), wording)
                if row.id in english and search.english_vector is not None:
                    candidate.add("english_meaning", float(english[row.id] @ search.english_vector), wording)
        return found

    def _search(self, wording: Wording) -> _Search:
        """The English embedder takes as long as the other ways together, so it runs beside them."""
        if not (self.english and wording.in_english() and self.english.holds_any(self.sources)):
            return self._search_in_any_language(wording)
        with ThreadPoolExecutor(1, thread_name_prefix="english") as beside:
            embedded = beside.submit(self.english.embed, wording.in_english())
            search = self._search_in_any_language(wording)
        search.english_vector = embedded.result()
        if search.english_vector is not None:
            search.by_english_meaning = self.english.nearest(search.english_vector, self.sources, _FETCHED)
        return search

    def _search_in_any_language(self, wording: Wording) -> _Search:
        with self.database.transaction() as sql:
            keywords = keywords_of(sql, wording.terms(self.languages, synonyms=True), self.counted)
            usual = keywords.only(wording.terms(self.languages, synonyms=False))
            by_words = search_keywords(sql, usual, self.sources, _FETCHED)
            by_synonyms = by_words if usual == keywords else search_keywords(sql, keywords, self.sources, _FETCHED)
        search = _Search(wording, keywords, by_words, by_synonyms)
        texts = {language: wording.glossed(language) for language in self.languages}
        distinct = list(dict.fromkeys(texts.values()))
        vectors = dict(zip(distinct, self.embedder.embed(distinct), strict=True))
        search.vectors = {language: vectors[text] for language, text in texts.items()}
        search.by_meaning = self.vectors.nearest(np.mean(list(vectors.values()), axis=0), self.sources, _FETCHED)
        return search

    def _make_up_for_the_fill(self, searches: Sequence[_Search]) -> dict[int, Vectors]:
        """Until every passage has its English vector, those that the other ways find get theirs now.

        Otherwise the pages that happen to be filled in first would crowd out the rest.
        """
        asked = [(search, search.english_vector) for search in searches if search.english_vector is not None]
        if not (self.english and asked and self.english.is_behind()):
            return {}
        likely = _fuse([replace(search, by_english_meaning=[]) for search in searches])[:_EMBEDDED_FOR_ONE_SEARCH]
        made = self.english.made_now(likely)
        for search, question in asked:
            cosines = {
                key: vector @ question for key, vector in (self.english.of(search.by_english_meaning) | made).items()
            }
            search.by_english_meaning = sorted(cosines, key=lambda key: -cosines[key])[:_FETCHED]
        return made


def passages(sql: Connection, sources: Mapping[str, Source], chunk_ids: Collection[int]) -> dict[int, Evidence]:
    return {row.id: _evidence(row, sources[row.source]) for row in _rows(sql, sources, chunk_ids)}


def _rows(sql: Connection, sources: Mapping[str, Source], chunk_ids: Collection[int]) -> Sequence[Row[Any]]:
    asked = {"position": _POSITION, "opening": _OPENING, "last": _LAST_OF_PAGE}
    around = (query.scalar_subquery().label(name) for name, query in asked.items())
    wanted = select(chunks, *_PAGE, _ADDRESS, *around).join_from(chunks, documents)
    wanted = wanted.where(may_answer(sources.values(), documents))
    # With the sources in the query, SQLite walks through all of their pages.
    by_id = {row.id: row for row in sql.execute(wanted.where(chunks.c.id.in_(chunk_ids))) if row.source in sources}
    return [by_id[chunk_id] for chunk_id in chunk_ids if chunk_id in by_id]


def _evidence(row: Row[Any], source: Source) -> Evidence:
    return Evidence(
        title=row.title,
        section=row.section,
        text=row.text,
        label=source.label,
        url=source.link(row.path, row.anchor, row.address),
        document=row.path,
        source=source.name if source.is_remote else None,
        position=row.position,
        dated=row.dated,
        edition=row.edition,
        said=row.said,
        is_withdrawn=is_withdrawn(row.title, row.opening),
        links=resolved(row.links, source.link(row.path, "", row.address)),
    )


def _length_stood_for(row: Row[Any]) -> int:
    """A short passage seldom answers. But a page that is only a link stands for a whole page elsewhere."""
    is_a_pointer = row.position == 0 and row.last == row.id and (row.links or "https://" in row.text)
    return max(reading_length(row.text), _A_FULL_PASSAGE if is_a_pointer else 0)


def _log_rank(ranking: Sequence[int], chunk_id: int) -> float:
    return math.log1p(ranking.index(chunk_id) if chunk_id in ranking else _FETCHED)


def _fuse(searches: Sequence[_Search]) -> list[int]:
    """Reciprocal rank fusion."""
    scores: defaultdict[int, float] = defaultdict(float)
    for search in searches:
        for weight, ranking in search.weighted():
            for rank, chunk_id in enumerate(ranking):
                scores[chunk_id] += search.wording.share * weight / (10 + rank)
    return sorted(scores, key=lambda chunk_id: -scores[chunk_id])
