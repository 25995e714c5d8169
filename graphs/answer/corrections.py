"""An expert's correction goes ahead of the page that it corrects."""

from collections.abc import Sequence

from knowledge.evidence import Evidence
from knowledge.language.terms import terms
from knowledge.learned.answers import SAME_QUESTION_SCORE

_FAR_AHEAD = 4.0  # So far that the page is not shown beside it.
_JUST_AHEAD = 0.5
_BEHIND = -1.0
_MAY_FIT = 0.1
_SAME_WORDS = 0.8


def with_corrections(found: Sequence[Evidence]) -> list[Evidence]:
    """For its own question a correction stands alone. For any other that finds the wrong words, it stands beside."""
    changed: dict[Evidence, dict[str, object]] = {}
    scored = [item for item in found if item.score is not None]
    for correction in (item for item in scored if item.corrects):
        best = max((item for item in scored if item is not correction), key=_score, default=None)
        if best and _score(correction) >= SAME_QUESTION_SCORE:
            changed[correction] = {"score": max(_score(correction), _score(best) + _FAR_AHEAD)}
            changed |= {item: {"replaced_by": correction.title} for item in scored if _is_its_page(item, correction)}
        elif best and _is_its_page(best, correction) and _says_what_was_wrong(best, correction):
            lead = _JUST_AHEAD if correction.probability >= _MAY_FIT else _BEHIND
            changed[correction] = {"score": max(_score(correction), _score(best) + lead)}
    return [item.model_copy(update=changed[item]) if item in changed else item for item in found]


def _score(evidence: Evidence) -> float:
    return evidence.score or 0


def _is_its_page(item: Evidence, correction: Evidence) -> bool:
    page = correction.corrects
    return page is not None and item.tool == "documents" and page.document == item.document


def _says_what_was_wrong(item: Evidence, correction: Evidence) -> bool:
    wrong = set(terms(correction.corrects.quote if correction.corrects else ""))
    return len(wrong.intersection(terms(item.text))) >= _SAME_WORDS * len(wrong)
