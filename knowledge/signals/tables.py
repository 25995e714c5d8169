from sqlalchemy import Column, Table, Text

from knowledge.store.schema import Instant, metadata

# JMA blocks an address that downloads too much, so each report is fetched once.
reports = Table(
    "jma_reports",
    metadata,
    Column("path", Text, primary_key=True),
    Column("feed", Text, nullable=False),
    Column("at", Instant, nullable=False, index=True),
    Column("report", Text),  # None for a drill or a test.
)
