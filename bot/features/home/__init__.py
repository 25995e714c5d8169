"""Help, status and the App Home."""

from bot.app.features import Feature

FEATURE = Feature(position=200)
