"""All that the bot says, in English and Japanese: the TOML files in each feature's `wording` folder."""

import tomllib
from datetime import date
from functools import cache
from pathlib import Path

from babel.dates import format_date

from knowledge.language.text import Language


@cache
def wording_files() -> dict[str, Path]:
    files: dict[str, Path] = {}
    for file in Path(__file__).parent.glob("**/wording/*.toml"):
        if files.setdefault(file.stem, file) != file:
            raise LookupError(f"Two wording files are named {file.name}")
    return files


@cache
def wording(name: str) -> dict[str, dict[str, str]]:
    return tomllib.loads(wording_files()[name].read_text(encoding="utf-8"))


def say(language: Language, key: str, /, **values: object) -> str:
    """`key` is "file.name". In English, `name.one` is used instead of `name.en` when `count` is 1."""
    file, name = key.split(".")
    forms = wording(file)[name]
    singular = language == "en" and values.get("count") == 1 and "one" in forms
    return forms["one" if singular else language].format(**values)


def day(language: Language, when: date) -> str:
    return format_date(when, "d MMM y" if language == "en" else "long", locale=language)
