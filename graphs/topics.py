"""Sorts questions by meaning, with the embedder alone."""

import re
from collections import defaultdict
from collections.abc import Sequence

from graphs.clusters import groups_within, merges_of
from knowledge.language.terms import terms
from knowledge.models.encoders import Embedder, Vectors

_ON_TOPIC = 0.35
_NAMES_THE_TOPIC = 0.3
_SAME_QUESTION_DISTANCE = 0.35


def nearest_topic(question: str, topics: Sequence[str], embedder: Embedder) -> tuple[int, bool]:
    """Which topic is nearest, and whether it is near at all. A topic is a list, such as "laptops, VPN"."""
    subjects = [
        (at, part) for at, topic in enumerate(topics) for part in re.split(r"[,、，;/・]", topic) if part.strip()
    ]
    asked, *vectors = embedder.embed([question, *(subject for _, subject in subjects)])
    words = set(terms(question))
    closeness, topic = max(
        (float(asked @ vector) + _NAMES_THE_TOPIC * bool(terms(subject) and words.issuperset(terms(subject))), -at)
        for (at, subject), vector in zip(subjects, vectors, strict=True)
    )
    return -topic, closeness >= _ON_TOPIC


def group_by_meaning(vectors: Vectors) -> list[list[int]]:
    """The positions of questions that ask the same, largest group first."""
    if len(vectors) < 2:
        return [[0]] if len(vectors) else []
    distances = 1 - vectors @ vectors.T
    merges = merges_of((distances + distances.T) / 2)
    groups = defaultdict(list)
    for at, group in enumerate(groups_within(merges, _SAME_QUESTION_DISTANCE)):
        groups[group].append(at)
    return sorted(groups.values(), key=len, reverse=True)
