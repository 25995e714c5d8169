"""How an article touches a watched company."""

from collections.abc import Iterable
from dataclasses import dataclass

from graphs.risk.digest import Tie
from graphs.risk.harm import Passage
from knowledge.watchlist.vendor import Vendor

SURE = 0.5
_REPORTED = 0.2
_WORTH_A_MODELS_TIME = 0.03


@dataclass(frozen=True, slots=True)
class Match:
    company: Vendor
    tie: Tie
    through: str
    """The site or the goods, as the watch list has them."""
    sentence: str
    certainty: float = 1
    """That the article is about this company, site or goods at all."""
    written: str = ""
    """The article's own words for it."""
    km: int | None = None
    """From the site, if the article names a place near it."""
    passage: Passage | None = None
    harm: float = 1
    gravity: float = 0.5

    @property
    def chance(self) -> float:
        """That this is a risk to the company."""
        return self.certainty * self.harm

    @property
    def is_sure(self) -> bool:
        """The article is about the company, or about trouble that reaches it."""
        return self.certainty >= SURE and (self.tie == "name" or self.is_a_risk)

    @property
    def is_a_risk(self) -> bool:
        """Any other match is reported only when a chat model confirms it."""
        return self.certainty >= SURE and self.chance >= _REPORTED

    @property
    def is_worth_reading(self) -> bool:
        return self.chance >= _WORTH_A_MODELS_TIME * (1 if self.tie == "name" else 4)


def strongest(matches: Iterable[Match]) -> list[Match]:
    """One match for each company, the likeliest risks first. One by name is preferred."""

    def doubt(match: Match) -> tuple[bool, bool, bool, float, int]:
        return not match.is_a_risk, not match.is_sure, match.tie != "name", -match.chance, match.company.rank

    best: dict[str, Match] = {}
    for match in sorted(matches, key=doubt):
        best.setdefault(match.company.name, match)
    return list(best.values())
