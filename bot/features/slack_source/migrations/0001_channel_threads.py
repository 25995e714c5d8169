import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "channel_threads",
        sa.Column("source", sa.Text, primary_key=True),
        sa.Column("ts", sa.Text, primary_key=True),
        sa.Column("channel", sa.Text, nullable=False),
        sa.Column("last_ts", sa.Text, nullable=False),
        sa.Column("mark", sa.Text, nullable=False),
        sa.Column("version", sa.Text, nullable=False),
        sa.Column("has_replies", sa.Boolean, nullable=False),
        sa.Column("holds", sa.Text, nullable=False),
        sa.Column("files", sa.Text),
        sa.Column("read_at", sa.DateTime),
        sa.Column("changes", sa.Integer, nullable=False),
        sa.Column("changes_read", sa.Integer, nullable=False),
    )
