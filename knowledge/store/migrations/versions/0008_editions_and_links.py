"""What a document says of itself, and the links in each chunk."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("documents", sa.Column("edition", sa.Text))
    op.add_column("chunks", sa.Column("links", sa.Text))
    # Many of these were a file's time on disk. Each file is about to be read again.
    op.execute("UPDATE documents SET dated = NULL")
