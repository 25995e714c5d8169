"""Posts and slots that must happen once."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "deliveries",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("ts", sa.Text),
        sa.Column("at", sa.DateTime, nullable=False, index=True),
    )
    op.create_table(
        "slots",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("at", sa.DateTime, nullable=False, index=True),
    )
