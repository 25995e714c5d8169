from bot.app.settings import Settings
from bot.features.risk.settings import RiskSettings
from knowledge.watchlist.file import WatchList, read_watch_list


def watch_list(settings: Settings) -> WatchList:
    """Read afresh each time, so that an edit needs no restart."""
    path = RiskSettings.of(settings).risk.watchlist
    return read_watch_list(path) if path else WatchList()
