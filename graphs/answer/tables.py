from sqlalchemy import Column, Table, Text

from knowledge.store.schema import Instant, metadata

runs = Table(
    "runs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("at", Instant, nullable=False, index=True),
    Column("outcome", Text, nullable=False),
    Column("run", Text, nullable=False),
)
