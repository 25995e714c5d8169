"""Scores Jibiki on a company's own questions."""

from bot.app.features import Feature

FEATURE = Feature(needs=("answers", "documents", "handovers"))
