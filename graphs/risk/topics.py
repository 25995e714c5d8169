"""Which of the topics in `topics.toml` a text touches."""

import re
import tomllib
from functools import cache
from pathlib import Path

from knowledge.language.text import fold

_RECAST = ("denial", "drill", "past", "over", "guarding", "giving")


def topics_in(headline: str, text: str) -> list[float]:
    """For the headline and then the text: 1 for each topic that it has, and how many of each family.

    A drill or an anniversary is full of bad words. Under such a headline they count apart from the rest.
    """
    found: list[float] = []
    is_recast = any(_families()["harmless"][topic].search(fold(headline)) for topic in _RECAST)
    for part in (fold(headline), fold(text)):
        for name, family in _families().items():
            has = [float(bool(pattern.search(part))) for pattern in family.values()]
            counts = [2.0 * any(has), min(sum(has), 3)]
            found += has + counts
            if name == "bad":
                found += [count * is_recast for count in counts]
    return found


@cache
def _families() -> dict[str, dict[str, re.Pattern[str]]]:
    written = tomllib.loads(Path(__file__).with_name("topics.toml").read_text(encoding="utf-8"))
    return {
        name: {topic: re.compile(rf"\b(?:{en})|{ja}", re.ASCII) for topic, (en, ja) in family.items()}
        for name, family in written.items()
    }
