"""The outcomes of a question. The terminal, Slack and the benchmarks all render these values."""

from typing import Literal

from knowledge.evidence import Evidence
from knowledge.links import Link
from knowledge.value import Value

HandoverReason = Literal["nothing_found", "cannot_answer", "failed_checks", "low_score"]

_SURE = 2.0  # On the reranker's scale. Below it, about one quotation in three is from the wrong page.


class Citation(Value):
    evidence: Evidence
    quote: str
    """An unbroken span of the evidence."""

    @property
    def links(self) -> tuple[Link, ...]:
        """The document's own links in the quote."""
        return self.evidence.links_in(self.quote)


class Claim(Value):
    text: str
    """Empty when the quote itself is the answer."""
    citations: tuple[Citation, ...]


class Answered(Value):
    kind: Literal["answered"] = "answered"
    claims: tuple[Claim, ...]
    sources_disagree: bool = False

    @property
    def citations(self) -> list[Citation]:
        return list(dict.fromkeys(citation for claim in self.claims for citation in claim.citations))

    @property
    def is_quotation(self) -> bool:
        return not any(claim.text for claim in self.claims)

    @property
    def is_doubtful(self) -> bool:
        """True for a quotation with a middling score that no person has confirmed."""
        cited = (citation.evidence for citation in self.citations)
        return self.is_quotation and all(
            item.score is not None and item.score < _SURE and not item.confirmed_by for item in cited
        )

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


class Failed(Value):
    kind: Literal["failed"] = "failed"
    reason: Literal["empty", "too_long", "too_fast", "error"]


Outcome = Answered | NeedsDetail | HandedOver | Failed
