"""Reports how Jibiki was used in a month, and how well it did."""

from bot.app.features import Feature

FEATURE = Feature(needs=("documents", "answers", "handovers", "gaps"), position=95)
