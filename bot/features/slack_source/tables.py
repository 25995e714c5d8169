from sqlalchemy import Boolean, Column, Integer, Table, Text

from bot.features.slack_source.files import SharedFile
from knowledge.store.schema import AsJson, Instant, metadata

# What is known of each thread, without its words, so that an event costs one call and not the whole history.
channel_threads = Table(
    "channel_threads",
    metadata,
    Column("source", Text, primary_key=True),
    Column("ts", Text, primary_key=True),
    Column("channel", Text, nullable=False),
    Column("last_ts", Text, nullable=False),
    Column("mark", Text, nullable=False),
    Column("version", Text, nullable=False),
    Column("has_replies", Boolean, nullable=False),
    Column("holds", Text, nullable=False),
    Column("files", AsJson(tuple[SharedFile, ...], ())),
    Column("read_at", Instant),
    Column("changes", Integer, nullable=False),
    Column("changes_read", Integer, nullable=False),
)
