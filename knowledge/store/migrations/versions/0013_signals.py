"""Official signals, alerts and incidents."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.create_table(
        "jma_reports",
        sa.Column("path", sa.Text, primary_key=True),
        sa.Column("feed", sa.Text, nullable=False),
        sa.Column("at", sa.DateTime, nullable=False, index=True),
        sa.Column("report", sa.Text),
    )
    op.create_table(
        "signal_events",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("event", sa.Text, nullable=False),
        sa.Column("muted", sa.Boolean, nullable=False),
        sa.Column("digested", sa.Integer, nullable=False),
    )
    op.create_table(
        "signal_sources",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("tried_at", sa.DateTime, nullable=False),
        sa.Column("first_read_at", sa.DateTime),
        sa.Column("failing_since", sa.DateTime),
        sa.Column("failure", sa.Text),
        sa.Column("size", sa.Integer),
    )
    op.create_table(
        "risk_alerts",
        sa.Column("event", sa.Text, primary_key=True),
        sa.Column("revision", sa.Integer, primary_key=True),
        sa.Column("at", sa.DateTime, nullable=False),
        sa.Column("channel", sa.Text, nullable=False),
        sa.Column("place", sa.Text, nullable=False),
        sa.Column("ts", sa.Text),
        sa.Column("thread", sa.Text),
    )
    op.create_table(
        "incidents",
        sa.Column("event", sa.Text, primary_key=True),
        sa.Column("at", sa.DateTime, nullable=False),
        sa.Column("subject", sa.Text, nullable=False),
        sa.Column("channel", sa.Text),
        sa.Column("thread", sa.Text),
    )
    op.create_table(
        "incident_steps",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("event", sa.Text, sa.ForeignKey("incidents.event", ondelete="CASCADE"), nullable=False),
        sa.Column("at", sa.DateTime, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("author", sa.Text),
        sa.Column("name", sa.Text),
        sa.Column("text", sa.Text, nullable=False),
    )
