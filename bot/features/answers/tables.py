from sqlalchemy import Boolean, Column, ForeignKey, Index, LargeBinary, Table, Text

from bot.features.answers.extras import Extras
from knowledge.store.schema import AsJson, Instant, metadata

# Asked in Slack. A question's run has the same id.
questions = Table(
    "questions",
    metadata,
    Column("id", Text, primary_key=True),
    Column("channel", Text, nullable=False),
    Column("ts", Text, nullable=False),
    Column("thread", Text, nullable=False, index=True),
    Column("asker", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("at", Instant, nullable=False),
    Column("is_private", Boolean, nullable=False),
    Column("is_shared", Boolean, nullable=False),
    Column("is_deleted", Boolean, nullable=False),
    Column("others_joined", Boolean, nullable=False),
    Column("moved_from", Text),
    Column("author", Text),
    Column("source_ts", Text, index=True),
    Column("extras", AsJson(Extras, Extras())),
    Index("ix_questions_asker_at", "asker", "at"),
)

# A vector gives much of its words away, so it goes whenever they do.
question_vectors = Table(
    "question_vectors",
    metadata,
    Column("id", Text, ForeignKey("questions.id", ondelete="CASCADE"), primary_key=True),
    Column("embedder", Text, nullable=False),
    Column("vector", LargeBinary, nullable=False),
)

feedback = Table(
    "feedback",
    metadata,
    Column("question_id", Text, ForeignKey("questions.id", ondelete="CASCADE"), primary_key=True),
    Column("person", Text, primary_key=True),
    Column("helpful", Boolean, nullable=False),
    Column("reason", Text),
)

# Questions whose askers were told that the answer comes later.
waiting_questions = Table(
    "waiting_questions",
    metadata,
    Column("id", Text, ForeignKey("questions.id", ondelete="CASCADE"), primary_key=True),
    Column("cause", Text, nullable=False),
    Column("was_called", Boolean, nullable=False),
    Column("not_before", Instant, nullable=False),
)
