from sqlalchemy import Column, Date, Table, Text

from knowledge.store.schema import Instant, metadata

# One row for every day that was asked about, so that a closed day is not asked about again.
rates = Table(
    "rates",
    metadata,
    # "BOJ/USD" for rates against another currency than the euro.
    Column("provider", Text, primary_key=True),
    Column("currency", Text, primary_key=True),
    Column("day", Date, primary_key=True),
    # Text, because SQLite would turn a decimal into a float. Null when nothing was published.
    Column("per_euro", Text),
    # Set while the day's rate may yet be published.
    Column("ask_again_at", Instant),
)
