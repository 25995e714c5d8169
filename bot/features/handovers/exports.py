"""What other features may use."""

from bot.features.handovers.case import Case
from bot.features.handovers.experts import Teams, teams_of
from bot.features.handovers.tables import handovers

__all__ = ["Case", "Teams", "handovers", "teams_of"]
