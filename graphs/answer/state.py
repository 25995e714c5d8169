import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Annotated

from graphs.answer.fault import Fault
from graphs.answer.outcome import Answered, Citation, HandoverReason, Outcome
from graphs.answer.question import Question
from graphs.answer.reading import ReadPage
from graphs.answer.reasoner import Draft, Found, Reasoner, Rewrite
from graphs.answer.run import Scores
from graphs.tools import Tool
from knowledge.evidence import Evidence
from knowledge.models.encoders import Reranker
from knowledge.store.schema import now
from knowledge.web import Web


@dataclass(frozen=True)
class Services:
    reasoner: Reasoner
    tools: Sequence[Tool]
    reranker: Reranker
    web: Web | None
    document_languages: Callable[[], Sequence[str]]
    can_redraft: Callable[[], bool] = lambda: True
    read_page: ReadPage = lambda evidence: ()
    depth: int | None = None
    """How many passages a search should return, if not the usual number."""
    today: date = field(default_factory=lambda: now().date())
    holidays: str | None = None


@dataclass
class AnswerInput:
    question: Question


@dataclass
class AnswerState(AnswerInput):
    found: Found = field(default_factory=dict)
    """By the latest search."""
    closest: list[Citation] = field(default_factory=list)
    relevant: list[Evidence] = field(default_factory=list)
    is_doubtful: bool = False
    rewritten: Rewrite | None = None
    web_search: str | None = None
    drafted: Draft | None = None
    checks: int = 0
    critique: list[Fault] = field(default_factory=list)
    held: Answered | None = None
    scores: Scores | None = None
    reason: HandoverReason = "nothing_found"
    outcome: Outcome | None = None

    lookups: Annotated[list[str], operator.add] = field(default_factory=list)
    searches: Annotated[list[str], operator.add] = field(default_factory=list)
    all_found: Annotated[list[Evidence], operator.add] = field(default_factory=list)
    seen: Annotated[list[Evidence], operator.add] = field(default_factory=list)
    faults: Annotated[list[Fault], operator.add] = field(default_factory=list)
    unchecked: Annotated[list[str], operator.add] = field(default_factory=list)

    @property
    def evidence(self) -> dict[str, Evidence]:
        """What a draft may cite, by id."""
        return {f"e{number}": evidence for number, evidence in enumerate(self.relevant, 1)}
