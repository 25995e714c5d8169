from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, PositiveInt

from bot.app.section import Channel, Encoding, Location, Section, Url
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
    signals: tuple[Literal["usgs", "jma", "sanctions", "eu_sanctions", "un_sanctions"], ...] = ()
    status_pages: dict[str, Url] = Field(default_factory=dict)
    alerts: Channel | None = None
    alerts_per_day: PositiveInt = 5


class RiskEndpoints(Endpoints):
    gdelt: Url = "https://api.gdeltproject.org"
    newsapi: Url = "https://newsapi.org"
    usgs: Url = "https://earthquake.usgs.gov"
    jma: Url = "https://www.data.jma.go.jp"
    sanctions: Url = "https://data.trade.gov"
    eu_sanctions: Url = "https://webgate.ec.europa.eu"
    un_sanctions: Url = "https://scsanctions.un.org"


class RiskSettings(Settings):
    risk: Risk = Risk()
