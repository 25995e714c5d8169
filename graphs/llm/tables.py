from sqlalchemy import Column, Integer, Table, Text

from knowledge.store.schema import Instant, metadata

model_calls = Table(
    "model_calls",
    metadata,
    Column("run_id", Text, primary_key=True),
    Column("prompt_digest", Text, primary_key=True),
    Column("model", Text, nullable=False),
    Column("reply", Text),  # Null if the call failed.
    Column("input_tokens", Integer, nullable=False),
    Column("output_tokens", Integer, nullable=False),
    Column("at", Instant, nullable=False, index=True),
)
