"""Whether two questions ask the same. `benchmarks/paraphrase.py` fits the numbers in `paraphrase.json`."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from scipy.special import expit

from knowledge.language.glossary import subjects_in
from knowledge.language.names import known_names, mentions
from knowledge.language.questions import asks_for_an_amount
from knowledge.language.text import fold, language_of, shorten
from knowledge.models.encoders import DEFAULT_EMBEDDER, DEFAULT_RERANKER, LocalEmbedder, Reranker
from knowledge.ranking.fitted import Linear

FILE = Path(__file__).with_suffix(".json")

SAME = 0.6
_WORTH_COMPARING = 0.45
_MOST_COMPARED = 5
_LONGEST = 600
_embedder = LocalEmbedder(DEFAULT_EMBEDDER)  # Whichever the settings name: the weights are for this one.


def nearest_paraphrase(question: str, others: Sequence[str], reranker: Reranker) -> int | None:
    """The position of the one that asks the same, if any does."""
    if not others:
        return None
    asked, *vectors = _embedder.embed([shorten(text, _LONGEST) for text in (question, *others)])
    near = sorted(range(len(others)), key=lambda at: -float(asked @ vectors[at]))[:_MOST_COMPARED]
    chances = {at: chance_of_same(question, others[at], reranker) for at in near}
    best = max(chances, key=lambda at: chances[at])
    return best if chances[best] >= SAME else None


def chance_of_same(first: str, second: str, reranker: Reranker) -> float:
    if fold(first).split() == fold(second).split():
        return 1
    found = signals(first, second, reranker)
    return float(expit(_fitted().of(found))) if found else 0


def signals(first: str, second: str, reranker: Reranker) -> dict[str, float] | None:
    """None if they are far apart, or name different places, figures or codes."""
    first, second = shorten(first, _LONGEST), shorten(second, _LONGEST)
    one, other = _embedder.embed([first, second])
    if (meaning := float(one @ other)) < _WORTH_COMPARING or _differ_in_particulars(first, second):
        return None
    ours, theirs = (
        {subject.names("en")[0] for subject in subjects_in(text) if subject.names("en")} for text in (first, second)
    )
    read = sorted([*reranker.score(first, [second]), *reranker.score(second, [first])])
    is_default = reranker.name == DEFAULT_RERANKER
    return {
        "meaning": 10 * (meaning - 0.7),
        "lower_reranker": read[0] / 3 * is_default,
        "higher_reranker": read[1] / 3 * is_default,
        "subjects_shared": float(bool(ours & theirs)),
        "subjects_differ": float(bool(ours - theirs) and bool(theirs - ours)),
        "subject_added": float(ours != theirs),
        "one_wants_an_amount": float(asks_for_an_amount(first) != asks_for_an_amount(second)),
        "other_language": float(language_of(first) != language_of(second)),
    }


def _differ_in_particulars(first: str, second: str) -> bool:
    def names_more(text: str, other: str) -> bool:
        return any(name not in known_names(other) and not mentions(other, name) for name in known_names(text))

    ours, theirs = (set(re.findall(r"\d{2,}", fold(text))) for text in (first, second))
    return bool(ours - theirs and theirs - ours) or (names_more(first, second) and names_more(second, first))


@cache
def _fitted() -> Linear:
    return Linear.model_validate_json(FILE.read_bytes())
