"""An official signal as an item of the digest."""

from collections import defaultdict
from datetime import datetime
from functools import partial

from bot.app.settings import Settings
from bot.features.risk.signals.phrasing import SignalPhrasing
from bot.features.risk.signals.sources import exposure_of, signal_sources
from graphs.risk.digest import Impact, Item, Link, Official, Verdict
from graphs.risk.lenses import Lens
from graphs.risk.official import OfficialSignals
from graphs.signals.event import Hit, SignalEvent, Strength
from graphs.signals.watch import Ledger
from knowledge.signals.signal import Signal
from knowledge.store.database import Database
from knowledge.watchlist.file import WatchList

_ONCE_OVER = 0.15
_BY_CRITICALITY = {"high": 1, None: 0.8, "middle": 0.8, "low": 0.6}


def official_signals(settings: Settings, database: Database, watched: WatchList) -> OfficialSignals | None:
    if not (sources := signal_sources(settings, database)):
        return None
    words = SignalPhrasing(settings.language, settings.timezone)
    return OfficialSignals(database, sources, exposure_of(settings, watched), partial(item_of, words=words), words.feed)


def since_the_last_digest(database: Database, vendor: str, words: SignalPhrasing) -> list[Item]:
    """What the feeds have shown of this vendor that no digest holds yet."""
    ledger = Ledger(database)
    digested = ledger.digested()
    fresh = (one for one in ledger.events() if one.revision > digested.get(one.id, 0) and vendor in one.companies)
    items = (item_of(event, event.changed, words) for event in sorted(fresh, key=lambda one: one.changed, reverse=True))
    return [
        item.model_copy(update={"impacts": tuple(one for one in item.impacts if one.company == vendor)})
        for item in items
    ]


def item_of(event: SignalEvent, at: datetime, words: SignalPhrasing) -> Item:
    title = words.title(event) if event.state == "current" else f"✅ {words.title(event)}"
    by_company: defaultdict[str, list[tuple[Signal, Hit]]] = defaultdict(list)
    for signal, hit in event.hits or [(one.signal, hit) for one in event.findings for hit in one.hits]:
        by_company[hit.company].append((signal, hit))
    impacts = (_impact(event, hits, title, words) for hits in by_company.values())
    small_print = " · ".join(filter(None, (words.when(event), words.caveat(event))))
    lens: Lens = "RegulatoryChange" if event.kind == "sanction" else "Operational"
    return Item(
        event=event.id,
        at=at,
        title=title,
        summary=title,
        official="\n".join(filter(None, [*words.details(event), small_print])),
        lenses=(lens,),
        links=tuple(Link(outlet=name, url=url) for name, url in words.links(event).items()),
        impacts=tuple(sorted(impacts, key=lambda impact: impact.rank)),
    )


def _impact(event: SignalEvent, hits: list[tuple[Signal, Hit]], title: str, words: SignalPhrasing) -> Impact:
    worst, stands = hits[0][1], event.state != "withdrawn"
    return Impact(
        company=worst.company,
        is_own=worst.is_own,
        tie="site" if worst.site else "name",
        through=worst.site,
        spend=worst.spend,
        verdict=Verdict(quote=title),
        weight=worst.strength
        / Strength.SEVERE
        * _BY_CRITICALITY[worst.criticality]
        * (1 if event.state == "current" else _ONCE_OVER),
        official=Official(
            effect="; ".join(words.effect(signal, hit) for signal, hit in hits[:5]) if stands else "",
            is_urgent=worst.company in event.urgent_for,
            is_minor=not stands or (worst.strength == Strength.NOTABLE and event.kind != "sanction"),
        ),
    )
