from sqlalchemy import BigInteger, Column, Table, Text

from knowledge.store.schema import Instant, metadata

notes = Table(
    "notes",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)

counters = Table(
    "counters",
    metadata,
    Column("name", Text, primary_key=True),
    Column("period", Instant, primary_key=True),
    Column("total", BigInteger, nullable=False),
)
