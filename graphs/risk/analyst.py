"""The two decisions that differ between the modes, and how they are made with no chat model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from graphs.risk.digest import Verdict
from graphs.risk.event import Event
from graphs.risk.lenses import Lens
from graphs.risk.match import Match
from graphs.risk.topics import troubles_in
from knowledge.language.text import shorten

LONGEST_QUOTE = 500

_LENSES: dict[str, Lens] = {
    **dict.fromkeys(("accident", "nature", "strong_quake", "stoppage", "outage", "shortage"), "Operational"),
    **dict.fromkeys(("insolvency", "distress", "dearer"), "Financial"),
    **dict.fromkeys(("defect", "misconduct"), "Reputational"),
    "cyber": "CyberThreat",
    "trade": "RegulatoryChange",
}


@dataclass(frozen=True)
class Reading:
    """Made once for an event and shared by its assessments, so that like vendors get like verdicts."""

    summary: str
    lenses: tuple[Lens, ...]
    is_news: bool
    facts: Mapping[str, str] = field(default_factory=dict)


class Analyst(Protocol):
    def read(self, event: Event) -> Reading: ...

    def assess(self, event: Event, reading: Reading, alike: Sequence[Match]) -> Verdict | None:
        """One verdict for companies that the event touches in the same way. None if the event does not touch them."""


class LocalAnalyst:
    """Quotes the news, and gives no risk level."""

    def read(self, event: Event) -> Reading:
        first = event.relevant[0]
        troubles = troubles_in(first.article.headline) or troubles_in(first.article.lead)
        lenses = tuple(dict.fromkeys(_LENSES[one] for one in troubles if one in _LENSES)) or first.lenses
        return Reading(first.article.lead, lenses, is_news=event.has_new_facts or event.has_new_company)

    def assess(self, event: Event, reading: Reading, alike: Sequence[Match]) -> Verdict | None:
        return Verdict(quote=quote_of(alike[0])) if alike[0].is_a_risk else None


def quote_of(match: Match) -> str:
    return shorten(match.sentence, LONGEST_QUOTE).removesuffix("…")
