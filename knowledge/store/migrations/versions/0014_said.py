"""Who said a chunk of a Slack thread, and when."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.add_column("chunks", sa.Column("said", sa.Text))
