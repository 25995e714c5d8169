from sqlalchemy import Column, Date, LargeBinary, Table, Text

from knowledge.corrected import CorrectedPage
from knowledge.store.schema import AsJson, metadata

learned_answers = Table(
    "learned_answers",
    metadata,
    Column("id", Text, primary_key=True),
    Column("question", Text, nullable=False),
    Column("answer", Text, nullable=False),
    Column("label", Text, nullable=False),
    Column("owner", Text),
    Column("owner_name", Text),
    Column("confirmed_on", Date, nullable=False),
    Column("review_on", Date, nullable=False),
    Column("url", Text),
    Column("corrects", AsJson(CorrectedPage | None, None)),
    Column("embedder", Text),
    Column("vector", LargeBinary),
)
