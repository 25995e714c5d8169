"""News articles, and the risk digest's events, runs and posts."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "news_articles",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("at", sa.DateTime, nullable=False, index=True),
        sa.Column("article", sa.Text, nullable=False),
        sa.Column("event", sa.Text),
    )
    op.create_table(
        "risk_events",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("at", sa.DateTime, nullable=False, index=True),
        sa.Column("memory", sa.Text, nullable=False),
        sa.Column("muted", sa.Boolean, nullable=False),
    )
    op.create_table(
        "risk_runs",
        sa.Column("at", sa.DateTime, primary_key=True),
        sa.Column("digest", sa.Text, nullable=False),
    )
    op.create_table(
        "risk_posts",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("channel", sa.Text, nullable=False),
        sa.Column("at", sa.DateTime, nullable=False, index=True),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("delivered", sa.Boolean, nullable=False),
    )
