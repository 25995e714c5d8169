"""Lists what people asked that the documents did not answer."""

from bot.app.features import Feature

FEATURE = Feature(needs=("answers",), position=90)
