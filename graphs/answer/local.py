"""Reasoning with the local models alone: the answer is a quotation, or there is none."""

from collections.abc import Sequence
from dataclasses import dataclass

from graphs.answer.outcome import Answered
from graphs.answer.question import Question
from graphs.answer.reasoner import Draft, Graded, Grading, Rewrite, Support
from knowledge.documents.index import standalone
from knowledge.evidence import Evidence
from knowledge.models.encoders import Reranker
from knowledge.text import sentence_spans

_ENOUGH = -1.0
_ABOUT_EQUAL = 1.0
_QUOTE_CHARACTERS = 300


@dataclass(frozen=True)
class LocalReasoner:
    reranker: Reranker
    grading: Grading

    def grade(self, question: Question, found: Sequence[Evidence]) -> Graded:
        enough = _ENOUGH + 8 * (self.grading.strictness - 0.5)
        relevant = [evidence for evidence in found if evidence.score is None]
        passing = [evidence for evidence in found if evidence.score is not None and evidence.score >= enough]
        if passing:
            best = passing[0]
            rivals = [
                evidence
                for evidence in passing
                if (evidence.document, evidence.title) != (best.document, best.title)
                and (best.score or 0) - (evidence.score or 0) <= _ABOUT_EQUAL
            ]
            relevant += [best, *rivals[:1]]
        return Graded(relevant, relevant)

    def rewrite(self, question: Question, document_languages: Sequence[str]) -> Rewrite:
        return Rewrite()

    def draft(self, question: Question, evidence: dict[str, Evidence], critique: Sequence[str]) -> Draft:
        asked = standalone(question.query())
        return Draft([("", [Support(name, self._answering_part(asked, item))]) for name, item in evidence.items()])

    def judge(self, question: Question, answer: Answered) -> None:
        return None

    def _answering_part(self, asked: str, evidence: Evidence) -> str:
        """The best sentence or row, and as many of the next as keep the quote short."""
        spans = sentence_spans(evidence.text)
        if evidence.score is None or evidence.confirmed_by or len(spans) == 1:
            return evidence.text
        scores = self.reranker.score(asked, [evidence.text[start:end] for start, end in spans])
        best = scores.index(max(scores))
        start, end = spans[best]
        for _, next_end in spans[best + 1 :]:
            if next_end - start > _QUOTE_CHARACTERS or " | " in evidence.text[start:end]:
                break
            end = next_end
        return evidence.text[start:end]
