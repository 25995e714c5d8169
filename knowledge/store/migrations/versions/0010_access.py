"""What keeps restricted text with its audience, and questions that are finished later."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.create_table(
        "fingerprints",
        sa.Column("source", sa.Text, primary_key=True),
        sa.Column("content", sa.Text, primary_key=True),
        sa.Column("label", sa.Text, nullable=False),
        sa.Column("marks", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "released_files",
        sa.Column("label", sa.Text, primary_key=True),
        sa.Column("content", sa.Text, primary_key=True),
    )
    op.create_table(
        "channel_bindings",
        sa.Column("label", sa.Text, primary_key=True),
        sa.Column("channel", sa.Text, nullable=False),
        sa.Column("is_private", sa.Boolean, nullable=False),
        sa.Column("found_channel", sa.Text),
        sa.Column("found_private", sa.Boolean),
        sa.Column("changed_at", sa.DateTime),
    )
    op.create_table(
        "waiting_questions",
        sa.Column("id", sa.Text, sa.ForeignKey("questions.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("cause", sa.Text, nullable=False),
        sa.Column("was_called", sa.Boolean, nullable=False),
        sa.Column("not_before", sa.DateTime, nullable=False),
    )
    _note_what_the_release_knew(op.get_bind())


def _note_what_the_release_knew(sql: sa.Connection) -> None:
    """It kept the id behind each #name, and with each question whether its channel was private."""
    names = sql.execute(sa.text("SELECT name, value FROM notes WHERE name LIKE 'channel #%'")).all()
    first_questions = sa.text(
        """SELECT channel FROM questions JOIN (SELECT channel, min(ts) AS ts FROM questions GROUP BY channel) AS first
        USING (channel, ts) WHERE NOT is_private"""
    )
    if names or sql.scalar(sa.text("SELECT count(*) FROM questions")):
        known = {
            "ids": {name.removeprefix("channel "): channel for name, channel in names},
            "public": list(sql.scalars(first_questions)),
        }
        sql.execute(sa.text("INSERT INTO notes VALUES ('inherited_channels', :known)"), {"known": json.dumps(known)})
