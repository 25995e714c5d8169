"""Exchange rates: `/fx`, alerts, and the report that a schedule posts."""

from bot.app.features import Feature

FEATURE = Feature(position=50)
