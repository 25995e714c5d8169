from sqlalchemy import Column, Date, Table, Text

from knowledge.store.schema import metadata

rate_alerts = Table(
    "rate_alerts",
    metadata,
    Column("id", Text, primary_key=True),
    Column("owner", Text, nullable=False),
    Column("channel", Text, nullable=False),
    Column("language", Text, nullable=False),
    Column("rule", Text, nullable=False),
    # The last day whose rate has been looked at.
    Column("seen", Date, nullable=False),
)
