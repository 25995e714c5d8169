from sqlalchemy import Column, ForeignKey, Integer, Table, Text

from knowledge.store.schema import Instant, metadata

# A row is written before its message is posted, and gets its `ts` afterwards.
alerts = Table(
    "risk_alerts",
    metadata,
    Column("event", Text, primary_key=True),
    Column("revision", Integer, primary_key=True),
    Column("at", Instant, nullable=False),
    Column("channel", Text, nullable=False),
    Column("place", Text, nullable=False),
    Column("ts", Text),
    Column("thread", Text),
)

incidents = Table(
    "incidents",
    metadata,
    Column("event", Text, primary_key=True),
    Column("at", Instant, nullable=False),
    Column("subject", Text, nullable=False),
    Column("channel", Text),
    Column("thread", Text),
)

incident_steps = Table(
    "incident_steps",
    metadata,
    Column("id", Text, primary_key=True),
    Column("event", Text, ForeignKey("incidents.event", ondelete="CASCADE"), nullable=False),
    Column("at", Instant, nullable=False),
    Column("kind", Text, nullable=False),
    Column("author", Text),
    Column("name", Text),
    Column("text", Text, nullable=False),
)
