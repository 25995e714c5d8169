"""Which of the topics in `topics.toml` a text touches."""

import re
import tomllib
from functools import cache
from pathlib import Path

from graphs.risk.cues import looks_back
from knowledge.language.text import fold

MASK = "\ue000"
"""Stands for the vendor or the place, so that no name is ever learned as good or bad."""

_SAID_OF_IT = re.compile(f"{MASK}(?:(?! as | after )[^,:;]){{0,45}}")
_RECAST = ("denial", "drill", "past", "over", "guarding", "giving", "sport")


def topics_in(headline: str, text: str) -> list[float]:
    """For the headline and then the text: 1 for each topic that it has, and how many of each family.

    A drill or an anniversary is full of bad words. Under such a headline they count apart from the rest.
    """
    found: list[float] = []
    is_recast = _is_recast(headline)
    for part in (fold(headline), fold(text)):
        for name, family in _families().items():
            has = [float(bool(pattern.search(part))) for pattern in family.values()]
            counts = [2.0 * any(has), min(sum(has), 3)]
            found += has + counts
            if name == "bad":
                found += [count * is_recast for count in counts]
    # "Acme files for bankruptcy" says who did, as "Bankruptcies rise, says Acme" does not.
    said_of_it = " ".join(_SAID_OF_IT.findall(fold(headline)))
    is_broke = bool(_families()["bad"]["insolvency"].search(said_of_it))
    return [*found, 3.0 * is_plainly_bad(headline), 3.0 * (is_broke and not is_recast)]


def is_plainly_bad(headline: str) -> bool:
    return touches(" ".join(_SAID_OF_IT.findall(headline))) and not _is_recast(headline)


def touches(text: str, *topics: str) -> bool:
    """Any of these bad topics, or any at all. It spares the embedder most of a day's news."""
    bad, folded = _families()["bad"], fold(text)
    return any(bad[topic].search(folded) for topic in topics or bad)


def troubles_in(text: str) -> list[str]:
    folded = fold(text)
    return [topic for topic, pattern in _families()["bad"].items() if pattern.search(folded)]


def _is_recast(headline: str) -> bool:
    harmless = _families()["harmless"]
    return looks_back(headline) or any(harmless[topic].search(fold(headline)) for topic in _RECAST)


@cache
def _families() -> dict[str, dict[str, re.Pattern[str]]]:
    written = tomllib.loads(Path(__file__).with_name("topics.toml").read_text(encoding="utf-8"))
    return {
        name: {topic: re.compile(rf"\b(?:{en})|{ja}", re.ASCII) for topic, (en, ja) in family.items()}
        for name, family in written.items()
    }
