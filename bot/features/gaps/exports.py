"""What other features may use."""

from bot.features.gaps.missed import missed_questions

__all__ = ["missed_questions"]
