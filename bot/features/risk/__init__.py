"""The vendor-risk digest: on a schedule, and on `/risk`."""

from bot.app.features import Feature

FEATURE = Feature(position=60)
