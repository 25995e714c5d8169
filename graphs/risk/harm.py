"""Judges whether news is bad for a company, by a logistic regression on the sentences that concern it.

`benchmarks/harm.py` fits the weights.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal

import numpy as np

from graphs.risk.topics import MASK, is_plainly_bad, topics_in
from knowledge.language.terms import stems
from knowledge.language.text import JAPANESE, fold, language_of
from knowledge.memory import working_cache
from knowledge.models.encoders import DEFAULT_EMBEDDER, Embedder, LocalEmbedder, Vectors

Subject = Literal["name", "site", "supplies"]

WEIGHTS = Path(__file__).with_name("harm.json")
SUBJECTS: tuple[Subject, ...] = ("name", "site", "supplies")

_STAND_INS = {"name": {"en": "Acme", "ja": "A社"}, "site": {"en": "Springfield", "ja": "A市"}}
_JAPANESE_RUN = re.compile(f"[{JAPANESE}{MASK}]+")
_WEIGHT_OF_TOPICS = 0.2
_WORTH_A_LOOK = 0.25
_AT_ONCE = 4


@dataclass(frozen=True)
class Passage:
    subject: Subject
    headline: str
    text: str

    @property
    def whole(self) -> str:
        # The embedder has seen little text in capitals.
        whole = f"{self.headline.capitalize() if self.headline.isupper() else self.headline}\n{self.text}".strip()
        return whole.replace(MASK, _STAND_INS.get(self.subject, _STAND_INS["name"])[language_of(whole)])

    @property
    def words(self) -> set[str]:
        """Stems and their pairs, and short runs of Japanese. They catch a "no" that an embedding blurs."""
        text = fold(f"{self.headline}\n{self.text}")
        english = stems(re.sub(r"\d+", "0", text.replace(MASK, " xx ")))
        runs = _JAPANESE_RUN.findall(text)
        japanese = {run[at : at + size] for run in runs for size in (1, 2, 3) for at in range(len(run) - size + 1)}
        figures = re.findall(r"震度\d|magnitude[ -]\d|マグニチュード\d", text)
        return {*english, *map(" ".join, pairwise(english)), *japanese, *figures}


@dataclass(frozen=True)
class Harm:
    chance: float
    """That the news is of harm to it."""
    gravity: float
    """If so, from 0 for a small price rise to 1 for a stoppage. It orders the digest, and is never shown as a level."""


def harm_in(passages: Sequence[Passage]) -> list[Harm]:
    model = _model()
    found = {}
    distinct = list(dict.fromkeys(passages))
    for passage, meaning in zip(distinct, meanings(distinct), strict=True):
        words = passage.words
        wording = sum((model["words"][word] for word in words if word in model["words"]), np.zeros(2))
        logit, gravity = np.append(meaning, 1) @ model[passage.subject] + wording / np.sqrt(len(words) or 1)
        # The model can be wrong, so a bad headline about a vendor at least reaches the thread.
        least = _WORTH_A_LOOK if passage.subject == "name" and is_plainly_bad(passage.headline) else 0
        found[passage] = Harm(max(least, _chance(logit)), _chance(gravity))
    return [found[passage] for passage in passages]


def market_trouble_in(passages: Sequence[Passage]) -> list[float]:
    """The chance that each tells of a whole market's shortage, price rise or trade barrier."""
    return [_chance(np.append(meaning, 1) @ _model()["market"]) for meaning in meanings(passages)]


def meanings(passages: Sequence[Passage]) -> list[Vectors]:
    """Each passage's embedding, and then its topics."""
    vectors = embedded([passage.whole for passage in passages])
    return [
        np.concatenate([vector, _WEIGHT_OF_TOPICS * np.array(topics_in(passage.headline, passage.text), np.float32)])
        for passage, vector in zip(passages, vectors, strict=True)
    ]


def embedded(texts: Sequence[str], embedder: Embedder | None = None) -> list[Vectors]:
    """A few at a time, so that someone's question never queues behind a day's news.

    The weights fit the default embedder, whichever one the documents use.
    """
    embedder = embedder or LocalEmbedder(DEFAULT_EMBEDDER)
    distinct = list(dict.fromkeys(texts))
    size = _AT_ONCE if isinstance(embedder, LocalEmbedder) else len(distinct) + 1
    vectors = [vector for at in range(0, len(distinct), size) for vector in embedder.embed(distinct[at : at + size])]
    by_text = dict(zip(distinct, vectors, strict=True))
    return [by_text[text] for text in texts]


def _chance(logit: float) -> float:
    return float(1 / (1 + np.exp(-logit)))


@working_cache
def _model() -> dict[str, Any]:
    stored = json.loads(WEIGHTS.read_text(encoding="utf-8"))
    return {name: weights if name == "words" else np.array(weights) for name, weights in stored.items()}
