"""The questions that the documents did not answer, grouped by meaning."""

from sqlalchemy import ColumnElement, select

from bot.features.answers.exports import StoredQuestion, feedback, find_questions, questions
from graphs.answer.tables import runs
from graphs.topics import group_by_meaning
from knowledge.models.encoders import Embedder
from knowledge.store.database import Database

_MOST_QUESTIONS = 2000


def missed_questions(database: Database, embedder: Embedder, when: ColumnElement[bool]) -> list[list[StoredQuestion]]:
    """Most asked first."""
    unanswered = questions.c.id.in_(select(runs.c.id).where(runs.c.outcome == "handed_over"))
    disliked = questions.c.id.in_(select(feedback.c.question_id).where(~feedback.c.helpful))
    liked = questions.c.id.in_(select(feedback.c.question_id).where(feedback.c.helpful))
    missed = find_questions(database, (unanswered & ~liked) | disliked, when, ~questions.c.is_deleted)[
        -_MOST_QUESTIONS:
    ]
    return [[missed[at] for at in group] for group in group_by_meaning([asked.text for asked in missed], embedder)]
