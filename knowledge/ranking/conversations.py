"""Places what was said in a channel among the pages. A page's score is never touched.

The numbers are set, not fitted, with `benchmarks/channel.py` as a check.
"""

from collections.abc import Sequence

from knowledge.evidence import Evidence, Query
from knowledge.language.terms import terms
from knowledge.ranking.editions import likeness
from knowledge.ranking.fitted import Ranker
from knowledge.ranking.signals import Candidate

# From a passage's fit to its odds. The pages' own scale asks whether the best passages agree on one page, which five
# threads with the same answer do not.
_SLOPE, _BIAS, _SUREST = 1.5, 2.5, 4.0
_MAY_COVER_IT = -0.5
_ON_ONE_POINT = 0.4
_AS_GOOD = 1.5
_BEHIND = 0.75  # Shown beside the other, but never as an answer of equal rank.
_JUST_BEHIND = 0.001  # Where the page is a guess, no further guess comes between them.
_OUT_OF_SIGHT = 4.0


def among_pages(pages: Sequence[Evidence], said: Sequence[Candidate], ranker: Ranker) -> list[Evidence]:
    """`pages` are ranked already. Best first."""
    fits = sorted(zip(ranker.fits(said), said, strict=True), key=lambda pair: -pair[0])
    threads = [_scored(each.evidence, min(_SLOPE * fit + _BIAS, _SUREST)) for fit, each in fits]
    in_force = [page for page in pages if not page.is_outdated and page.probability >= ranker.bars.closest]
    placed = [_behind_the_policy(each, in_force, ranker.bars.sure) for each in _latest_first(threads)]
    return sorted([*pages, *placed], key=lambda each: -_score(each))


def is_the_question(said: Evidence, query: Query) -> bool:
    """A message that is put to Jibiki may have been indexed already, and is no answer to itself."""
    words = set(terms(said.text))
    return bool(words) and any(words <= set(terms(asked)) for asked in (query.message or query.text, *query.earlier))


def _latest_first(threads: Sequence[Evidence]) -> list[Evidence]:
    """Of those that fit as well as the best and are on its point, the latest leads."""
    if not threads:
        return []
    best = threads[0]
    alike = [each for each in threads if _score(best) - _score(each) <= _AS_GOOD and _is_on_one_point(each, best)]
    latest = max(alike or [best], key=lambda each: each.said.on.toordinal() if each.said else 0)
    top = _score(best)
    others = (
        _scored(each, min(_score(each), top - _BEHIND)) if each in alike else each
        for each in threads
        if each is not latest
    )
    return [_scored(latest, top), *others]


def _behind_the_policy(thread: Evidence, pages: Sequence[Evidence], sure: float) -> Evidence:
    """A thread's title is a question in people's own words, so it would beat the very page that answers that."""
    for page in pages:
        is_on_its_point = _is_on_one_point(page, thread)
        if is_on_its_point or _score(page) >= _MAY_COVER_IT:
            is_overtaken = (
                is_on_its_point and page.edition.date and page.dated and thread.said and page.dated > thread.said.on
            )
            gap = _OUT_OF_SIGHT if is_overtaken else _BEHIND if page.probability >= sure else _JUST_BEHIND
            return _scored(thread, min(_score(thread), _score(page) - gap))
    return thread


def _is_on_one_point(first: Evidence, second: Evidence) -> bool:
    one, other = (each.model_copy(update={"section": each.heading}) for each in (first, second))
    return likeness(one, other) >= _ON_ONE_POINT


def _score(evidence: Evidence) -> float:
    return evidence.score or 0


def _scored(evidence: Evidence, score: float) -> Evidence:
    return evidence.model_copy(update={"score": score})
