"""jibiki.toml."""

import re
import tomllib
import unicodedata
from datetime import date
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, Field, PrivateAttr, ValidationError, create_model

from bot.app.environment import config_path, read_text, variable
from bot.app.features import parts
from bot.app.model_settings import Models
from bot.app.section import Channel, Location, People, Section, Url
from knowledge.days_off import checked_place
from knowledge.errors import JibikiError
from knowledge.language.text import Language
from knowledge.true_time import now

Base = TypeVar("Base", bound="Extended")


class Extended(Section):
    """A feature adds keys with a subclass in its `settings.py`, and reads them through that subclass's `of`."""

    @classmethod
    def of(cls, whole: "Extended") -> Self:
        assert isinstance(whole, cls)
        return whole


class Endpoints(Extended):
    slack: Url = "https://slack.com/api/"
    tavily: Url = "https://api.tavily.com"


class Settings(Extended):
    """The keys that belong to no one feature."""

    timezone: ZoneInfo = ZoneInfo("UTC")
    holidays: Annotated[str, AfterValidator(checked_place)] | None = None
    language: Language = "en"
    admin_channel: Channel | None = None
    admins: tuple[People, ...] = ()
    retention_days: int = Field(default=90, gt=0)
    tools: tuple[Location, ...] = ()
    models: Models = Models()
    endpoints: Endpoints = Endpoints()

    _home: Path = PrivateAttr(default_factory=Path.cwd)

    def today(self) -> date:
        return now().astimezone(self.timezone).date()

    @property
    def data_folder(self) -> Path:
        return Path(variable("JIBIKI_DATA_DIR") or self._home / ".jibiki").expanduser().absolute()


@cache
def whole_endpoints() -> type[Endpoints]:
    return create_model("Endpoints", __base__=_extensions(Endpoints))


@cache
def whole_model() -> type[Settings]:
    """With the keys and endpoints of every feature."""
    endpoints = whole_endpoints()
    return create_model("Settings", __base__=_extensions(Settings), endpoints=(endpoints, endpoints()))


def _extensions(base: type[Base]) -> tuple[type[Base], ...]:
    declared = (kind for kind in parts("settings", type) if issubclass(kind, base) and kind is not base)
    return tuple(dict.fromkeys(declared)) or (base,)


def load_settings() -> Settings:
    path = config_path()
    if not path.exists() and not variable("JIBIKI_CONFIG"):
        return whole_model()()
    text = read_text(path)
    try:
        return parse_settings(tomllib.loads(text), path)
    except tomllib.TOMLDecodeError as error:
        raise JibikiError(f"{path.name}: {error}. {_hint(str(error), text)}".strip()) from error


def _hint(error: str, text: str) -> str:
    if "\\" in error or "hex" in error:
        return "Write a Windows path with / or in 'single quotes'."
    place = re.search(r"line (\d+), column (\d+)", error)
    found = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1] if place else ""
    # Curly quotes, and no-break or full-width spaces, look just like the plain ones.
    return "" if found.isascii() else f"Retype the {unicodedata.name(found, 'character').lower()} there in plain ASCII."


def parse_settings(written: dict[str, Any], path: Path) -> Settings:
    try:
        settings = whole_model().model_validate(written, context={"folder": path.parent})
    except ValidationError as error:
        first = error.errors()[0]
        key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in first["loc"]).lstrip(".")
        cause = first["msg"].removeprefix("Value error, ")
        if first["type"] == "tuple_type":
            cause = f"expected a list, or a section written [[{key}]]"
        raise JibikiError(": ".join(part for part in (path.name, key, cause) if part)) from error
    settings._home = path.parent
    return settings
