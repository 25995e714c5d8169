from sqlalchemy import Boolean, Column, Table, Text, Time

from knowledge.store.schema import Instant, metadata

subscriptions = Table(
    "subscriptions",
    metadata,
    Column("id", Text, primary_key=True),
    Column("report", Text, nullable=False),
    Column("channel", Text, nullable=False),
    Column("at", Time, nullable=False),
    # Digits, with 0 for Monday and 7 for the first working day of the month.
    Column("days", Text, nullable=False),
    Column("currencies", Text, nullable=False),
    Column("since", Instant, nullable=False),
    Column("paused", Boolean, nullable=False),
)
