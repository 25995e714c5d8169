from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from langgraph.runtime import Runtime

from graphs.llm.provider import ModelTrouble, ModelUnavailable
from graphs.risk.analyst import Analyst, LocalAnalyst
from graphs.risk.cues import looks_back
from graphs.risk.digest import Coverage, Digest, Headline, Impact, Item, Link, Verdict, in_order
from graphs.risk.event import Event, Story
from graphs.risk.harm import embedded
from graphs.risk.match import SURE, Match
from graphs.risk.merging import group
from graphs.risk.screen import Screen, opening
from graphs.risk.state import AssessedEvent, RiskState, Services
from knowledge.models.encoders import Embedder
from knowledge.news import archive
from knowledge.news.article import Article, canonical
from knowledge.news.collect import collect as read_sources
from knowledge.news.pages import with_texts

Update = dict[str, Any]

MOST_ARTICLES = 50_000
MOST_PAGES = 300

_MOST_SCREENED_FOR_NOTHING = 1000
_BEYOND_THE_SCREEN = 0.7
_CALLS_AT_ONCE = 8
_NEAR_OUR_PROFILE = 0.35
_MOST_BY_PROFILE = 10
_LIKE_A_MUTED_EVENT = 0.85


def collect(state: RiskState, runtime: Runtime[Services]) -> Update:
    services = runtime.context
    watched = [*services.vendors, services.own] if services.own.name or services.own.sites else services.vendors
    articles, unchecked = read_sources(services.sources, watched, state.since)
    return {"articles": articles, "unchecked": unchecked}


def drop_seen_and_stale(state: RiskState, runtime: Runtime[Services]) -> Update:
    """Articles that touch a watched company go first, in case there are too many to read."""
    services = runtime.context
    fresh = [article for article in state.articles if (article.published or state.moment) >= state.since]
    if state.keeps_articles:
        fresh = archive.unseen(services.database, fresh, state.moment)
    if len(fresh) > MOST_ARTICLES:
        fresh.sort(key=lambda article: not services.matcher.names_anyone(article))
    return {"articles": fresh[:MOST_ARTICLES], "left_out": len(fresh[MOST_ARTICLES:])}


def fetch_and_store(state: RiskState, runtime: Runtime[Services]) -> Update:
    database = runtime.context.database
    headlines = [article for article in state.articles if article.url and not article.text]
    if len(headlines) > MOST_PAGES:
        headlines.sort(key=lambda article: not runtime.context.matcher.names_anyone(article))
    fetched = {article.id: article for article in with_texts(headlines[:MOST_PAGES])}
    articles = [fetched.get(article.id, article) for article in state.articles]
    if state.keeps_articles:
        archive.store(database, articles, state.moment)
        articles = archive.waiting(database, state.since)
    return {"articles": articles}


def match(state: RiskState, runtime: Runtime[Services]) -> Update:
    given = state.articles if state.given is None else state.given
    # In a fixed order, so that a resumed run writes the same prompts.
    articles = sorted({article.id: article for article in given}.values(), key=lambda article: article.id)
    stories = [
        Story(article, matches=matches, is_current=_is_current(article, state))
        for article, matches in zip(articles, runtime.context.matcher.matches(articles), strict=True)
    ]
    return {"stories": stories}


def screen(state: RiskState, runtime: Runtime[Services]) -> Update:
    """On a busy day, most of the articles that touch nobody get no lens and are not merged."""
    services = runtime.context
    rest = [story for story in state.stories if not story.is_worth_reading]
    stories = [*(story for story in state.stories if story.is_worth_reading), *rest[:_MOST_SCREENED_FOR_NOTHING]]
    _embed(stories, services.embedder)
    first_pass = Screen(services.embedder)
    for story in stories:
        is_harmful = any(
            match.tie == "name" and match.certainty == 1 and match.harm >= _BEYOND_THE_SCREEN for match in story.matches
        )
        story.lenses = first_pass.lenses(story.article, story.vector, keep=is_harmful)
    if services.profile:
        (ours,) = services.embedder.embed([services.profile])
        current = [story for story in state.stories if story.lenses and story.is_current]
        for story in sorted(current, key=lambda story: -(story.vector @ ours))[:_MOST_BY_PROFILE]:
            if story.vector @ ours >= _NEAR_OUR_PROFILE:
                story.matches.append(Match(services.own, "profile", "", story.article.headline, certainty=SURE / 2))
    return {"stories": state.stories}


