from sqlalchemy import Boolean, Column, ForeignKey, Integer, Table, Text

from bot.features.answers.exports import questions
from knowledge.store.schema import Instant, metadata

handovers = Table(
    "handovers",
    metadata,
    Column("id", Text, ForeignKey(questions.c.id, ondelete="CASCADE"), primary_key=True),
    Column("question", Text, nullable=False),
    Column("channel", Text, nullable=False),
    Column("topic", Text),
    Column("card", Text, index=True),
    Column("passes", Integer, nullable=False),
    Column("opened_at", Instant, nullable=False),
    Column("state", Text, nullable=False, index=True),
    Column("expert", Text),
    Column("answer", Text),
    Column("from_draft", Boolean, nullable=False),
    Column("last_change", Text),
    Column("joined", Text),
    Column("ending", Text),
    Column("answered_at", Instant),
    Column("asked_back_at", Instant),
)

handover_replies = Table(
    "handover_replies",
    metadata,
    Column("handover_id", Text, ForeignKey("handovers.id", ondelete="CASCADE"), primary_key=True),
    Column("ts", Text, primary_key=True),
    Column("author", Text, nullable=False),
    Column("text", Text, nullable=False),
)

# What was said in the asker's thread while the question waited, and where the experts were shown it.
thread_messages = Table(
    "thread_messages",
    metadata,
    Column("handover_id", Text, ForeignKey("handovers.id", ondelete="CASCADE"), primary_key=True),
    Column("ts", Text, primary_key=True),
    Column("author", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("shown_in", Text),
    Column("shown_at", Text),
)
