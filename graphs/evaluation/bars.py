"""Fits the bars for "sure" and "closest" to labelled questions."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from graphs.answer.reasoner import Grading
from graphs.evaluation.figures import Rate
from graphs.evaluation.results import Result
from knowledge.odds import expit
from knowledge.ranking.fitted import Bars
from knowledge.value import Value

# Above the 85% that is wanted, since a bar fitted to some questions does less well on the next ones.
_RIGHT = 0.87
_FOUND_AND_WITHHELD = 0.03
_FEWEST_ANSWERABLE = 20
_FEWEST_UNANSWERABLE = 10
_NOTICEABLE = 0.03
_MOST_STEPS = 5000


class Suggestion(Value):
    sure: float
    closest: float
    """Both are for the strictness that is set."""
    right: Rate
    outright: Rate
    differs: bool


def fit_bars(results: Sequence[Result]) -> Bars:
    """The lowest bar above which answers are right enough; and the highest that hides next to no right page."""
    steps = [step / 100 for step in range(1, 100)]
    found = [_probability(result) for result in results if result.found]
    closest = float(np.quantile(found or [0], _FOUND_AND_WITHHELD, method="lower"))
    scored = [result for result in results if result.score is not None]
    given, chances = np.array([_probability(result) for result in scored]), _chances_of_being_right(scored)
    # Below even odds nothing is sure, however few of the questions at hand would go wrong.
    sure = next((step for step in steps[49:] if (chances[given >= step] - _RIGHT).sum() >= 0), steps[-1])
    return Bars(sure=sure, closest=max((step for step in steps if step <= min(closest, sure / 3)), default=steps[0]))


def suggest_bars(results: Sequence[Result], grading: Grading) -> Suggestion | None:
    """Replays a run with local models. None if it has too few questions of either kind to tell."""
    answerable = [result for result in results if result.found is not None]
    unanswerable = [result for result in results if result.refused is not None]
    if len(answerable) < _FEWEST_ANSWERABLE or len(unanswerable) < _FEWEST_UNANSWERABLE:
        return None
    bars = fit_bars(answerable + unanswerable)
    to_set = bars.at(1 - grading.strictness)  # Undoes the strictness, which will be applied on top.
    return Suggestion(
        sure=float(f"{to_set.sure:.3g}"),
        closest=float(f"{to_set.closest:.3g}"),
        right=_right(answerable + unanswerable, bars.sure),
        outright=Rate.of(_probability(result) >= bars.sure for result in answerable),
        differs=max(abs(bars.sure - grading.bars.sure), abs(bars.closest - grading.bars.closest)) > _NOTICEABLE,
    )


def _chances_of_being_right(results: Sequence[Result]) -> NDArray[np.float64]:
    """By a logistic curve. Counting would stop at the first lucky run, and one question could move the bar far."""
    scores = np.array([result.score for result in results], float)
    return calibrated(scores, np.array([_is_right(result) for result in results], float))


def calibrated(scores: NDArray[np.float64], is_right: NDArray[np.float64]) -> NDArray[np.float64]:
    """Stretches and shifts the log-odds to fit, with a penalty of an eighth of each change's square."""
    inputs = np.stack([scores, np.ones_like(scores)], axis=1)
    # Newton's method, but with the steepest curvature that the loss can have, so that no step overshoots.
    step = np.linalg.inv(inputs.T @ inputs + np.eye(2)) * 4
    change = np.zeros(2)
    for _ in range(_MOST_STEPS):
        chances: NDArray[np.float64] = np.exp(-np.logaddexp(0, -(scores + inputs @ change)))
        change -= step @ (inputs.T @ (chances - is_right) + change / 4)
    return chances


def _right(results: Sequence[Result], sure: float) -> Rate:
    given = (result for result in results if _probability(result) >= sure)
    return Rate.of(map(_is_right, given))


def _is_right(result: Result) -> bool:
    return bool(result.found) and result.retrieved[0] in result.expected.documents


def _probability(result: Result) -> float:
    return 0 if result.score is None else expit(result.score)
