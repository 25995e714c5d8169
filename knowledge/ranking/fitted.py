"""Turns signals into the odds that a passage answers. `benchmarks/ranker.py` fits the numbers in `fitted.json`."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from knowledge.evidence import Evidence
from knowledge.odds import expit, logit, softmax
from knowledge.ranking.signals import Candidate
from knowledge.value import Value

FILE = Path(__file__).with_suffix(".json")

_NEARBY = 60  # Passages. A whole handbook in one file is not one page.
# Set, not fitted: the handbooks of the fit cover nearly every subject. A small one does not, and then its page on
# paid leave is by far the best there is on parental leave.
_UNKNOWN_SUBJECT = -1.5
_UNRELATED = 0.25  # An English cosine.
# Set too, since each handbook of the fit is in one language. Given both, an asker would rather read their own.
_OTHER_LANGUAGE = -1.0
_RERANKER_IS_SURE = 5.0
_STRICTNESS_RANGE = 6.0


class Linear(Value):
    weights: dict[str, float]
    bias: float

    def of(self, signals: Mapping[str, float]) -> float:
        return self.bias + sum(weight * signals[name] for name, weight in self.weights.items())


class Bars(Value):
    """Probabilities. From `sure` up a passage is the answer; from `closest` up it is worth showing."""

    sure: float
    closest: float

    def at(self, strictness: float) -> "Bars":
        shift = _STRICTNESS_RANGE * (strictness - 0.5)
        return Bars(sure=expit(logit(self.sure) + shift), closest=expit(logit(self.closest) + shift))


class Ranker(Value):
    orders: tuple[Linear, ...]
    """Each gives the log-odds that a passage holds the answer. The first that has all its signals is used."""
    confidence: Linear
    """Gives the log-odds that the best passage is on a right page, from `standing`."""
    bars: Bars

    def ranked(self, candidates: Sequence[Candidate]) -> list[Evidence]:
        """Best first. The best is scored by the confidence, and each of the others by how far it is behind."""
        if not candidates:
            return []
        fits = self.fits(candidates)
        shift = self.confidence.of(standing(candidates, fits)) - max(fits)
        shift += _UNKNOWN_SUBJECT * max(candidates[0].signals["subjects_unknown"], _is_unrelated(candidates, fits))
        order = sorted(range(len(fits)), key=lambda at: -fits[at])
        return [candidates[at].evidence.model_copy(update={"score": fits[at] + shift}) for at in order]

    def worth_reranking(self, candidates: Sequence[Candidate], count: int) -> list[Candidate]:
        """The reranker is slow. Among English passages the other signals choose better for it than fused ranks do."""
        order, unread = self.orders[0], {"english_reranker": 0.0}
        if all(
            order.weights.keys() <= {*each.signals, *unread} and not each.signals["other_language"]
            for each in candidates
        ):
            candidates = sorted(candidates, key=lambda each: -order.of(each.signals | unread))
        return list(candidates[:count])

    def fits(self, candidates: Sequence[Candidate]) -> list[float]:
        has_choice = not all(each.signals["other_language"] for each in candidates)
        return [
            next(order for order in self.orders if order.weights.keys() <= each.signals.keys()).of(each.signals)
            + _OTHER_LANGUAGE * each.signals["other_language"] * has_choice
            for each in candidates
        ]


def standing(candidates: Sequence[Candidate], fits: Sequence[float]) -> dict[str, float]:
    """The best candidate's signals, and how far the others agree on where the answer is."""
    best = candidates[int(np.argmax(fits))]
    read = best.signals.get("english_reranker", best.signals.get("reranker", 0))
    # The last share is for "none of these", which a small index would otherwise never get. It shrinks when the
    # reranker is sure, as it is of an error code that no other signal knows.
    shares = softmax([*fits, -1.0 - max(read - _RERANKER_IS_SURE, 0) / 2])[:-1]
    agreement = sum(share for share, each in zip(shares, candidates, strict=True) if _is_near(each, best))
    return best.signals | {
        "either_reranker": read,
        "agreement": logit(0.98 * agreement + 1e-9),
    }


def _is_unrelated(candidates: Sequence[Candidate], fits: Sequence[float]) -> bool:
    """The same as an unknown subject, for one that the glossary lacks."""
    best = candidates[int(np.argmax(fits))].signals
    return "english_reranker" in best and not best["subjects"] and best.get("english_meaning", 1) < _UNRELATED


def _is_near(first: Candidate, second: Candidate) -> bool:
    one, other = first.evidence, second.evidence
    return one.document == other.document and abs((one.position or 0) - (other.position or 0)) <= _NEARBY


def odds_from_reranker(score: float) -> float:
    """For a text that only the reranker has read, such as a web page: it is sure from about -1 up."""
    return 2 + 0.7 * score


RANKER = Ranker.model_validate_json(FILE.read_bytes())
BARS = RANKER.bars
