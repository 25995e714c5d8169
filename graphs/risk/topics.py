"""Which of the topics in `topics.toml` a text touches."""

import re
import tomllib
from functools import cache
from pathlib import Path

from knowledge.language.text import fold


def topics_in(headline: str, text: str) -> list[float]:
    """For the headline and then the text: 1 for each topic that it has, and how many of each family."""
    found: list[float] = []
    for part in (fold(headline), fold(text)):
        for family in _families():
            has = [float(bool(pattern.search(part))) for pattern in family]
            found += [*has, 2.0 * any(has), min(sum(has), 4)]
    return found


@cache
def _families() -> list[list[re.Pattern[str]]]:
    written = tomllib.loads(Path(__file__).with_name("topics.toml").read_text(encoding="utf-8"))
    return [[re.compile(rf"\b(?:{en})|{ja}", re.ASCII) for en, ja in family.values()] for family in written.values()]
