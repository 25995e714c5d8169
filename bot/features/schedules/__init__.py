"""Posts reports on a schedule. What a report holds is up to the feature that offers it."""

from bot.app.features import Feature

FEATURE = Feature(position=80)
