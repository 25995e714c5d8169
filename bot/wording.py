"""All that the bot says, in English and Japanese: one TOML file for each feature."""

import tomllib
from datetime import date
from functools import cache
from pathlib import Path

from babel.dates import format_date

from knowledge.language.text import Language


@cache
def wording(feature: str) -> dict[str, dict[str, str]]:
    (file,) = Path(__file__).parent.glob(f"**/wording/{feature}.toml")
    return tomllib.loads(file.read_text(encoding="utf-8"))


def say(language: Language, key: str, /, **values: object) -> str:
    """`key` is "feature.name". In English, `name.one` is used instead of `name.en` when `count` is 1."""
    feature, name = key.split(".")
    forms = wording(feature)[name]
    singular = language == "en" and values.get("count") == 1 and "one" in forms
    return forms["one" if singular else language].format(**values)


def day(language: Language, when: date) -> str:
    return format_date(when, "d MMM y" if language == "en" else "long", locale=language)
