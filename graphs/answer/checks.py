"""What code verifies before any model's words are shown."""

from dataclasses import dataclass
from typing import Literal

from graphs.answer.outcome import Answered, Citation, Claim, NeedsDetail
from graphs.answer.question import Question
from graphs.answer.reasoner import Draft
from graphs.checks.quotes import find_quote
from graphs.checks.values import unsourced_addresses, unsourced_figures, unsourced_values
from knowledge.evidence import Evidence
from knowledge.links import spelled_out

_LONGEST_QUESTION_BACK = 300

Code = Literal[
    "no_quote", "unknown_id", "false_quote", "unsourced_number", "unsourced_link", "unsourced_name", "unfaithful"
]
_CODES: dict[str, Code] = {"number": "unsourced_number", "link": "unsourced_link", "name": "unsourced_name"}


@dataclass(frozen=True)
class Fault:
    code: Code
    critique: str
    """Tells the model what to mend in its second draft."""


def check_draft(draft: Draft, evidence: dict[str, Evidence], question: Question) -> Answered | list[Fault]:
    claims = [Claim(text="", citations=(citation,)) for citation in draft.quotations]
    faults = []
    for text, supports in draft.claims:
        citations = []
        for support in supports:
            source = evidence.get(support.evidence_id)
            if source is None:
                faults.append(Fault("unknown_id", f"There is no evidence {support.evidence_id}."))
            elif quote := find_quote(support.quote, source.text):
                citations.append(Citation(evidence=source, quote=quote))
            else:
                faults.append(Fault("false_quote", f"{support.evidence_id} does not say: {support.quote}"))
        if not supports:
            faults.append(Fault("no_quote", f"This has no quote: {text}"))
        elif len(citations) == len(supports):
            claims.append(Claim(text=text, citations=tuple(citations)))
            faults += _unsourced_faults(claims[-1], question)
    return faults or Answered(
        claims=tuple(claims), sources_disagree=draft.sources_disagree, unanswered=tuple(draft.unanswered)
    )


def question_back(written: str | None, question: Question) -> NeedsDetail:
    """The model's question if it holds nothing new that could pass for a fact; otherwise our own wording."""
    said = "\n".join([*(turn.text for turn in question.history), question.text])
    if not written or len(written) > _LONGEST_QUESTION_BACK or unsourced_addresses(written, ""):
        return NeedsDetail()
    if unsourced_figures(written, said) or not written.strip().endswith(("?", "？", "か。", "ください。")):
        return NeedsDetail()
    return NeedsDetail(question=written.strip())


def _unsourced_faults(claim: Claim, question: Question) -> list[Fault]:
    # Only the quotes count for a figure, since one elsewhere in the passage may be about something else.
    quoted = "\n".join(f"{citation.evidence.heading}\n{citation.quote}" for citation in claim.citations)
    context = "\n".join(spelled_out(each.evidence.text, each.evidence.links) for each in claim.citations)
    stated = claim.text
    for citation in claim.citations:
        if citation.evidence.dated:
            stated = stated.replace(citation.evidence.dated.isoformat(), "")
    found = unsourced_values(stated, quoted, asked="\n".join(question.own_words), context=context)
    return [
        Fault(code, f"The quotes do not give {', '.join(written)} as this does: {claim.text}")
        for kind, code in _CODES.items()
        if (written := [f"“{each.written}”" for each in found if each.kind == kind])
    ]
