"""What a chat message is for. `benchmarks/intent.py` fits the numbers in `fitted.json`."""

import re
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Generic, Literal, TypeVar

import numpy as np
from cachetools import TTLCache, cached

from knowledge.language.text import fold, reading_length
from knowledge.models.encoders import DEFAULT_EMBEDDER, LocalEmbedder, Vectors
from knowledge.odds import softmax
from knowledge.value import Value

FILE = Path(__file__).with_name("fitted.json")

Kind = Literal[
    "question", "social", "remark", "me_too", "pointer", "summary", "solved", "thanks", "objection", "wants_person"
]
"""A "question" wants a fact or a way to do something. "social" is for a person: "Lunch, anyone?", "Is my claim paid?"
A "pointer" asks for an answer to another message. A "remark" announces, chats or answers.
"wants_person" also covers chasing one who has the question already."""

Label = TypeVar("Label", bound=str)

_LONGEST = 1200
_TOKEN = re.compile(r":[a-z_+\d-]+:|[a-z']+|\d+|\S")
_SENTENCE_END = re.compile(r"(?<=[?!。])\s*|(?<=[.:])\s+|\n")
_embedder = LocalEmbedder(DEFAULT_EMBEDDER)  # Whichever the settings name: the weights are for this one.


@dataclass(frozen=True)
class Reading(Generic[Label]):
    chances: Mapping[Label, float]

    @property
    def kind(self) -> Label:
        return max(self.chances, key=lambda kind: self.chances[kind])

    def chance(self, *kinds: Label) -> float:
        return sum(self.chances[kind] for kind in kinds)


Intent = Reading[Kind]


class Fitted(Value, Generic[Label]):
    """A multinomial logistic regression. Each row has a weight for each kind."""

    kinds: tuple[Label, ...]
    bias: list[float]
    meaning: list[list[float]]
    cues: dict[str, list[float]]

    def intent(self, meaning: Vectors, cues: set[str]) -> Reading[Label]:
        known = [self.cues[cue] for cue in cues if cue in self.cues]
        scores = self.bias + meaning @ np.array(self.meaning) + np.sum(known, axis=0) * cue_weight(cues)
        return Reading(dict(zip(self.kinds, map(float, softmax(scores)), strict=True)))


@cached(TTLCache(maxsize=256, ttl=30), lock=threading.Lock())  # Several steps ask about one message.
def intent_of(text: str) -> Intent:
    return _fitted().intent(meaning_of(text), cues_in(text))


def meaning_of(text: str) -> Vectors:
    vector: Vectors = _embedder.embed([text[:_LONGEST]])[0]
    return vector


def cues_in(text: str) -> set[str]:
    """The embedder hears the subject more than the mood, which is in small words and in how sentences open and end."""
    text = fold(text[:_LONGEST].replace("\n", " \n")).replace("’", "'")
    sentences = [tokens for sentence in _SENTENCE_END.split(text) if (tokens := _TOKEN.findall(sentence))]
    cues = {f"length {min(reading_length(text).bit_length(), 8)}"}
    for tokens in sentences:
        marked = ["<", *("0" if token.isdigit() else token for token in tokens), ">"]
        cues.update(marked[1:-1], map(" ".join, pairwise(marked)))
        cues.update(" ".join(marked[at : at + 3]) for at in range(len(marked) - 2))
    if sentences:
        cues.update(f"last {' '.join(sentences[-1][-count:])}" for count in (1, 2, 3))
        cues.add(f"first {sentences[0][0]}")
    return cues


def cue_weight(cues: set[str]) -> float:
    """So that a long message is not surer for its length alone."""
    return float(len(cues) ** -0.25)


@cache
def _fitted() -> Fitted[Kind]:
    return Fitted[Kind].model_validate_json(FILE.read_bytes())
