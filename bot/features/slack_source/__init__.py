"""Reads a Slack channel's threads, files and canvases as a source of documents."""

from bot.app.features import Feature

FEATURE = Feature(needs=("documents",), position=90)
