"""The official feeds that the settings name, and whom they are matched with."""

from bot.app.settings import Settings
from bot.features.risk.settings import RiskEndpoints, RiskSettings
from graphs.risk.profile import own_company
from graphs.signals.exposure import Exposure
from knowledge.signals.jma import Jma
from knowledge.signals.sanctions import eu_list, un_list, us_list
from knowledge.signals.signal import Source
from knowledge.signals.status import StatusPage
from knowledge.signals.usgs import Usgs
from knowledge.store.database import Database
from knowledge.watchlist.file import WatchList


def signal_sources(settings: Settings, database: Database) -> list[Source]:
    risk, endpoints = RiskSettings.of(settings).risk, RiskEndpoints.of(settings.endpoints)
    offered: dict[str, list[Source]] = {
        "usgs": [Usgs(endpoints.usgs)],
        "jma": [Jma(endpoints.jma, database, "eqvol"), Jma(endpoints.jma, database, "extra")],
        "sanctions": [us_list(endpoints.sanctions)],
        "eu_sanctions": [eu_list(endpoints.eu_sanctions)],
        "un_sanctions": [un_list(endpoints.un_sanctions)],
    }
    chosen = [source for name in dict.fromkeys(risk.signals) for source in offered[name]]
    return [*chosen, *(StatusPage(vendor, address) for vendor, address in risk.status_pages.items())]


def exposure_of(settings: Settings, watched: WatchList) -> Exposure:
    risk = RiskSettings.of(settings).risk
    return Exposure(watched.vendors, own_company(risk.company, risk.name, risk.sites))
