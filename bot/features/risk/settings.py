from typing import Annotated, Literal

from pydantic import BeforeValidator

from bot.app.section import Encoding, Location, Section, Url
from bot.app.settings import Endpoints, Settings

OneOrMore = Annotated[tuple[str, ...], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)]


class Risk(Section):
    company: str = ""
    name: OneOrMore = ()
    sites: OneOrMore = ()
    watchlist: Location | None = None
    encoding: Encoding | None = None
    feeds: tuple[Url, ...] = ()
    search: tuple[Literal["gdelt", "tavily", "newsapi"], ...] = ()


class RiskEndpoints(Endpoints):
    gdelt: Url = "https://api.gdeltproject.org"
    newsapi: Url = "https://newsapi.org"


class RiskSettings(Settings):
    risk: Risk = Risk()
