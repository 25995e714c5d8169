"""The mirror of websites, repositories and services."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.create_table(
        "remote_sources",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("round", sa.Integer, nullable=False),
        sa.Column("settings", sa.Text),
        sa.Column("is_wanted", sa.Boolean, nullable=False),
        sa.Column("tried_at", sa.DateTime),
        sa.Column("seconds_taken", sa.Float),
        sa.Column("read_at", sa.DateTime),
        sa.Column("failing_since", sa.DateTime),
        sa.Column("causes", sa.Text),
        sa.Column("not_before", sa.DateTime),
        sa.Column("trusted_until", sa.DateTime),
    )
    op.create_table(
        "remote_items",
        sa.Column("source", sa.Text, primary_key=True),
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("round", sa.Integer, nullable=False),
        sa.Column("is_restricted", sa.Boolean, nullable=False),
        sa.Column("withdrawn_in", sa.Integer),
        sa.Column("scope", sa.Text),
        sa.Column("trusted_until", sa.DateTime),
        sa.Column("path", sa.Text),
        sa.Column("url", sa.Text),
        sa.Column("within", sa.Text),
        sa.Column("naming", sa.Text),
        sa.Column("version", sa.Text),
        sa.Column("text_digest", sa.Text),
        sa.Column("content", sa.Text),
        sa.Column("earlier_content", sa.Text),
        sa.Column("changed_at", sa.Float),
        sa.Column("causes", sa.Text),
        sa.UniqueConstraint("source", "path"),
    )
    op.create_table(
        "remote_texts",
        sa.Column("source", sa.Text, primary_key=True),
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("document", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "remote_notes",
        sa.Column("source", sa.Text, primary_key=True),
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("round", sa.Integer, nullable=False),
        sa.Column("value", sa.Text, nullable=False),
    )
