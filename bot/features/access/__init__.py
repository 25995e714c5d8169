"""Tells the admins what is withheld because its audience is in doubt, and lets them confirm it."""

from bot.app.features import Feature

FEATURE = Feature(needs=("documents",), position=15)
