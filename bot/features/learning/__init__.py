"""Experts save answers, and review them when they are due."""

from bot.app.features import Feature

FEATURE = Feature(needs=("documents", "answers", "handovers"), position=40)
