"""Builds the risk desk from the settings."""

from bot.app.core import Core
from bot.app.environment import variable
from bot.features.risk.settings import Risk, RiskEndpoints, RiskSettings
from bot.features.risk.signals.items import official_signals
from bot.wording import say
from graphs.risk.desk import RiskDesk
from graphs.risk.profile import own_company
from knowledge.errors import JibikiError
from knowledge.language.text import Language
from knowledge.news.collect import NewsSource
from knowledge.news.feeds import Feed
from knowledge.news.searching import Search, Service
from knowledge.news.services import Gdelt, NewsApi, TavilyNews
from knowledge.watchlist.file import WatchList
from knowledge.web import Web


def risk_desk(core: Core, watched: WatchList) -> RiskDesk:
    settings = RiskSettings.of(core.settings)
    return RiskDesk(
        database=core.database,
        gateway=core.gateway,
        embedder=core.embedder,
        vendors=watched.vendors,
        profile=settings.risk.company.strip(),
        own=own_company(settings.risk.company, settings.risk.name, settings.risk.sites),
        sources=_sources(settings.risk, RiskEndpoints.of(settings.endpoints), core.web),
        signals=official_signals(core.settings, core.database, watched),
        language=settings.language,
        timezone=settings.timezone,
    )


def check_ready(desk: RiskDesk, language: Language) -> None:
    """With nothing to read or nobody to watch, every day would look quiet."""
    if not desk.sources and not desk.signals:
        raise JibikiError(say(language, "risk.no_sources"))
    if not (desk.vendors or desk.profile or desk.own.name or desk.own.sites or desk.signals):
        raise JibikiError(say(language, "risk.nobody_watched"))


def _sources(risk: Risk, endpoints: RiskEndpoints, web: Web | None) -> list[NewsSource]:
    services: list[Service] = [
        Gdelt(endpoints.gdelt),
        NewsApi(endpoints.newsapi, variable("NEWSAPI_KEY")),
        TavilyNews(web),
    ]
    searches = [Search(service) for service in services if service.name in risk.search]
    return [*searches, *map(Feed, dict.fromkeys(risk.feeds))]
