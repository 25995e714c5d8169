"""Indexes for what every search asks of the documents."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.create_index("ix_documents_language", "documents", ["language"])
    supersedes = sa.text("""edition LIKE '%"supersedes":["%'""")
    op.create_index(
        "ix_documents_successors", "documents", ["source"], sqlite_where=supersedes, postgresql_where=supersedes
    )
