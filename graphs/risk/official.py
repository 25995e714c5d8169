"""Joins official signals to a digest. A signal and the news of it are one item."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from graphs.risk.digest import Digest, Headline, Impact, Item, in_order
from graphs.signals.event import SignalEvent
from graphs.signals.exposure import Exposure
from graphs.signals.watch import Ledger, look
from knowledge.language.text import fold
from knowledge.signals.signal import Kind, Source
from knowledge.store.database import Database

_IN_THE_NEWS = timedelta(days=7)
_WORDS: dict[Kind, str] = {
    "quake": r"quake|tremor|aftershock|tsunami|地震|震度|余震|震災|津波",
    "tsunami": r"quake|tsunami|地震|津波",
    "weather": r"typhoon|\brain|flood|landslide|storm|snow|台風|[大豪]雨|洪水|浸水|氾濫|土砂|暴風|高潮|大雪|警報",
    "outage": r"outage|downtime|offline|\b(?:goes|went|is|was|are|were) down|service disruption"
    r"|障害|ダウン|(?:接続|利用)でき",
    "sanction": r"sanction|entity list|blacklist|export[- ]control|ofac|制裁|エンティティ|禁輸|輸出規制",
}


@dataclass(frozen=True)
class Joined:
    digest: Digest
    taken_up: Sequence[SignalEvent] = ()


@dataclass(frozen=True)
class OfficialSignals:
    database: Database
    sources: Sequence[Source]
    exposure: Exposure
    describe: Callable[[SignalEvent, datetime], Item]
    name_of_feed: Callable[[str], str]

    def join(self, digest: Digest, *, keeps: bool) -> Joined:
        """Adds the events that have changed since a run last took them up."""
        seen = look(self.database, self.sources, self.exposure, digest.at, keeps=keeps)
        digested = Ledger(self.database).digested()
        changed = [event for event in seen.events if event.revision > digested.get(event.id, 0)]
        items = {
            event.id: self.describe(event, digest.at).model_copy(update={"is_update": bool(digested.get(event.id))})
            for event in changed
            if event.state != "withdrawn" or digested.get(event.id)
        }
        new = len(items)
        recent = [event for event in seen.events if digest.at - event.changed < _IN_THE_NEWS]
        recent.sort(key=lambda event: (bool(event.urgent_for), event.changed), reverse=True)
        for news in digest.items:
            if not (event := next((one for one in recent if _is_news_of(news, one)), None)):
                items[news.event] = news
            elif event.id in items:
                items[event.id] = _together(items[event.id], news)
                new -= 1
            else:
                items[event.id] = news.model_copy(update={"event": event.id, "is_update": True})
        coverage = digest.coverage
        counts = {
            "events": coverage.events + max(new, 0),
            "unchecked": (*coverage.unchecked, *map(self.name_of_feed, seen.unchecked)),
        }
        changes = {"items": in_order(items.values()), "coverage": coverage.model_copy(update=counts)}
        return Joined(digest.model_copy(update=changes), changed)


def _is_news_of(news: Item, event: SignalEvent) -> bool:
    if event.state == "withdrawn" or not re.search(_WORDS[event.kind], fold(f"{news.title} {news.summary}")):
        return False
    sites = {(hit.company, hit.site) for _, hit in event.hits}
    # A vendor's other site, far away, has had another earthquake.
    return any(
        (impact.company, impact.through) in sites if impact.tie == "site" else impact.company in event.companies
        for impact in news.impacts
        if impact.tie in ("site", "name")
    )


def _together(signal: Item, news: Item) -> Item:
    """The signal's title and readings, with the news's words and verdicts."""
    impacts: dict[str, Impact] = {impact.company: impact for impact in signal.impacts}
    for impact in news.impacts:
        if not (known := impacts.get(impact.company)):
            impacts[impact.company] = impact
        elif impact.verdict.level and not known.verdict.level:
            impacts[impact.company] = impact.model_copy(update={"official": known.official})
        elif impact.harm is not None:
            impacts[impact.company] = known.model_copy(update={"harm": max(impact.harm, known.harm or 0)})
    has_news = signal.summary != signal.title or not signal.official
    headline = Headline(title=news.title, url=next((link.url for link in news.links if link.url), None))
    return signal.model_copy(
        update={
            "summary": signal.summary if has_news else news.summary,
            "also_reported": (*signal.also_reported, *[headline] * has_news, *news.also_reported),
            "lenses": tuple(dict.fromkeys(signal.lenses + news.lenses)),
            "links": tuple(dict.fromkeys(signal.links + news.links)),
            "impacts": tuple(sorted(impacts.values(), key=lambda impact: impact.rank)),
        }
    )
