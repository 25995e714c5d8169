from typing import Literal

from bot.app.section import Encoding, Location, Section, Url
from bot.app.settings import Endpoints, Settings


class Risk(Section):
    company: str = ""
    watchlist: Location | None = None
    encoding: Encoding | None = None
    feeds: tuple[Url, ...] = ()
    search: tuple[Literal["gdelt", "tavily", "newsapi"], ...] = ()


class RiskEndpoints(Endpoints):
    gdelt: Url = "https://api.gdeltproject.org"
    newsapi: Url = "https://newsapi.org"


class RiskSettings(Settings):
    risk: Risk = Risk()
