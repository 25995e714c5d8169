from pathlib import Path

from bot.app.settings import Settings
from bot.app.unreadable import why_unread
from bot.features.risk.settings import RiskSettings
from bot.wording import say
from knowledge.errors import JibikiError
from knowledge.language.text import Language
from knowledge.readers.document import Unreadable
from knowledge.watchlist.file import WatchList, read_watch_list
from knowledge.watchlist.problems import Problem, Unusable


def watch_list(settings: Settings) -> WatchList:
    """Read afresh each time, so that an edit needs no restart."""
    risk = RiskSettings.of(settings).risk
    return open_watch_list(risk.watchlist, settings.language, risk.encoding) if risk.watchlist else WatchList()


def open_watch_list(path: Path, language: Language, encoding: str | None = None) -> WatchList:
    try:
        return read_watch_list(path, encoding)
    except Unreadable as error:
        cause = why_unread(language, *error.causes)
        raise JibikiError(say(language, "watch_list.unreadable", path=path, cause=cause)) from error
    except Unusable as error:
        raise JibikiError(explain(error.problem, language)) from error


def explain(problem: Problem, language: Language) -> str:
    text = say(language, f"watch_list.{problem.code}", **problem.details)
    if place := problem.place:
        return say(language, "watch_list.in_row", sheet=place.sheet, row=place.row, problem=text)
    return text
