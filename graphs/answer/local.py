"""Reasoning with the local models alone: the answer is a quotation, or there is none."""

from collections.abc import Sequence
from dataclasses import dataclass

from graphs.answer.excerpt import answering_part
from graphs.answer.outcome import Answered
from graphs.answer.question import Question
from graphs.answer.reasoner import Draft, Graded, Grading, Rewrite, Support
from knowledge.evidence import Evidence
from knowledge.language.questions import standalone
from knowledge.models.encoders import Reranker

_ENOUGH = -1.0
_ABOUT_EQUAL = 1.0


def least_score(strictness: float) -> float:
    """What a passage must score to be quoted."""
    return _ENOUGH + 8 * (strictness - 0.5)


@dataclass(frozen=True)
class LocalReasoner:
    reranker: Reranker
    grading: Grading

    def grade(self, question: Question, found: Sequence[Evidence]) -> Graded:
        enough = least_score(self.grading.strictness)
        relevant = [evidence for evidence in found if evidence.score is None]
        passing = [evidence for evidence in found if evidence.score is not None and evidence.score >= enough]
        if passing:
            best, *others = sorted(passing, key=_score, reverse=True)
            relevant += [best, *_rivals(best, others)[:1]]
        return Graded(relevant, relevant)

    def rewrite(self, question: Question, document_languages: Sequence[str]) -> Rewrite:
        return Rewrite()

    def draft(self, question: Question, evidence: dict[str, Evidence], critique: Sequence[str]) -> Draft:
        asked = standalone(question.query())
        return Draft([("", [Support(name, self._quote(asked, item))]) for name, item in evidence.items()])

    def judge(self, question: Question, answer: Answered) -> None:
        return None

    def _quote(self, asked: str, evidence: Evidence) -> str:
        if evidence.score is None or evidence.confirmed_by:
            return evidence.text
        return answering_part(asked, evidence, self.reranker)


def _score(evidence: Evidence) -> float:
    return evidence.score or 0


def _rivals(best: Evidence, others: Sequence[Evidence]) -> list[Evidence]:
    """Passages about as good as the best. Other documents come first, because they may say something else."""
    elsewhere = [other for other in others if (other.document, other.title) != (best.document, best.title)]
    # Between two clear answers, a few points mean little.
    margin = max(_ABOUT_EQUAL, _score(best) / 3)
    rivals = [other for other in elsewhere if _score(best) - _score(other) <= margin]
    rivals += [other for other in others if _score(best) - _score(other) <= _ABOUT_EQUAL]
    return [rival for rival in rivals if rival.text != best.text]
