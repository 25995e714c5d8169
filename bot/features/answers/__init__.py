"""Answers mentions, DMs and follow-ups, and questions in the terminal."""

from bot.app.features import Feature

FEATURE = Feature(needs=("documents",), position=20)
