"""Answers that an expert has saved."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
from sqlalchemy import ColumnElement, delete, select, update

from knowledge.audience import Audience
from knowledge.corrected import CorrectedPage
from knowledge.evidence import Evidence, Query
from knowledge.index.tables import documents
from knowledge.language.questions import leans_on_thread, standalone
from knowledge.learned.tables import learned_answers
from knowledge.models.encoders import Embedder, Reranker
from knowledge.ranking.fitted import odds_from_reranker
from knowledge.ranking.paraphrase import ALIKE, SAME, chances_of_same
from knowledge.store.database import Database, upsert
from knowledge.value import Value

_RERANKED = 3
# A saved answer that fits wins where a page fits about as well, since it was often written because the page was not
# enough. One that may not fit loses as much, since it is shown under a person's name.
_SAVED_ANSWER_BONUS = 1.5
SAME_QUESTION_SCORE = 7.0
"""Of the saved answer to the very question that is asked, in whatever words. No page scores as high."""
_BETWEEN_PARAPHRASES = 5
_WORTH_SHOWING = -1.5


class LearnedAnswer(Value):
    id: str
    question: str
    answer: str
    label: str
    owner: str | None
    """Who last confirmed it. None once that person's data is erased."""
    owner_name: str | None
    confirmed_on: date
    review_on: date
    """The last day on which it is used."""
    url: str | None = None
    corrects: CorrectedPage | None = None


@dataclass(frozen=True)
class LearnedAnswers:
    database: Database
    embedder: Embedder
    reranker: Reranker
    today: Callable[[], date]

    def save(self, answer: LearnedAnswer) -> None:
        with self.database.transaction() as sql:
            upsert(sql, learned_answers, dict(answer) | {"embedder": None, "vector": None})

    def retire(self, answer_id: str) -> None:
        with self.database.transaction() as sql:
            sql.execute(delete(learned_answers).where(learned_answers.c.id == answer_id))

    def get(self, answer_id: str) -> LearnedAnswer | None:
        return next(iter(self._where(learned_answers.c.id == answer_id)), None)

    def all(self) -> list[LearnedAnswer]:
        return self._where()

    def owned_by(self, user: str) -> list[LearnedAnswer]:
        return self._where(learned_answers.c.owner == user)

    def due_by(self, day: date) -> list[LearnedAnswer]:
        return self._where(learned_answers.c.review_on <= day)

    def corrections(self) -> list[LearnedAnswer]:
        return self._where(learned_answers.c.corrects.is_not(None))

    def labels(self) -> set[str]:
        with self.database.transaction() as sql:
            return set(sql.scalars(select(learned_answers.c.label).distinct()))

    def search(self, query: Query, audience: Audience) -> list[Evidence]:
        """Overdue answers are left out until someone confirms them."""
        self._embed_new_questions()
        usable = learned_answers.c.label.in_(audience.labels), learned_answers.c.review_on >= self.today()
        with self.database.transaction() as sql:
            rows = sql.execute(select(learned_answers).where(*usable, learned_answers.c.vector.is_not(None))).all()
        if not rows:
            return []
        asked = standalone(query)
        closeness = np.array([np.frombuffer(row.vector, np.float32) for row in rows]) @ self.embedder.embed([asked])[0]
        nearest = [rows[at] for at in np.argsort(-closeness)[:_RERANKED]]
        scores = self.reranker.score(asked, [f"{row.question}\n{row.answer}" for row in nearest])
        chances = (
            [0.0] * len(nearest)
            if leans_on_thread(query)
            else chances_of_same(asked, [row.question for row in nearest])
        )
        odds = map(_odds, scores, chances)
        return [
            Evidence(
                title=row.question,
                text=row.answer,
                label=row.label,
                url=row.url,
                dated=row.confirmed_on,
                confirmed_by=row.owner_name,
                corrects=row.corrects and self._as_it_stands(row.corrects),
                score=score,
            )
            for row, score in zip(nearest, odds, strict=True)
        ]

    def _as_it_stands(self, page: CorrectedPage) -> CorrectedPage:
        with self.database.transaction() as sql:
            digests = list(sql.scalars(select(documents.c.digest).where(documents.c.path == page.document)))
        return page.model_copy(update={"has_changed": not any(digest in page.digest for digest in digests)})

    def _embed_new_questions(self) -> None:
        """Also embeds again the questions that another model embedded, so that vectors are never mixed."""
        for answer in self._where(learned_answers.c.embedder.is_distinct_from(self.embedder.name)):
            values = {"vector": self.embedder.embed([answer.question])[0].tobytes(), "embedder": self.embedder.name}
            unedited = learned_answers.c.id == answer.id, learned_answers.c.question == answer.question
            with self.database.transaction() as sql:
                sql.execute(update(learned_answers).where(*unedited).values(values))

    def _where(self, *conditions: ColumnElement[bool]) -> list[LearnedAnswer]:
        wanted = select(*(learned_answers.c[name] for name in LearnedAnswer.model_fields))
        with self.database.transaction() as sql:
            rows = sql.execute(wanted.where(*conditions).order_by(learned_answers.c.review_on)).mappings()
            return [LearnedAnswer(**row) for row in rows]


def disown(database: Database, user: str, today: date) -> None:
    """With nobody to vouch for them, this person's answers are overdue until someone else confirms them."""
    orphaned = {"owner": None, "owner_name": None, "review_on": today - timedelta(days=1)}
    with database.transaction() as sql:
        sql.execute(update(learned_answers).where(learned_answers.c.owner == user).values(orphaned))


def _odds(reranker_score: float, chance_of_same: float) -> float:
    if chance_of_same >= SAME:
        return SAME_QUESTION_SCORE + _BETWEEN_PARAPHRASES * chance_of_same
    odds = odds_from_reranker(reranker_score) + math.copysign(_SAVED_ANSWER_BONUS, reranker_score)
    return min(max(odds, _WORTH_SHOWING) if chance_of_same >= ALIKE else odds, SAME_QUESTION_SCORE - 1)