def merge(state: RiskState, runtime: Runtime[Services]) -> Update:
    """Articles of reported events are grouped along with the new ones, and pass on their event's id."""
    services = runtime.context
    touched = {match.company.name for story in state.stories for match in story.matches}
    known_of = [(a, memory) for memory in state.memories if memory.companies & touched for a in memory.articles]
    rematched = services.matcher.matches([article for article, _ in known_of])
    remembered = {
        Story(a, matches=found, is_remembered=True): memory
        for (a, memory), found in zip(known_of, rematched, strict=True)
    }
    _embed(list(remembered), services.embedder)
    screened = [story for story in state.stories if story.vector.size]
    events = {story.article.id: Event(story.article.id, [story]) for story in state.stories if not story.vector.size}
    for stories in group([*screened, *remembered]):
        if new := [story for story in stories if story not in remembered]:
            known = min((remembered[s] for s in stories if s in remembered), key=lambda m: m.muted, default=None)
            name = known.event if known else new[0].article.id
            events.setdefault(name, Event(name, [], known)).stories.extend(new)
    for example, memory in remembered.items():
        for story in screened if memory.muted else ():
            is_of_the_same_companies = all(m.company.name in memory.companies for m in story.matches if m.is_sure)
            if is_of_the_same_companies and story.vector @ example.vector >= _LIKE_A_MUTED_EVENT:
                story.lenses = ()
    return {"events": list(events.values())}


def assess(state: RiskState, runtime: Runtime[Services]) -> Update:
    services = runtime.context
    events = [event for event in state.events if event.relevant and not (event.memory and event.memory.muted)]
    # If the day's budget runs out, let it be on what matters least.
    events.sort(key=lambda event: (not event.matches[0].is_a_risk, -services.stakes.weight(event.matches[0])))
    with ThreadPoolExecutor(_CALLS_AT_ONCE) as by_event, ThreadPoolExecutor(_CALLS_AT_ONCE) as by_company:
        return {"findings": list(by_event.map(lambda event: _examine(event, services, by_company), events))}


def report(state: RiskState) -> Update:
    failed = [finding for finding in state.findings if finding.trouble]
    coverage = Coverage(
        articles=len(state.stories if state.given is None else state.given),
        events=len(state.events),
        unread=state.left_out + sum(len(finding.event.relevant) for finding in failed),
        trouble=failed[0].trouble if failed else None,
        unchecked=tuple(state.unchecked),
    )
    items = (_item(finding, state) for finding in state.findings if finding.impacts)
    return {"digest": Digest(at=state.moment, items=in_order(items), coverage=coverage)}


def _is_current(article: Article, state: RiskState) -> bool:
    return (article.published or state.moment) >= state.since and not looks_back(article.headline)


def _embed(stories: Sequence[Story], embedder: Embedder) -> None:
    for story, vector in zip(stories, embedded([opening(story.article) for story in stories], embedder), strict=True):
        story.vector = vector


def _examine(event: Event, services: Services, pool: ThreadPoolExecutor) -> AssessedEvent:
    """Whatever the chat model fails on is still listed, as it would be with none."""
    analyst: Analyst = services.analyst
    troubles: list[ModelTrouble] = []
    try:
        reading = analyst.read(event)
    except ModelUnavailable as error:
        troubles.append(error.trouble)
        analyst = LocalAnalyst()
        reading = analyst.read(event)

    def verdict_on(alike: Sequence[Match]) -> Verdict | None:
        try:
            return analyst.assess(event, reading, alike)
        except ModelUnavailable as error:
            troubles.append(error.trouble)
            return LocalAnalyst().assess(event, reading, alike)

    groups = _in_one_position(event.matches, services) if reading.is_news and reading.lenses else []
    impacts = [
        Impact(
            company=one.company.name,
            is_own=one.company is services.own,
            tie=one.tie,
            through=one.through,
            spend=one.company.spend,
            verdict=verdict,
            written=one.written,
            km=one.km,
            is_critical=one.company.criticality == "high" and one.company is not services.own,
            harm=round(one.chance, 3),
            weight=services.stakes.weight(one),
        )
        for alike, verdict in zip(groups, pool.map(verdict_on, groups), strict=True)
        for one in alike
        if verdict
    ]
    return AssessedEvent(event, reading, sorted(impacts, key=lambda impact: impact.rank), next(iter(troubles), None))


def _in_one_position(matches: Sequence[Match], services: Services) -> list[list[Match]]:
    """Vendors that the news does not name, and whose own facts are the same, share one verdict."""
    groups: dict[object, list[Match]] = {}
    for one in matches:
        company = one.company
        sites = company.sites if one.tie == "supplies" else ()
        facts = one.tie, one.through.casefold(), one.is_a_risk, sites, company.supplies, company.criticality
        groups.setdefault(company if one.tie == "name" or company is services.own else facts, []).append(one)
    return list(groups.values())


def _item(finding: AssessedEvent, state: RiskState) -> Item:
    event = finding.event
    stories = [*event.relevant, *(story for story in event.stories if story.is_current and story.lenses)]
    links: dict[str, Link] = {}
    for article in (story.article for story in stories):
        if article.url or article.outlet:
            page = canonical(article.url) if article.url else article.outlet
            links.setdefault(page, Link(outlet=article.outlet, url=article.url))
    title = stories[0].article.headline
    others = {story.article.headline: story.article.url for story in event.accounts if story.article.headline != title}
    return Item(
        event=event.id,
        at=state.moment,
        title=title,
        summary=finding.reading.summary,
        lenses=finding.reading.lenses,
        links=tuple(links.values()),
        also_reported=tuple(Headline(title=other, url=url) for other, url in others.items()),
        impacts=tuple(finding.impacts),
        is_update=event.memory is not None,
        headline_only=not any(story.article.text for story in event.relevant),
    )
