"""Answers mentions, DMs and follow-ups."""

from bot.features.answers import buttons, listening
from bot.runtime.handlers import Feature

FEATURE = Feature(
    on_posted=listening.on_posted,
    on_deleted=listening.on_deleted,
    commands={"/jibiki ask": listening.on_ask_command},
    clicks=buttons.CLICKS,
)
