from sqlalchemy import Column, Table, Text

from knowledge.store.schema import Instant, metadata

# The names of the runtime's notes.
HAS_RUN = "jobs_have_run"
LISTENED_UNTIL = "listened_until"

# The slots that the clock has enqueued. DBOS's own history is pruned much sooner.
slots = Table(
    "slots",
    metadata,
    Column("key", Text, primary_key=True),
    Column("at", Instant, nullable=False, index=True),
)
