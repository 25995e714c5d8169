"""Asks for the first settings, and writes jibiki.toml."""

import os
import re
import unicodedata
from contextlib import suppress
from pathlib import Path
from typing import Any
from zoneinfo import available_timezones

import tomli_w
from tzlocal import get_localzone_name

from bot.app.section import channel
from bot.app.settings import parse_settings
from bot.cli.init.asking import ask
from bot.cli.terminal import err

_LANGUAGES = {"en": "en", "english": "en", "英語": "en", "ja": "ja", "jp": "ja", "japanese": "ja", "日本語": "ja"}


def write_settings(path: Path) -> None:
    folder = ask("Folder of documents that all staff may read", _folder, os.path.relpath(path.with_name("documents")))
    zone = ask("Time zone", _zone, _local_zone())
    language = ask("Language of scheduled posts, en or ja", _language, "ja" if zone == "Asia/Tokyo" else "en")
    experts = ask("Channel for the questions that Jibiki cannot answer (Enter for none)", _channel)
    people = experts and ask(
        "Who answers there, as member ids or @groups (Enter for a private channel's members)", _people
    )
    admin_channel = ask("Channel for notices to admins (Enter for none)", _channel)

    inside = folder.is_relative_to(path.parent)
    general = {"timezone": zone, "language": language} | ({"admin_channel": admin_channel} if admin_channel else {})
    lists: dict[str, dict[str, Any]] = {
        "documents": {"path": (folder.relative_to(path.parent) if inside else folder).as_posix()}
    }
    if experts:
        lists["experts"] = {"channel": experts} | ({"people": people} if people else {})
    parse_settings(general | {name: [entry] for name, entry in lists.items()}, path)

    # As sections, so that another can be added below.
    sections = [f"[[{name}]]\n{tomli_w.dumps(entry)}" for name, entry in lists.items()]
    text = "\n".join(["# Secrets belong in .env, never here.", tomli_w.dumps(general), *sections])
    if not folder.exists():
        folder.mkdir(parents=True)
        err.print(f"Made the folder {folder}. Put your documents in it.")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def _folder(typed: str) -> Path:
    # A terminal escapes the spaces of a folder that is dropped on it.
    folder = Path(os.path.normpath(Path(typed.replace("\\ ", " ")).expanduser().absolute()))
    if folder.is_file():
        raise ValueError(f"{folder} is a file; name its folder")
    return folder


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


def _channel(typed: str) -> str:
    name = re.sub("^＃", "#", typed)
    is_id = re.fullmatch(r"[CG](?=.*\d)[A-Z0-9]{6,}", name)
    return name and channel(name if is_id or name.startswith("#") else f"#{name}")


def _people(typed: str) -> list[str]:
    people = re.findall(r"[^\s,、]+", _plain(typed))
    for entry in people:
        if not re.fullmatch(r"@\S+|[UWS][A-Z0-9]+", entry):
            raise ValueError(f'"{entry}" is not a user group such as @it-team, or an id from Profile > Copy member ID')
    return people


def _plain(typed: str) -> str:
    return unicodedata.normalize("NFKC", typed)
