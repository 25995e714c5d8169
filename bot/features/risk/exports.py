"""What other features may use."""

from bot.features.risk.watch_list import watch_list

__all__ = ["watch_list"]
