"""Brings an unanswered question to the experts, and their answer back."""

from bot.app.features import Feature

FEATURE = Feature(needs=("answers",), position=30)
