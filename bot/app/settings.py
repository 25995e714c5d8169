"""jibiki.toml."""

import re
import tomllib
import unicodedata
from datetime import date, datetime
from pathlib import Path
from typing import Any, Self
from zoneinfo import ZoneInfo

from babel.core import get_global
from babel.numbers import get_territory_currencies
from pydantic import Field, PrivateAttr, ValidationError, model_validator

from bot.app.environment import config_path, read_text, variable
from bot.app.model_settings import Compared, Models
from bot.app.section import Channel, Location, People, Section, Url
from bot.features.answers.settings import Answers, Experts
from bot.features.currency.settings import Code, Currency
from bot.features.documents.settings import Documents
from bot.features.risk.settings import Risk
from bot.features.schedules.settings import Schedule
from knowledge.errors import JibikiError
from knowledge.language.text import Language
from knowledge.sources.source import Source


class Endpoints(Section):
    slack: Url = "https://slack.com/api/"
    tavily: Url = "https://api.tavily.com"
    frankfurter: Url = "https://api.frankfurter.dev"
    gdelt: Url = "https://api.gdeltproject.org"
    newsapi: Url = "https://newsapi.org"


class Settings(Section):
    timezone: ZoneInfo = ZoneInfo("UTC")
    language: Language = "en"
    home_currency: Code | None = None
    admin_channel: Channel | None = None
    admins: tuple[People, ...] = ()
    retention_days: int = Field(default=90, gt=0)
    tools: tuple[Location, ...] = ()
    models: Models = Models()
    answers: Answers = Answers()
    documents: tuple[Documents, ...] = ()
    experts: tuple[Experts, ...] = ()
    fx: Currency = Currency()
    risk: Risk = Risk()
    schedule: tuple[Schedule, ...] = ()
    compare: tuple[Compared, ...] = ()
    endpoints: Endpoints = Endpoints()

    _home: Path = PrivateAttr(default_factory=Path.cwd)

    @model_validator(mode="after")
    def _nothing_twice(self) -> Self:
        folders = [entry.path.resolve() for entry in self.documents]
        if twice := next((folder for folder in folders if folders.count(folder) > 1), None):
            raise ValueError(f"documents: {twice} is listed twice")
        if len({entry.title for entry in self.compare}) < len(self.compare):
            raise ValueError("compare: each model needs a name of its own")
        return self

    @property
    def books_currency(self) -> str:
        """Unless it is set: that of the time zone's country, or else the first of the team's usual currencies."""
        zone = get_global("zone_aliases").get(self.timezone.key, self.timezone.key)
        country = get_global("zone_territories").get(zone)
        local = get_territory_currencies(country) if country else []
        return self.home_currency or next(iter(local), self.fx.currencies[0])

    def today(self) -> date:
        return datetime.now(self.timezone).date()

    @property
    def sources(self) -> list[Source]:
        return [entry.source(self._home) for entry in self.documents]

    @property
    def data_folder(self) -> Path:
        return Path(variable("JIBIKI_DATA_DIR") or self._home / ".jibiki").expanduser().absolute()


def load_settings() -> Settings:
    path = config_path()
    if not path.exists() and not variable("JIBIKI_CONFIG"):
        return Settings()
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
        settings = Settings.model_validate(written, context={"folder": path.parent})
    except ValidationError as error:
        first = error.errors()[0]
        key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in first["loc"]).lstrip(".")
        cause = first["msg"].removeprefix("Value error, ")
        if first["type"] == "tuple_type":
            cause = f"expected a list, or a section written [[{key}]]"
        raise JibikiError(": ".join(part for part in (path.name, key, cause) if part)) from error
    settings._home = path.parent
    return settings
