"""Builds the risk desk from the settings."""

from bot.app.core import Core
from bot.app.environment import variable
from bot.app.settings import Settings
from bot.wording import say
from graphs.risk.desk import RiskDesk
from knowledge.errors import JibikiError
from knowledge.language.text import Language
from knowledge.news.collect import NewsSource
from knowledge.news.feeds import Feed
from knowledge.news.searching import Search, Service
from knowledge.news.services import Gdelt, NewsApi, TavilyNews
from knowledge.watchlist.file import WatchList, read_watch_list


def watch_list(settings: Settings) -> WatchList:
    """Read afresh each time, so that an edit needs no restart."""
    return read_watch_list(settings.risk.watchlist) if settings.risk.watchlist else WatchList()


def risk_desk(core: Core, watched: WatchList) -> RiskDesk:
    settings = core.settings
    return RiskDesk(
        database=core.database,
        gateway=core.gateway,
        embedder=core.embedder,
        vendors=watched.vendors,
        profile=settings.risk.company.strip(),
        sources=_sources(core),
        language=settings.language,
        timezone=settings.timezone,
    )


def check_ready(desk: RiskDesk, language: Language) -> None:
    """With nothing to read or nobody to watch, every day would look quiet."""
    if not desk.sources:
        raise JibikiError(say(language, "risk.no_sources"))
    if not desk.vendors and not desk.profile:
        raise JibikiError(say(language, "risk.nobody_watched"))


def _sources(core: Core) -> list[NewsSource]:
    risk, endpoints = core.settings.risk, core.settings.endpoints
    services: list[Service] = [
        Gdelt(endpoints.gdelt),
        NewsApi(endpoints.newsapi, variable("NEWSAPI_KEY")),
        TavilyNews(core.web),
    ]
    searches = [Search(service) for service in services if service.name in risk.search]
    return [*searches, *map(Feed, dict.fromkeys(risk.feeds))]
