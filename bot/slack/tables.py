from sqlalchemy import Column, Integer, Table, Text

from knowledge.store.schema import Instant, metadata

# A row without `ts` is a post that was begun, and that Slack may or may not have.
deliveries = Table(
    "deliveries",
    metadata,
    Column("key", Text, primary_key=True),
    Column("ts", Text),
    Column("at", Instant, nullable=False, index=True),
)

directory_changes = Table(
    "directory_changes",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("kind", Text, nullable=False),
    Column("channel", Text, nullable=False),
    Column("person", Text, nullable=False),
)
