from sqlalchemy import (
    Boolean,
    Column,
    Date,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    UniqueConstraint,
    text,
)

from knowledge.edition import Edition
from knowledge.links import Link
from knowledge.said import Said
from knowledge.store.schema import AsJson, Instant, metadata

# Written out with no parameter, or the database could not tell that a query matches its index.
SUPERSEDES_ANOTHER = text("""edition LIKE '%"supersedes":["%'""")

documents = Table(
    "documents",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("source", Text, nullable=False),
    Column("path", Text, nullable=False),
    Column("stamp", Text, nullable=False),  # Size and times: while these are unchanged, the file is not opened.
    Column("digest", Text, nullable=False),
    Column("title", Text, nullable=False),
    Column("language", Text, nullable=False, index=True),
    Column("dated", Date),
    Column("edition", AsJson(Edition, Edition())),
    UniqueConstraint("source", "path"),
    Index("ix_documents_successors", "source", sqlite_where=SUPERSEDES_ANOTHER, postgresql_where=SUPERSEDES_ANOTHER),
)

# Files that could not be read, or only in part. An empty path stands for the folder itself.
skipped_files = Table(
    "skipped_files",
    metadata,
    Column("source", Text, primary_key=True),
    Column("path", Text, primary_key=True),
    Column("stamp", Text, nullable=False),
    Column("digest", Text, nullable=False),
    Column("cause", Text, nullable=False),
    Column("since", Instant, nullable=False),
    Column("told", Boolean, nullable=False),
)

# Every version of a file that a restricted source has held. It outlives the file, so that a moved one is recognised.
fingerprints = Table(
    "fingerprints",
    metadata,
    Column("source", Text, primary_key=True),
    Column("content", Text, primary_key=True),
    Column("label", Text, nullable=False),
    Column("marks", LargeBinary, nullable=False),  # Hashes of its file name, its title and each sentence.
)

# Withheld files that an admin has let this label's readers see.
released_files = Table(
    "released_files",
    metadata,
    Column("label", Text, primary_key=True),
    Column("content", Text, primary_key=True),
)

# A chunk never changes and its id is never reused, so a stale vector can only point at nothing.
chunks = Table(
    "chunks",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("document_id", Integer, ForeignKey("documents.id"), nullable=False, index=True),
    Column("section", Text, nullable=False),
    Column("anchor", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("links", AsJson(tuple[Link, ...], ())),
    Column("said", AsJson(Said, None)),
    Column("vector", LargeBinary, nullable=False),
    sqlite_autoincrement=True,
)

# Chunks added or removed in SQL that Chroma has not heard of yet.
vector_changes = Table("vector_changes", metadata, Column("id", Integer, primary_key=True), Column("chunk_id", Integer))

# Filled in behind the chunks. A row outlives its chunk until the next fill, so an edit embeds only what it changed.
english_vectors = Table(
    "english_vectors",
    metadata,
    Column("chunk_id", Integer, primary_key=True, autoincrement=False),
    Column("digest", Text, nullable=False, index=True),
    Column("vector", LargeBinary),  # Half precision. None for a chunk in another language.
)
