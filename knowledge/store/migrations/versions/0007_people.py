"""Questions asked in Slack, feedback, handovers and learned answers."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "questions",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("channel", sa.Text, nullable=False),
        sa.Column("ts", sa.Text, nullable=False),
        sa.Column("thread", sa.Text, nullable=False, index=True),
        sa.Column("asker", sa.Text, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("at", sa.DateTime, nullable=False),
        sa.Column("is_private", sa.Boolean, nullable=False),
        sa.Column("is_shared", sa.Boolean, nullable=False),
        sa.Column("is_deleted", sa.Boolean, nullable=False),
        sa.Column("others_joined", sa.Boolean, nullable=False),
        sa.Column("moved_from", sa.Text),
        sa.Index("ix_questions_asker_at", "asker", "at"),
    )
    op.create_table(
        "feedback",
        sa.Column("question_id", sa.Text, sa.ForeignKey("questions.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("person", sa.Text, primary_key=True),
        sa.Column("helpful", sa.Boolean, nullable=False),
    )
    op.create_table(
        "handovers",
        sa.Column("id", sa.Text, sa.ForeignKey("questions.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("question", sa.Text, nullable=False),
        sa.Column("channel", sa.Text, nullable=False),
        sa.Column("topic", sa.Text),
        sa.Column("card", sa.Text, index=True),
        sa.Column("passes", sa.Integer, nullable=False),
        sa.Column("opened_at", sa.DateTime, nullable=False),
        sa.Column("state", sa.Text, nullable=False, index=True),
        sa.Column("expert", sa.Text),
        sa.Column("answer", sa.Text),
        sa.Column("from_draft", sa.Boolean, nullable=False),
        sa.Column("last_change", sa.Text),
    )
    op.create_table(
        "handover_replies",
        sa.Column("handover_id", sa.Text, sa.ForeignKey("handovers.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("ts", sa.Text, primary_key=True),
        sa.Column("author", sa.Text, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
    )
    op.create_table(
        "learned_answers",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("question", sa.Text, nullable=False),
        sa.Column("answer", sa.Text, nullable=False),
        sa.Column("label", sa.Text, nullable=False),
        sa.Column("owner", sa.Text),
        sa.Column("owner_name", sa.Text),
        sa.Column("confirmed_on", sa.Date, nullable=False),
        sa.Column("review_on", sa.Date, nullable=False),
        sa.Column("url", sa.Text),
        sa.Column("embedder", sa.Text),
        sa.Column("vector", sa.LargeBinary),
    )
