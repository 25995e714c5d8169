import re
import unicodedata
from pathlib import Path
from typing import Any

from bot.cli.init.asking import ask
from bot.cli.init.settings_file import Questions, read_channel


def _ask(_: Path) -> dict[str, Any]:
    if not (channel := ask("Channel for the questions that Jibiki cannot answer (Enter for none)", read_channel)):
        return {}
    people = ask("Who answers there, as member ids or @groups (Enter for a private channel's members)", _people)
    return {"experts": [{"channel": channel} | ({"people": people} if people else {})]}


def _people(typed: str) -> list[str]:
    people = re.findall(r"[^\s,、]+", unicodedata.normalize("NFKC", typed))
    for entry in people:
        if not re.fullmatch(r"@\S+|[UWS][A-Z0-9]+", entry):
            raise ValueError(f'"{entry}" is not a user group such as @it-team, or an id from Profile > Copy member ID')
    return people


QUESTIONS = Questions(30, _ask)
