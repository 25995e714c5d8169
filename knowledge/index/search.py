"""Searches the documents by keyword and by meaning, and ranks what that finds."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import get_args
from unicodedata import normalize

from sqlalchemy import exists, select

from knowledge.audience import Audience
from knowledge.evidence import Evidence, Query
from knowledge.index.candidates import Finder, passages
from knowledge.index.english import EnglishVectors
from knowledge.index.keywords import keywords_of
from knowledge.index.neighbours import completed
from knowledge.index.sync import SyncReport, sync
from knowledge.index.tables import SUPERSEDES_ANOTHER, documents
from knowledge.index.understanding import respelled, with_abbreviations
from knowledge.index.vectors import VectorIndex
from knowledge.language.terms import terms
from knowledge.language.text import Language
from knowledge.models.encoders import Embedder, Reranker
from knowledge.progress import Progress, silently
from knowledge.ranking.conversations import among_pages, is_the_question
from knowledge.ranking.editions import Page, current_first
from knowledge.ranking.fitted import RANKER, Ranker
from knowledge.ranking.signals import Candidate, add_rerankers
from knowledge.ranking.wording import wordings_of
from knowledge.sources.source import Source
from knowledge.sources.state import states
from knowledge.store.database import Database
from knowledge.store.schema import now

_MEASURED = 32
_RANKED = 16
_THREADS_RANKED = 8
_RETURNED = 12


@dataclass(frozen=True)
class DocumentIndex:
    database: Database
    sources: Sequence[Source]
    vectors: VectorIndex
    embedder: Embedder
    reranker: Reranker
    english: EnglishVectors | None = None
    ranker: Ranker = RANKER

    def sync(self, progress: Progress = silently, english_seconds: float = math.inf) -> SyncReport:
        report = sync(self.database, self.embedder, self.sources, progress)
        self.vectors.catch_up()
        if self.english:
            self.english.fill(progress, english_seconds)
        return report

    def search(self, query: Query, audience: Audience, depth: int = _RETURNED) -> list[Evidence]:
        """The best passages that the audience may read, best first."""
        found = self.candidates(query, audience, max(depth, _RANKED))
        ranked = current_first(self.ranker.ranked(found), self._successors(audience), query.text, now().date())
        # Apart from the pages, so that a question which was asked twenty times cannot crowd out the policy.
        if said := self.candidates(query, audience, _THREADS_RANKED, in_conversations=True):
            said = [each for each in said if not is_the_question(each.evidence, query)]
            ranked = among_pages(ranked, said, self.ranker)
        ids = {_place(each.evidence): each.chunk_id for each in (*found, *said)}
        with self.database.transaction() as sql:
            read = partial(passages, sql, self._readable(audience))
            return completed(sql, ranked, [ids[_place(evidence)] for evidence in ranked], read)[:depth]

    def candidates(
        self, query: Query, audience: Audience, count: int = _RANKED, *, in_conversations: bool = False
    ) -> list[Candidate]:
        """With their signals, not yet ranked."""
        if in_conversations and not any(source.is_conversation for source in self.sources):
            return []
        readable = {
            name: each for name, each in self._readable(audience).items() if each.is_conversation == in_conversations
        }
        if not readable or not (languages := self.languages()):
            return []
        is_word = self.reranker.english.has_word
        with self.database.transaction() as sql:
            counted = keywords_of(sql, terms(query.text))
            mended = respelled(sql, normalize("NFKC", query.text), readable, is_word, counted)
            wordings = [
                with_abbreviations(sql, wording, readable, counted)
                for wording in wordings_of(query.model_copy(update={"text": mended}))
            ]
        finder = Finder(self.database, readable, languages, self.vectors, self.embedder, self.english, counted)
        found = self.ranker.worth_reranking(finder.candidates(wordings, max(count, _MEASURED)), count)
        add_rerankers(found, wordings, self.reranker)
        return found

    def warm_up(self) -> None:
        """Loads the models that this index needs."""
        for language in self.languages():
            self.reranker.for_language(language).load()
        if self.english and self.english.holds_any([source.name for source in self.sources]):
            self.english.embed("ready")

    def paths(self) -> set[str]:
        with self.database.transaction() as sql:
            return set(sql.scalars(select(documents.c.path)))

    def languages(self) -> list[Language]:
        with self.database.transaction() as sql:
            known = get_args(Language)
            return [each for each in known if sql.scalar(select(exists().where(documents.c.language == each)))]

    def _successors(self, audience: Audience) -> list[Page]:
        """The pages that say that they supersede another."""
        wanted = select(documents.c.path, documents.c.title, documents.c.dated, documents.c.edition)
        with self.database.transaction() as sql:
            return [
                Page(*row)
                for row in sql.execute(
                    wanted.where(SUPERSEDES_ANOTHER, documents.c.source.in_(self._readable(audience)))
                )
            ]

    def _readable(self, audience: Audience) -> Mapping[str, Source]:
        # Labels come from the settings, not the index, so narrowing a source needs no sync.
        readable = {source.name: source for source in self.sources if audience.may_read(source.label)}
        if any(source.is_remote for source in readable.values()):
            # Its passages would all be dropped later, after they had crowded out the others.
            for name in [name for name, state in states(self.database).items() if state.is_in_doubt(now())]:
                readable.pop(name, None)
        return readable


def _place(evidence: Evidence) -> tuple[object, ...]:
    return evidence.label, evidence.url, evidence.document, evidence.position, evidence.text
