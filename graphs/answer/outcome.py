"""The outcomes of a question. The terminal, Slack and the benchmarks all render these values."""

from typing import Literal

from knowledge.evidence import Evidence
from knowledge.links import Link
from knowledge.value import Value

HandoverReason = Literal["nothing_found", "not_sure", "cannot_answer", "failed_checks", "low_score"]
Operation = Literal["add", "subtract", "multiply", "divide", "next_date", "next_in_cycle"]


class Citation(Value):
    evidence: Evidence
    quote: str
    """An unbroken span of the evidence."""
    part: str = ""
    """Which of several questions in one message it was chosen for."""
    is_runner_up: bool = False
    """Shown because it may help, and not as the answer."""

    @property
    def links(self) -> tuple[Link, ...]:
        """The document's own links in the quote."""
        return self.evidence.links_in(self.quote)


class Worked(Value):
    """One step of a calculation that code did."""

    operation: Operation
    operands: tuple[str, ...]
    """For the next date of a schedule, today comes first."""
    result: str
    skips_weekends: bool = False
    holidays: str | None = None
    """The place whose holidays it skips too."""


class Claim(Value):
    text: str
    """Empty when the quote itself is the answer."""
    citations: tuple[Citation, ...]
    heading: str = ""
    is_step: bool = False
    working: tuple[Worked, ...] = ()


class Answered(Value):
    kind: Literal["answered"] = "answered"
    claims: tuple[Claim, ...]
    sources_disagree: bool = False
    unanswered: tuple[str, ...] = ()
    """The parts of the question that it leaves open."""
    left_out: int = 0
    """How many details were dropped because they failed a check."""
    is_summary: bool = False

    @property
    def citations(self) -> list[Citation]:
        return list(dict.fromkeys(citation for claim in self.claims for citation in claim.citations))

    @property
    def is_quotation(self) -> bool:
        return not any(claim.text for claim in self.claims)

    @property
    def has_rivals(self) -> bool:
        """Whether several sources give the answer to one question, so that the reader has to weigh them."""
        found = (each for each in self.citations if each.evidence.score is not None and not each.is_runner_up)
        parts = [citation.part for citation in found if not citation.evidence.is_sequel]
        return self.sources_disagree or (self.is_quotation and len(set(parts)) < len(parts))

    @property
    def from_web(self) -> bool:
        return any(citation.evidence.tool == "web" for citation in self.citations)


class NeedsDetail(Value):
    kind: Literal["needs_detail"] = "needs_detail"
    question: str | None = None
    """The model's question back, if it wrote one."""


class HandedOver(Value):
    kind: Literal["handed_over"] = "handed_over"
    reason: HandoverReason
    draft: Answered | None = None
    """Held for review: its quotes are real, but the judge did not pass it."""
    closest: tuple[Citation, ...] = ()
    """Shown to the asker when it is not sure. No expert is told until they ask for one."""
    unanswered: tuple[str, ...] = ()
    """The parts of the question that none of the closest is for."""


class Failed(Value):
    kind: Literal["failed"] = "failed"
    reason: Literal["empty", "too_long", "too_fast", "error"]


Outcome = Answered | NeedsDetail | HandedOver | Failed
