"""Words why a file was not read. Documents, watch lists and sheets of questions share the readers."""

from bot.wording import say, wording
from knowledge.language.text import Language
from knowledge.readers.causes import Cause

_MOST_PAGES_NAMED = 10


def why_unread(language: Language, *causes: Cause) -> str:
    return "; ".join(_with_its_place(language, cause) for cause in causes)


def _with_its_place(language: Language, cause: Cause) -> str:
    places = list(cause.members)
    name: str = cause.code
    if cause.pages:
        key = "unreadable.more_pages" if len(cause.pages) > _MOST_PAGES_NAMED else "unreadable.pages"
        places.append(say(language, key, pages=", ".join(map(str, cause.pages[:_MOST_PAGES_NAMED]))))
        if f"{name}_on_pages" in wording("unreadable"):
            name = f"{name}_on_pages"
    return ": ".join([*places, say(language, f"unreadable.{name}", **cause.details)])
