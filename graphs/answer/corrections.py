"""A saved answer leads for its own question, and a correction goes ahead of the words that it corrects."""

from collections.abc import Sequence

from knowledge.evidence import Evidence
from knowledge.language.terms import terms
from knowledge.learned.answers import SAME_QUESTION_SCORE

_FAR_AHEAD = 4.0  # So far that the page is not shown beside it.
_AHEAD = 1.5
_JUST_AHEAD = 0.5
_BEHIND = -1.0
_LIKELY = 0.7
_MAY_FIT = 0.1
_SAME_WORDS = 0.8


def with_corrections(found: Sequence[Evidence]) -> list[Evidence]:
    pages = [item for item in found if item.tool == "documents"]
    if not pages:
        return list(found)
    best = max(pages, key=_score)
    changed: dict[Evidence, dict[str, object]] = {}
    for saved in sorted((item for item in found if item.tool == "learned"), key=_score, reverse=True):
        wrong = [page for page in pages if _is_corrected(page, saved)]
        if _score(saved) >= SAME_QUESTION_SCORE:
            # The question may only look the same, so a likely page that nobody has corrected stays in sight.
            stands_alone = best in wrong or best.probability < _LIKELY
            score = max(_score(saved), _score(best) + _FAR_AHEAD) if stands_alone else _score(best) + _AHEAD
            changed[saved] = {"score": score + _score(saved) / 100}
            changed |= {page: {"replaced_by": saved.title} for page in wrong}
        elif best in wrong:
            lead = _JUST_AHEAD if saved.probability >= _MAY_FIT else _BEHIND
            changed[saved] = {"score": max(_score(saved), _score(best) + lead)}
    return [item.model_copy(update=changed[item]) if item in changed else item for item in found]


def _score(evidence: Evidence) -> float:
    return evidence.score or 0


def _is_corrected(page: Evidence, saved: Evidence) -> bool:
    if not saved.corrects or saved.corrects.document != page.document:
        return False
    wrong = set(terms(saved.corrects.quote))
    return len(wrong.intersection(terms(page.text))) >= _SAME_WORDS * len(wrong)
