"""The mirror: what was last read from each service. It is in SQL, so that replicas share it."""

from sqlalchemy import Boolean, Column, Float, Integer, LargeBinary, Table, Text, UniqueConstraint

from knowledge.readers.causes import Cause
from knowledge.store.schema import AsJson, Instant, metadata

remote_sources = Table(
    "remote_sources",
    metadata,
    Column("name", Text, primary_key=True),
    Column("round", Integer, nullable=False),  # Counts its syncs, so that no clock decides what is deleted.
    Column("settings", Text),  # A digest of those that its last sync had.
    Column("is_wanted", Boolean, nullable=False),
    Column("tried_at", Instant),
    Column("seconds_taken", Float),
    Column("read_at", Instant),
    Column("failing_since", Instant),
    Column("causes", AsJson(tuple[Cause, ...], ())),
    Column("not_before", Instant),  # As the service asked.
    Column("trusted_until", Instant),  # The latest of its items'.
)

# A restricted item has nothing but its key, which is a hash of its id.
remote_items = Table(
    "remote_items",
    metadata,
    Column("source", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("round", Integer, nullable=False),  # The last that listed it.
    Column("is_restricted", Boolean, nullable=False),
    Column("withdrawn_in", Integer),  # What that round fetched may be out of date.
    Column("scope", Text),
    Column("trusted_until", Instant),
    Column("path", Text),
    Column("url", Text),
    Column("within", Text),
    Column("naming", Text),
    Column("version", Text),
    Column("text_digest", Text),  # With that of the exclusions that an archive was read with.
    Column("content", Text),  # A hash of its text and naming: the index's name for this edition.
    Column("earlier_content", Text),  # Answers until the index has caught up with an edit.
    Column("changed_at", Float),
    Column("causes", AsJson(tuple[Cause, ...], ())),  # Why it has no text, or only an old one.
    UniqueConstraint("source", "path"),
)

remote_texts = Table(
    "remote_texts",
    metadata,
    Column("source", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("document", LargeBinary, nullable=False),  # JSON, compressed with zlib.
)

remote_notes = Table(
    "remote_notes",
    metadata,
    Column("source", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("round", Integer, nullable=False),
    Column("value", Text, nullable=False),
)
