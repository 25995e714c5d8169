"""Whether two questions ask the same. `benchmarks/paraphrase.py` fits the numbers in `paraphrase.json`."""

import re
import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from cachetools import LRUCache, cached

from knowledge.language.glossary import subjects_in
from knowledge.language.names import known_names, mentions
from knowledge.language.terms import terms
from knowledge.language.text import fold, language_of, shorten
from knowledge.models.encoders import DEFAULT_EMBEDDER, LocalEmbedder, Vectors
from knowledge.odds import expit
from knowledge.ranking.fitted import Linear

FILE = Path(__file__).with_suffix(".json")

SAME = 0.65
ALIKE = 0.3
"""Enough where a person will see both, and can part them."""
_WORTH_COMPARING = 0.4
_LONGEST = 600
_QUESTION_WORDS = {
    "amount": r"\bhow (?:much|many|long)\b|いくら|何[日回円]",
    "time": r"\bwhen\b|いつ",
    "place": r"\bwhere\b|どこ",
    "person": r"\bwho\b|誰",
    "choice": r"\bwhich\b|どれ|どちら",
}
_embedder = LocalEmbedder(DEFAULT_EMBEDDER)  # Whichever the settings name: the weights are for this one.


def chances_of_same(question: str, others: Sequence[str]) -> list[float]:
    def chance(other: str, found: dict[str, float] | None) -> float:
        if fold(question).split() == fold(other).split():
            return 1
        return expit(_fitted().of(found)) if found else 0

    return list(map(chance, others, signals(question, others)))


def signals(question: str, others: Sequence[str]) -> list[dict[str, float] | None]:
    """None for one that is far from it, or names another place, figure or code."""
    if not others:
        return []
    first, *rest = (shorten(text, _LONGEST) for text in (question, *others))
    asked, *vectors = map(_meaning, [first, *rest])
    return [_compared(first, second, float(asked @ vector)) for second, vector in zip(rest, vectors, strict=True)]


@cached(LRUCache(maxsize=2000), key=hash, lock=threading.Lock())  # By hash, so that no words are kept.
def _meaning(text: str) -> Vectors:
    vector: Vectors = _embedder.embed([text])[0]
    return vector


def _compared(first: str, second: str, meaning: float) -> dict[str, float] | None:
    if meaning < _WORTH_COMPARING or _differ_in_particulars(first, second):
        return None
    ours, theirs = _subjects(first), _subjects(second)
    our_wants, their_wants = _wants(first), _wants(second)
    our_words, their_words = set(terms(first)), set(terms(second))
    return {
        "meaning": 10 * (meaning - 0.7),
        "words_shared": 3 * len(our_words & their_words) / max(len(our_words | their_words), 1),
        "word_swapped": 0 if ours - theirs or theirs - ours else _swap(our_words, their_words),
        "subjects_shared": float(bool(ours & theirs)),
        "subjects_differ": float(bool(ours - theirs) and bool(theirs - ours)),
        "subject_added": float(ours != theirs),
        "wants_differ": float(bool(our_wants and their_wants and not our_wants & their_wants)),
        "other_language": float(language_of(first) != language_of(second)),
    }


def _swap(ours: set[str], theirs: set[str]) -> float:
    """How far apart the words are, if one has only been put for another."""
    if len(ours - theirs) != 1 or len(theirs - ours) != 1 or not ours & theirs:
        return 0
    one, other = _embedder.embed([*ours - theirs, *theirs - ours])
    return 4 * max(0.8 - float(one @ other), 0)


def _wants(text: str) -> set[str]:
    return {kind for kind, words in _QUESTION_WORDS.items() if re.search(words, fold(text))}


def _subjects(text: str) -> set[str]:
    return {name for subject in subjects_in(text) for name in subject.names("en")[:1]}


def _differ_in_particulars(first: str, second: str) -> bool:
    def names_more(text: str, other: str) -> bool:
        return any(name not in known_names(other) and not mentions(other, name) for name in known_names(text))

    ours, theirs = (set(re.findall(r"\d+", fold(text))) for text in (first, second))
    return bool(ours - theirs and theirs - ours) or (names_more(first, second) and names_more(second, first))


@cache
def _fitted() -> Linear:
    return Linear.model_validate_json(FILE.read_bytes())
