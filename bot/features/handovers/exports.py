"""What other features may use."""

from bot.features.handovers.actions import CardClick, runs
from bot.features.handovers.card import cards_of
from bot.features.handovers.case import Case
from bot.features.handovers.experts import Teams, teams_of
from bot.features.handovers.settling import Answer, Refusal, settling_of
from bot.features.handovers.thread_messages import load_message

__all__ = [
    "Answer",
    "CardClick",
    "Case",
    "Refusal",
    "Teams",
    "cards_of",
    "load_message",
    "runs",
    "settling_of",
    "teams_of",
]
