"""What the risk graph concludes. The terminal, Slack and the benchmarks all render these values."""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal

from graphs.llm.provider import ModelTrouble
from graphs.risk.lenses import Lens
from knowledge.value import Value
from knowledge.watchlist.vendor import Money

Level = Literal["High", "Middle", "Low"]
Tie = Literal["name", "site", "supplies", "profile"]

# What nobody assessed may be anything, so it comes before what is known to be Low.
_ORDER: tuple[Level | None, ...] = ("High", "Middle", None, "Low")


class Verdict(Value):
    level: Level | None = None
    """None if no chat model assessed it."""
    reason: str = ""
    knock_on: str = ""
    mitigation: str = ""
    quote: str
    """A span of an article."""
    uncertain: bool = False


class Official(Value):
    """What an official feed says of a company."""

    effect: str
    is_urgent: bool
    is_minor: bool


class Impact(Value):
    company: str
    """Empty for our own company, if its profile gives no name."""
    is_own: bool = False
    tie: Tie
    through: str = ""
    """The site or the goods that tie the company to the event."""
    spend: tuple[Money, ...] = ()
    """What we spend with it in a year, as the watch list has it."""
    verdict: Verdict
    written: str = ""
    """The article's own words for the company, the place or the goods."""
    km: int | None = None
    """From that place to the site, if they are not the same."""
    harm: float | None = None
    """The chance that it is a risk to the company. None if the harm model did not judge it."""
    is_critical: bool = False
    weight: float = 0.5
    """Orders impacts of one level, by likely harm, criticality and spend."""
    official: Official | None = None

    @property
    def rank(self) -> tuple[int, float]:
        is_urgent = self.official and self.official.is_urgent
        return -1 if is_urgent else _ORDER.index(self.verdict.level), -self.weight


class Link(Value):
    outlet: str
    url: str | None


class Headline(Value):
    title: str
    url: str | None


class Item(Value):
    """One event, as it is reported."""

    event: str
    at: datetime
    title: str
    summary: str
    lenses: tuple[Lens, ...]
    links: tuple[Link, ...]
    impacts: tuple[Impact, ...]
    """The worst first."""
    also_reported: tuple[Headline, ...] = ()
    """News that was merged into it, and that says something else."""
    is_update: bool = False
    headline_only: bool = False
    official: str = ""
    """What an official feed says of it. The last line is small print."""

    @property
    def level(self) -> Level | None:
        return self.impacts[0].verdict.level


class Coverage(Value):
    articles: int = 0
    events: int = 0
    unread: int = 0
    """Articles that the chat model failed on, or that were past the limit for one run."""
    trouble: ModelTrouble | None = None
    unchecked: tuple[str, ...] = ()

    @property
    def is_complete(self) -> bool:
        return not self.unread and not self.unchecked


class Label(Value):
    """What was made of one article, whether or not it is reported."""

    event: str
    lenses: tuple[Lens, ...]
    companies: tuple[str, ...]


class Digest(Value):
    at: datetime
    items: tuple[Item, ...] = ()
    coverage: Coverage = Coverage()


def in_order(items: Iterable[Item]) -> tuple[Item, ...]:
    """By level, and then by weight."""
    return tuple(sorted(items, key=lambda item: (item.impacts[0].rank, item.impacts[0].company.casefold())))


def latest_of(items: Iterable[Item]) -> tuple[Item, ...]:
    """One item for each event, for a reader who has seen none of these. They are given oldest first."""
    events: dict[str, Item] = {}
    for item in items:
        earlier = events.get(item.event, item)
        impacts = {impact.company: impact for impact in earlier.impacts + item.impacts}
        events[item.event] = item.model_copy(
            update={
                "is_update": earlier.is_update,
                "impacts": tuple(sorted(impacts.values(), key=lambda impact: impact.rank)),
            }
        )
    return in_order(events.values())
