from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from graphs.llm.provider import ModelTrouble
from graphs.risk.analyst import Analyst, Reading
from graphs.risk.digest import Digest, Impact
from graphs.risk.event import Event, Memory, Story
from graphs.risk.matching import Matcher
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


@dataclass(frozen=True)
class Finding:
    """What was made of one event that touches a watched company."""

    event: Event
    reading: Reading
    impacts: list[Impact]
    trouble: ModelTrouble | None


@dataclass
class Request:
    moment: datetime
    since: datetime
    """What was published earlier is stale."""
    memories: Sequence[Memory]
    keeps_articles: bool = False
    given: Sequence[Article] | None = None
    """Read instead of the sources."""


@dataclass
class RiskState(Request):
    articles: list[Article] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    left_out: int = 0
    stories: list[Story] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    digest: Digest | None = None
