from sqlalchemy import Boolean, Column, Integer, Table, Text

from knowledge.store.schema import Instant, metadata

signal_events = Table(
    "signal_events",
    metadata,
    Column("id", Text, primary_key=True),
    Column("event", Text, nullable=False),
    Column("muted", Boolean, nullable=False),
    Column("digested", Integer, nullable=False),  # The revision that a digest's run last took up.
)

signal_sources = Table(
    "signal_sources",
    metadata,
    Column("name", Text, primary_key=True),
    Column("tried_at", Instant, nullable=False),
    Column("first_read_at", Instant),
    Column("failing_since", Instant),
    Column("failure", Text),
    Column("size", Integer),  # Of a sanctions list, when it was last read.
)
