"""Keeps the index in step with the folders while the bot runs."""

from bot.context import Bot
from bot.features import Feature


def _sync(bot: Bot) -> None:
    bot.core.index.sync()


FEATURE = Feature(repeating=_sync)
