"""Runs the risk graph, and makes each reader's digest from what the runs found."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from graphs.llm.gateway import Gateway
from graphs.risk.analyst import Analyst, LocalAnalyst
from graphs.risk.chat import ChatAnalyst
from graphs.risk.digest import Digest, Label
from graphs.risk.event import Memory
from graphs.risk.history import History
from graphs.risk.matching import Matcher
from graphs.risk.official import Joined, OfficialSignals
from graphs.risk.profile import NOBODY
from graphs.risk.ranking import Stakes
from graphs.risk.state import RiskInput, RiskState, Services
from knowledge.language.text import Language
from knowledge.memory import clear_working_caches
from knowledge.models.encoders import Embedder
from knowledge.news.article import Article
from knowledge.news.collect import NewsSource
from knowledge.store.database import Database
from knowledge.watchlist.vendor import Vendor

_FRESH = timedelta(days=3)
_LONGEST_CATCH_UP = timedelta(days=14)
_FIRST_DIGEST = timedelta(days=1)
_RECENT_RUN = timedelta(minutes=10)
_MOST_EXAMPLES = 20


@dataclass(frozen=True)
class Preview:
    digest: Digest
    labels: dict[str, Label]
    """By article id."""
    articles: Sequence[Article]
    model_calls: int


@dataclass(frozen=True)
class RiskDesk:
    database: Database
    gateway: Gateway
    embedder: Embedder
    vendors: Sequence[Vendor]
    profile: str
    sources: Sequence[NewsSource]
    language: Language
    timezone: ZoneInfo
    own: Vendor = NOBODY
    """Our own company, which is watched like a vendor."""
    signals: OfficialSignals | None = None

    @property
    def history(self) -> History:
        return History(self.database)

    def preview(self, moment: datetime, given: Sequence[Article] | None = None) -> Preview:
        """What the next post would hold, or what these articles would add to it. Marks nothing as seen or reported."""
        before = self.gateway.usage(self._run_id(moment)).calls
        state = self._run(moment, given=given)
        assert state.digest
        untold = [] if given is not None else self._runs_since(self.history.told_until(), moment)
        found = self.signals.join(state.digest, keeps=False).digest if self.signals and given is None else state.digest
        digest = self.history.digest_of([*untold, found]).model_copy(update={"coverage": found.coverage})
        calls = self.gateway.usage(self._run_id(moment)).calls - before
        return Preview(digest, self._labels(state), [story.article for story in state.stories], calls)

    def digest_for(self, channel: str, key: str, moment: datetime) -> Digest:
        """A digest of all that the channel has not been told. The same key gives the same digest again.

        Call `history.mark_delivered(key)` once it is posted; until then, its events wait for the next post.
        """
        with self.database.lock("risk"):
            if digest := self.history.prepared(key):
                return digest
            self._refresh(moment)
            digest = self.history.digest_of(self._runs_since(self.history.told_until(channel), moment))
            self.history.prepare(key, channel, digest)
            return digest

    def today(self, moment: datetime, before_reading: Callable[[], None] = lambda: None) -> Digest:
        """What was posted today; or, until then, what would be."""
        midnight = moment.astimezone(self.timezone).replace(hour=0, minute=0, second=0, microsecond=0)
        with self.database.lock("risk"):
            found = self._runs_since(self.history.told_until(before=midnight), moment)
            is_posted = (self.history.told_until() or midnight) > midnight
            if not found or not (is_posted or moment - found[-1].at < _RECENT_RUN):
                before_reading()
                found.append(self._refresh(moment))
        return self.history.digest_of(found)

    def _runs_since(self, told: datetime | None, moment: datetime) -> list[Digest]:
        return self.history.runs_after(told or moment - _FIRST_DIGEST)

    def _refresh(self, moment: datetime) -> Digest:
        # Runs must keep their order, though one waited for the lock or a replica's clock is behind.
        moment = max(moment, (self.history.last_run() or moment) + timedelta(microseconds=1))
        state = self._run(moment, keeps_articles=True)
        assert state.digest
        joined = self.signals.join(state.digest, keeps=True) if self.signals else Joined(state.digest)
        failed = [found.event for found in state.findings if found.trouble]
        self.history.record(state.digest, state.events, failed, joined)
        return joined.digest

    def _run(self, moment: datetime, given: Sequence[Article] | None = None, keeps_articles: bool = False) -> RiskState:
        since = max(min(moment - _FRESH, self.history.last_run() or moment), moment - _LONGEST_CATCH_UP)
        memories = self.history.memories(moment)
        services = Services(
            database=self.database,
            embedder=self.embedder,
            analyst=self._analyst(moment, memories),
            sources=self.sources,
            vendors=self.vendors,
            profile=self.profile,
            own=self.own,
            stakes=Stakes(self.vendors),
            matcher=Matcher([*self.vendors, self.own]),
        )
        from graphs.risk.graph import risk_graph  # LangGraph is slow to import.

        try:
            return RiskState(
                **risk_graph.invoke(RiskInput(moment, since, memories, keeps_articles, given), context=services)
            )
        finally:
            clear_working_caches()

    def _analyst(self, moment: datetime, memories: Sequence[Memory]) -> Analyst:
        if not self.gateway.has_model:
            return LocalAnalyst()
        muted = [memory.articles[0].headline for memory in memories if memory.muted][:_MOST_EXAMPLES]
        today = moment.astimezone(self.timezone).date().isoformat()
        return ChatAnalyst(self.gateway, self._run_id(moment), self.language, today, self.profile, self.own, muted)

    def _run_id(self, moment: datetime) -> str:
        """One id for the whole day, so that a repeated, resumed or previewed run pays for no prompt twice."""
        return f"risk:{moment.astimezone(self.timezone).date()}"

    def _labels(self, state: RiskState) -> dict[str, Label]:
        read = {
            story: found.reading.lenses
            for found in state.findings
            if found.reading.facts
            for story in found.event.relevant
        }
        return {
            story.article.id: Label(
                event=event.id,
                lenses=read.get(story, story.lenses),
                companies=tuple(m.company.name for m in story.matches if m.is_sure and m.company is not self.own),
            )
            for event in state.events
            for story in event.stories
        }
