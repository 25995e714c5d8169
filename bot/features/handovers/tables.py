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
)

handover_replies = Table(
    "handover_replies",
    metadata,
    Column("handover_id", Text, ForeignKey("handovers.id", ondelete="CASCADE"), primary_key=True),
    Column("ts", Text, primary_key=True),
    Column("author", Text, nullable=False),
    Column("text", Text, nullable=False),
)
