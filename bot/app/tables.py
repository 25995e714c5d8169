from sqlalchemy import Boolean, Column, Table, Text

from knowledge.store.schema import Instant, metadata

# The channel behind each channel label, as last confirmed. While Slack says otherwise, the last three are set.
channel_bindings = Table(
    "channel_bindings",
    metadata,
    Column("label", Text, primary_key=True),
    Column("channel", Text, nullable=False),
    Column("is_private", Boolean, nullable=False),
    Column("found_channel", Text),
    Column("found_private", Boolean),
    Column("changed_at", Instant),
)
