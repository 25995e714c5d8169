"""Sorts questions by meaning, with the embedder alone."""

import hashlib
import re
import threading
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from cachetools import TTLCache

from graphs.clusters import groups_within, merges_of
from knowledge.language.terms import terms
from knowledge.models.encoders import Embedder, Vectors

_ON_TOPIC = 0.35
_NAMES_THE_TOPIC = 0.3
_SAME_QUESTION_DISTANCE = 0.35
_PER_CALL = 16  # A question that is asked meanwhile waits for the cores behind one such batch.

# One report has mostly the last one's questions. They are kept by hash, so that no erased words stay in memory.
_embedded: TTLCache[tuple[str, bytes], Vectors] = TTLCache(4000, ttl=31 * 86_400)
_embedding = threading.Lock()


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


def group_by_meaning(questions: Sequence[str], embedder: Embedder) -> list[list[int]]:
    """The positions of questions that ask the same, largest group first."""
    if len(questions) < 2:
        return [[0]] if questions else []
    vectors = _vectors(questions, embedder)
    distances = 1 - vectors @ vectors.T
    merges = merges_of((distances + distances.T) / 2)
    groups = defaultdict(list)
    for at, group in enumerate(groups_within(merges, _SAME_QUESTION_DISTANCE)):
        groups[group].append(at)
    return sorted(groups.values(), key=len, reverse=True)


def _vectors(questions: Sequence[str], embedder: Embedder) -> Vectors:
    keys = {question: (embedder.name, hashlib.sha256(question.encode()).digest()) for question in questions}
    with _embedding:
        vectors = {question: vector for question, key in keys.items() if (vector := _embedded.get(key)) is not None}
        new = [question for question in keys if question not in vectors]
        for start in range(0, len(new), _PER_CALL):
            batch = new[start : start + _PER_CALL]
            for question, vector in zip(batch, embedder.embed(batch), strict=True):
                vectors[question] = _embedded[keys[question]] = vector
    return np.array([vectors[question] for question in questions])
