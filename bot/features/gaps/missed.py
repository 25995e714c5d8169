"""The questions that the documents did not answer, grouped by meaning."""

from sqlalchemy import ColumnElement, select

from bot.features.answers.exports import StoredQuestion, feedback, find_questions, questions, vectors_of
from graphs.answer.tables import runs
from graphs.topics import group_by_meaning
from knowledge.models.encoders import Embedder
from knowledge.store.database import Database

_MOST_QUESTIONS = 2000


def missed_questions(database: Database, embedder: Embedder, when: ColumnElement[bool]) -> list[list[StoredQuestion]]:
    """Most asked first."""
    missed = _missed(database, when)
    return [[missed[at] for at in group] for group in group_by_meaning(vectors_of(database, embedder, missed))]


def embed_missed(database: Database, embedder: Embedder, when: ColumnElement[bool]) -> None:
    """Ahead of a report, so that nobody waits for it."""
    vectors_of(database, embedder, _missed(database, when))


def _missed(database: Database, when: ColumnElement[bool]) -> list[StoredQuestion]:
    unanswered = questions.c.id.in_(select(runs.c.id).where(runs.c.outcome == "handed_over"))
    disliked = questions.c.id.in_(select(feedback.c.question_id).where(~feedback.c.helpful))
    liked = questions.c.id.in_(select(feedback.c.question_id).where(feedback.c.helpful))
    missed = find_questions(database, (unanswered & ~liked) | disliked, when, ~questions.c.is_deleted)
    return missed[-_MOST_QUESTIONS:]
