"""Keeps the index in step with the company's documents."""

from bot.app.features import Feature

FEATURE = Feature(position=10)
