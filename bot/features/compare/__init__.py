"""Puts one question to several chat models."""

from bot.app.features import Feature

FEATURE = Feature(position=70)
