"""What is measured of each passage, for the fitted ranker to weigh."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from knowledge.evidence import Evidence
from knowledge.language.glossary import mentions, searchable
from knowledge.language.text import Language
from knowledge.models.encoders import Reranker
from knowledge.ranking.keywords import Keywords
from knowledge.ranking.wording import Wording

_SMOOTHING = 0.2  # Holding all of a question that says little is not much.


@dataclass
class Candidate:
    chunk_id: int
    evidence: Evidence
    language: Language
    signals: dict[str, float] = field(default_factory=dict)
    """By name. One that could not be measured is left out."""

    @cached_property
    def passage(self) -> str:
        return f"{self.evidence.heading}\n{self.evidence.text}"

    def add(self, name: str, value: float, wording: Wording) -> None:
        self.signals[name] = self.signals.get(name, 0) + wording.share * value


def add_rerankers(candidates: Sequence[Candidate], wordings: Sequence[Wording], reranker: Reranker) -> None:
    for language in ("en", "ja"):
        group = [candidate for candidate in candidates if candidate.language == language]
        is_english = all(wording.language == language == "en" for wording in wordings)
        name, model = ("english_reranker", reranker.english) if is_english else ("reranker", reranker)
        for wording in wordings:
            scores = model.score(wording.glossed(language), [candidate.passage for candidate in group])
            for candidate, score in zip(group, scores, strict=True):
                candidate.add(name, score, wording)


def add_subjects(candidates: Sequence[Candidate], wording: Wording, keywords: Keywords) -> None:
    """How many of the question's subjects the passage and its headings name. A rare one counts for more."""
    weights = {subject: keywords.weight_of_any(subject.en + subject.ja) for subject in wording.subjects}
    total = sum(weights.values())
    unknown = bool(weights) and min(weights.values()) == 1  # No document names any of them.

    def held(text: str) -> float:
        within = searchable(text) if weights else ""
        return sum(weight for subject, weight in weights.items() if mentions(subject, within))

    for candidate in candidates:
        in_passage = held(candidate.passage)
        candidate.add("subjects", in_passage / (total + _SMOOTHING), wording)
        candidate.add("subjects_lacked", (total - in_passage) / (total + _SMOOTHING), wording)
        candidate.add("subjects_unknown", unknown, wording)
        candidate.add("subjects_in_heading", held(candidate.evidence.heading) / (total + _SMOOTHING), wording)
