"""Puts an answer together from the claims that passed, unless leaving the others out would mislead."""

import re
from collections.abc import Mapping, Sequence

from graphs.answer.outcome import Answered, Claim
from graphs.answer.question import Question
from graphs.answer.reasoner import Draft
from knowledge.language.terms import is_content, terms
from knowledge.language.text import fold

# Whatever role a model gives it, a claim with one of these limits the others.
_LIMITS = re.compile(
    r"\b(?:unless|except|only|however|but|not|no|never|cannot|must|provided)\b|n['’]t\b"
    r"|ただし|但し|なお|しかし|除[きく]|限[りる]|のみ|ません|対象外|必要|必須"
)


def assembled(draft: Draft, passed: Mapping[int, Claim], *, may_leave_open: bool) -> Answered | None:
    """`passed` is by position in the draft. None if the answer cannot stand without the rest.

    A detail may simply go, and in the end so may a further answer. Anything else takes
    with it the part of the question that it is for, which is then open.
    """
    failed = [claim for at, claim in enumerate(draft.claims) if at not in passed]
    may_go = ("detail", "answer") if may_leave_open else ("detail",)
    firsts = {claim.part: claim for claim in reversed(draft.claims)}
    lost = {
        claim.part
        for claim in failed
        if claim.role not in may_go
        or claim is firsts[claim.part]
        or draft.sources_disagree
        or _LIMITS.search(fold(claim.text))
    }
    kept = [claim for at, claim in passed.items() if draft.claims[at].part not in lost]
    is_split = may_leave_open and all(claim.part for claim in draft.claims)
    if (lost and not is_split) or not (kept or draft.quotations):
        return None
    # The edition in force comes first, whichever the model began with.
    kept.sort(key=lambda claim: all(citation.evidence.is_outdated for citation in claim.citations))
    still_open = [*draft.unanswered, *(claim.part for claim in draft.claims if claim.part in lost)]
    return Answered(
        claims=(*(Claim(text="", citations=(citation,)) for citation in draft.quotations), *kept),
        sources_disagree=draft.sources_disagree,
        unanswered=tuple(dict.fromkeys(still_open)),
        left_out=sum(claim.part not in lost for claim in failed),
        is_summary=draft.is_summary,
    )


def in_askers_words(parts: Sequence[str], question: Question) -> list[str]:
    """A model points at a part of the message, and what is shown is cut from the message."""
    found = []
    for part in filter(None, (part.strip() for part in parts)):
        if own := re.search(r"\s*".join(map(re.escape, part[:300].split())), question.text, re.IGNORECASE):
            found.append(own[0])
        else:
            words = set(filter(is_content, terms(part)))
            found.append(max(question.parts(), key=lambda each: len(words.intersection(terms(each)))))
    return found
