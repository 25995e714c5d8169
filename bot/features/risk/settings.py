from typing import Literal

from bot.app.section import Location, Section, Url


class Risk(Section):
    company: str = ""
    watchlist: Location | None = None
    feeds: tuple[Url, ...] = ()
    search: tuple[Literal["gdelt", "tavily", "newsapi"], ...] = ()
