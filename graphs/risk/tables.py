from sqlalchemy import Boolean, Column, Table, Text

from knowledge.store.schema import Instant, metadata

events = Table(
    "risk_events",
    metadata,
    Column("id", Text, primary_key=True),
    Column("at", Instant, nullable=False, index=True),  # When it was last in the news, or muted.
    Column("memory", Text, nullable=False),
    Column("muted", Boolean, nullable=False),
)

# What each run found that was new.
runs = Table(
    "risk_runs",
    metadata,
    Column("at", Instant, primary_key=True),
    Column("digest", Text, nullable=False),
)

posts = Table(
    "risk_posts",
    metadata,
    Column("key", Text, primary_key=True),
    Column("channel", Text, nullable=False),
    Column("at", Instant, nullable=False, index=True),  # When the last run that it covers was made.
    Column("digest", Text, nullable=False),
    Column("delivered", Boolean, nullable=False),
)
