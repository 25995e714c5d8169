"""A saved answer leads for its own question, and a correction goes ahead of the words that it corrects."""

from collections.abc import Sequence

from knowledge.evidence import Evidence
from knowledge.language.terms import terms
from knowledge.language.text import sentence_spans
from knowledge.learned.answers import SAME_QUESTION_SCORE
from knowledge.models.encoders import Reranker

_FAR_AHEAD = 4.0  # So far that the page is not shown beside it.
_AHEAD = 1.5
_LEVEL = 0.5  # Both are then given as answers, with their dates: the page may have been written since.
_LIKELY = 0.7
_SAME_WORDS = 0.8


def with_corrections(asked: str, found: Sequence[Evidence], reranker: Reranker) -> list[Evidence]:
    pages = [item for item in found if item.tool == "documents"]
    if not pages:
        return list(found)
    best = max(pages, key=_score)
    changed: dict[Evidence, dict[str, object]] = {}
    for saved in sorted((item for item in found if item.tool == "learned"), key=_score, reverse=True):
        wrong = [page for page in pages if _is_corrected(page, saved)]
        # A page that was edited since may be newer than its correction, so the reader must see both.
        is_overruled = bool(saved.corrects and not saved.corrects.has_changed)
        marks: dict[str, object] = {"is_corrected": is_overruled}
        if _score(saved) >= SAME_QUESTION_SCORE:
            # The question may only look the same, so a likely page that nobody has corrected stays in sight.
            stands_alone = (best in wrong and is_overruled) or best.probability < _LIKELY
            lead = _AHEAD if saved.corrects else _LEVEL
            score = max(_score(saved), _score(best) + _FAR_AHEAD) if stands_alone else _score(best) + lead
            changed[saved] = {"score": score + _score(saved) / 100}
            marks |= {"replaced_by": saved.title} if is_overruled else {}
        elif best in wrong and _want_the_same_words(asked, saved.title, best, reranker):
            changed[saved] = {"score": _score(best) + _AHEAD}
        elif best in wrong or (saved.corrects and best.probability >= _LIKELY):
            behind = _score(best) - _AHEAD
            changed[saved] = {"score": behind if best in wrong else min(_score(saved), behind)}
        changed |= {page: changed.get(page, {}) | marks for page in wrong}
    return [item.model_copy(update=changed[item]) if item in changed else item for item in found]


def _want_the_same_words(asked: str, corrected: str, passage: Evidence, reranker: Reranker) -> bool:
    """Whether both questions are best answered by the same sentence of the passage."""
    sentences = [passage.text[start:end] for start, end in sentence_spans(passage.text)]
    if len(sentences) < 2:
        return True
    one, other = (reranker.score(question, sentences) for question in (asked, corrected))
    return one.index(max(one)) == other.index(max(other))


def _score(evidence: Evidence) -> float:
    return evidence.score or 0


def _is_corrected(page: Evidence, saved: Evidence) -> bool:
    if not saved.corrects or saved.corrects.document != page.document:
        return False
    wrong = set(terms(saved.corrects.quote))
    return len(wrong.intersection(terms(page.text))) >= _SAME_WORDS * len(wrong)
