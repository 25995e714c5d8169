"""What comes with a question, handovers that are conversations, and corrections."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    for table, names in {
        "questions": ("author", "source_ts", "extras"),
        "feedback": ("reason",),
        "handovers": ("joined", "ending"),
        "learned_answers": ("corrects",),
    }.items():
        for name in names:
            op.add_column(table, sa.Column(name, sa.Text))
    op.add_column("handovers", sa.Column("answered_at", sa.DateTime))
    op.add_column("handovers", sa.Column("asked_back_at", sa.DateTime))
    op.create_index("ix_questions_source_ts", "questions", ["source_ts"])
    op.create_table(
        "thread_messages",
        sa.Column("handover_id", sa.Text, sa.ForeignKey("handovers.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("ts", sa.Text, primary_key=True),
        sa.Column("author", sa.Text, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("shown_in", sa.Text),
        sa.Column("shown_at", sa.Text),
    )
