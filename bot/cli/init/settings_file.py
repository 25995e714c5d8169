"""Asks for the first settings, and writes jibiki.toml."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zoneinfo import available_timezones

import tomli_w
from tzlocal import get_localzone_name

from bot.app.features import parts
from bot.app.section import channel
from bot.app.settings import Settings, load_settings, parse_settings
from bot.cli.init.asking import ask
from bot.cli.init.secrets_file import WantedSecret
from knowledge.errors import JibikiError

_LANGUAGES = {"en": "en", "english": "en", "英語": "en", "ja": "ja", "jp": "ja", "japanese": "ja", "日本語": "ja"}


@dataclass(frozen=True)
class Questions:
    """In a feature's `init.py`."""

    position: int
    """The time zone is asked at 20, and the admins' channel at 100."""
    ask: Callable[[Path], dict[str, Any]]
    """Is given the path of jibiki.toml, and returns keys for it."""
    prepare: Callable[[Settings], None] = lambda _: None
    """Runs once all the answers are accepted."""
    secrets: Callable[[Settings], Iterable[WantedSecret]] = lambda _: ()


def write_settings(path: Path) -> None:
    everything = [*parts("init", Questions), Questions(20, _ask_time_and_language), Questions(100, _ask_admin_channel)]
    written: dict[str, Any] = {}
    for questions in sorted(everything, key=lambda questions: questions.position):
        written |= questions.ask(path)
    settings = parse_settings(written, path)

    # As sections, so that another can be added below.
    lists = {name: value for name, value in written.items() if isinstance(value, list) and isinstance(value[0], dict)}
    general = {name: value for name, value in written.items() if name not in lists}
    sections = [f"[[{name}]]\n{tomli_w.dumps(entry)}" for name, entries in lists.items() for entry in entries]
    text = "\n".join(["# Secrets belong in .env, never here.", tomli_w.dumps(general), *sections])
    for questions in everything:
        questions.prepare(settings)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def wanted_secrets() -> list[WantedSecret]:
    """Those that the settings call for. `doctor` names a mistake in a file that was kept."""
    try:
        settings = load_settings()
    except JibikiError:
        return []
    return list({each.variable: each for part in parts("init", Questions) for each in part.secrets(settings)}.values())


def _ask_time_and_language(_: Path) -> dict[str, Any]:
    zone = ask("Time zone", _zone, _local_zone())
    language = ask("Language of scheduled posts, en or ja", _language, "ja" if zone == "Asia/Tokyo" else "en")
    return {"timezone": zone, "language": language}


def _ask_admin_channel(_: Path) -> dict[str, Any]:
    named = ask("Channel for notices to admins (Enter for none)", read_channel)
    return {"admin_channel": named} if named else {}


def _local_zone() -> str:
    with suppress(LookupError, ValueError, OSError):
        return _zone(get_localzone_name() or "")
    return "UTC"


def _zone(typed: str) -> str:
    wanted = _plain(typed).lower().replace(" ", "_")
    zones = sorted(available_timezones(), key=lambda zone: (len(zone), zone))
    for zone in zones:
        if wanted in (zone.lower(), zone.lower().rpartition("/")[2]):
            return zone
    raise ValueError(f'"{typed}" is not a time zone; write one like Asia/Tokyo or America/New_York')


def _language(typed: str) -> str:
    if language := _LANGUAGES.get(_plain(typed).lower()):
        return language
    raise ValueError(f'"{typed}" is not en or ja')


def read_channel(typed: str) -> str:
    name = re.sub("^＃", "#", typed)
    is_id = re.fullmatch(r"[CG](?=.*\d)[A-Z0-9]{6,}", name)
    return name and channel(name if is_id or name.startswith("#") else f"#{name}")


def _plain(typed: str) -> str:
    return unicodedata.normalize("NFKC", typed)
