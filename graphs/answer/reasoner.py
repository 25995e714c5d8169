"""The few decisions that differ between the two modes. The graph is the same in both."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

from graphs.answer.outcome import Answered, Citation, Claim, NeedsDetail, Operation
from graphs.answer.question import Question
from graphs.answer.run import Scores
from knowledge.evidence import Evidence
from knowledge.ranking.fitted import BARS, Bars


@dataclass(frozen=True)
class GraderExample:
    question: str
    passage: str
    relevant: bool


@dataclass(frozen=True)
class Grading:
    """The admin's settings for what counts as relevant."""

    strictness: float = 0.5
    examples: Sequence[GraderExample] = ()
    fitted: Bars = BARS

    @property
    def bars(self) -> Bars:
        return self.fitted.at(self.strictness)


Found = Mapping[str, Sequence[Evidence]]
"""For each part of the question, what a search found, best first. Most questions have one part."""


@dataclass(frozen=True)
class Graded:
    relevant: list[Evidence]
    seen: list[Evidence]
    """All the evidence that a chat model was shown."""
    closest: list[Citation] = field(default_factory=list)
    """What to show when nothing is surely relevant."""
    is_doubtful: bool = False
    """Nothing has vouched for `relevant`, so if it does not answer, other words may find what does."""


@dataclass(frozen=True)
class Rewrite:
    search: str | None = None
    web_search: str | None = None
    """None for a question about the company."""
    ask_back: NeedsDetail | None = None


@dataclass(frozen=True)
class Support:
    evidence_id: str
    quote: str


@dataclass(frozen=True)
class Step:
    """A calculation that a model asks for."""

    operation: Operation
    operands: Sequence[str]
    on_a_weekend: Literal["earlier", "later"] | None = None


Role = Literal["answer", "condition", "step", "detail"]


@dataclass(frozen=True)
class DraftedClaim:
    text: str
    supports: Sequence[Support]
    role: Role = "answer"
    part: str = ""
    """Which of several things asked it answers, in the asker's words."""
    heading: str = ""
    working: Sequence[Step] = ()


@dataclass(frozen=True)
class Draft:
    """An answer that is not checked yet. Having no claims means that the evidence does not answer."""

    claims: Sequence[DraftedClaim] = ()
    sources_disagree: bool = False
    ask_back: NeedsDetail | None = None
    lookups: Sequence[tuple[str, str]] = ()
    """The tools that it wants to hear from first, each with a query."""
    quotations: Sequence[Citation] = ()
    """In place of claims: cut from the evidence by code, so there is nothing to check."""
    unanswered: Sequence[str] = ()
    is_summary: bool = False


@dataclass(frozen=True)
class Judgement:
    scores: Scores
    objection: str | None
    """Set when a claim says more than its quotes."""
    unsupported: Sequence[Claim] = ()


class Reasoner(Protocol):
    def grade(self, question: Question, found: Found) -> Graded: ...

    def rewrite(self, question: Question, document_languages: Sequence[str]) -> Rewrite: ...

    def draft(self, question: Question, evidence: dict[str, Evidence], critique: Sequence[str]) -> Draft: ...

    def judge(self, question: Question, answer: Answered) -> Judgement | None:
        """None when there is nothing but quotation to judge."""
