from sqlalchemy import Column, Table, Text

from knowledge.store.schema import Instant, metadata

articles = Table(
    "news_articles",
    metadata,
    Column("id", Text, primary_key=True),
    Column("at", Instant, nullable=False, index=True),  # When a source last offered it.
    Column("article", Text, nullable=False),
    Column("event", Text),  # Null until a run has dealt with it.
)
