from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from graphs.llm.provider import ModelTrouble
from graphs.risk.analyst import Analyst, Reading
from graphs.risk.digest import Digest, Impact
from graphs.risk.event import Event, Memory, Story
from graphs.risk.matching import Matcher
from graphs.risk.ranking import Stakes
from knowledge.models.encoders import Embedder
from knowledge.news.article import Article
from knowledge.news.collect import NewsSource
from knowledge.store.database import Database
from knowledge.watchlist.vendor import Vendor


@dataclass(frozen=True)
class Services:
    database: Database
    embedder: Embedder
    analyst: Analyst
    sources: Sequence[NewsSource]
    vendors: Sequence[Vendor]
    profile: str
    own: Vendor
    matcher: Matcher
    stakes: Stakes


@dataclass(frozen=True)
class AssessedEvent:
    """An event that touches a watched company, with the analyst's verdicts."""

    event: Event
    reading: Reading
    impacts: list[Impact]
    trouble: ModelTrouble | None


@dataclass
class RiskInput:
    moment: datetime
    since: datetime
    """What was published earlier is stale."""
    memories: Sequence[Memory]
    keeps_articles: bool = False
    given: Sequence[Article] | None = None
    """Articles to read instead of the sources."""


@dataclass
class RiskState(RiskInput):
    articles: list[Article] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    left_out: int = 0
    stories: list[Story] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    findings: list[AssessedEvent] = field(default_factory=list)
    digest: Digest | None = None
