"""The watch list and the stored risk history, as evidence. Nothing is fetched."""

import re
from datetime import timedelta

from bot.app.settings import Settings
from bot.features.risk.incidents.messages import in_plain_words
from bot.features.risk.incidents.store import Incidents
from bot.features.risk.phrasing import Phrasing
from bot.features.risk.signals.items import since_the_last_digest
from bot.features.risk.signals.phrasing import SignalPhrasing
from bot.features.risk.watch_list import watch_list
from bot.wording import day, say
from graphs.risk.digest import Item, latest_of
from graphs.risk.history import DAYS_REMEMBERED, History
from knowledge.evidence import Evidence, Query
from knowledge.language.text import Language, fold
from knowledge.store.database import Database
from knowledge.store.schema import now
from knowledge.watchlist.names import Names
from knowledge.watchlist.vendor import Vendor, total_of

_MOST_VENDORS = 3
_MOST_EVENTS = 3


def of_vendors(
    settings: Settings, database: Database, query: Query, *, wants_news: bool, wants_facts: bool
) -> list[Evidence]:
    history, text = History(database), fold(query.text)
    names = Names(watch_list(settings).vendors)
    vendors = names.named_in(query.text)
    if not vendors and query.earlier and re.search(r"\b(?:them|they|their)\b|同社|そこ", text):
        vendors = names.named_in(query.earlier[-1])
    found = []
    for vendor in vendors[:_MOST_VENDORS]:
        words = Phrasing(query.language, settings.timezone)
        found += [*_incidents(history, vendor, words), *_news(history, vendor, words)] if wants_news else []
        found += [_facts(vendor, query.language)] if wants_facts else []
    return found


def _facts(vendor: Vendor, language: Language) -> Evidence:
    facts = {
        "supplies": ", ".join(vendor.supplies),
        "sites": ", ".join(vendor.sites),
        "criticality": vendor.criticality and say(language, f"risk.{vendor.criticality.title()}"),
        "currency": vendor.currency,
        "spend": total_of(vendor.spend),
    }
    cells = [f"{say(language, f'vendors.{name}')}: {value}" for name, value in facts.items() if value]
    return Evidence(title=say(language, "vendors.watch_list"), text=" | ".join([vendor.name, *cells]))


def _incidents(history: History, vendor: Vendor, words: Phrasing) -> list[Evidence]:
    title = say(words.language, "incidents.of_vendor", vendor=vendor.name)
    return [
        Evidence(title=title, text=in_plain_words(incident, words.language, words.timezone), url=incident.subject.url)
        for incident in Incidents(history.database).of_vendor(vendor.name)[:_MOST_EVENTS]
    ]


def _news(history: History, vendor: Vendor, words: Phrasing) -> list[Evidence]:
    language = words.language
    title = say(language, "vendors.news_title", vendor=vendor.name)
    fresh = since_the_last_digest(history.database, vendor.name, SignalPhrasing(language, words.timezone))
    items = sorted(
        latest_of(reversed([*fresh, *history.of_vendor(vendor.name)])), key=lambda item: item.at, reverse=True
    )
    items.sort(key=lambda item: item.impacts[0].rank)
    texts = [
        "\n".join(
            [_event(item, vendor, words), *(words.say("also_reported", title=one.title) for one in item.also_reported)]
        )
        for item in items[:_MOST_EVENTS]
    ]
    if len(items) > _MOST_EVENTS:
        texts[-1] += "\n" + say(language, "vendors.more_news", vendor=vendor.name, count=len(items))
    if items:
        urls = (next((link.url for link in item.links if link.url), None) for item in items)
        return [Evidence(title=title, text=text, url=url) for text, url in zip(texts, urls, strict=False)]
    if not (runs := history.runs_after(now() - timedelta(days=DAYS_REMEMBERED))):
        return [Evidence(title=title, text=say(language, "vendors.never_checked", vendor=vendor.name))]
    checked = day(language, runs[-1].at.astimezone(words.timezone).date())
    lines = [say(language, "vendors.no_news", vendor=vendor.name, date=checked)]
    if not runs[-1].coverage.is_complete:
        lines.append(words.coverage(runs[-1].coverage))
    return [Evidence(title=title, text="\n".join(lines))]


def _event(item: Item, vendor: Vendor, words: Phrasing) -> str:
    verdict = item.impacts[0].verdict
    values = {"date": words.day(item), "vendor": vendor.name, "title": item.title}
    if official := item.impacts[0].official:
        reported = say(words.language, "signals.event", **values)
        return "\n".join(filter(None, (reported, official.effect, item.official)))
    if not verdict.level:
        return "\n".join(dict.fromkeys([say(words.language, "vendors.event_unassessed", **values), verdict.quote]))
    level = words.say("uncertain", level=words.say(verdict.level)) if verdict.uncertain else words.say(verdict.level)
    details = {"reason": verdict.reason, "knock_on": verdict.knock_on, "mitigation": verdict.mitigation}
    lines = [f"{words.say(name)}: {text}" for name, text in details.items() if text]
    return "\n".join([say(words.language, "vendors.event", level=level, **values), *lines])
