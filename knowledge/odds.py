"""Between probabilities and log-odds. SciPy has these too, but takes 0.2 s and 17 MB to import."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray


def expit(log_odds: float) -> float:
    return 1 / (1 + math.exp(min(-log_odds, 700)))


def logit(probability: float) -> float:
    if probability in (0, 1):
        return math.inf if probability else -math.inf
    return math.log(probability / (1 - probability))


def softmax(scores: Sequence[float] | NDArray[np.float64]) -> NDArray[np.float64]:
    weights: NDArray[np.float64] = np.exp(np.subtract(scores, np.max(scores)))
    weights /= weights.sum()
    return weights
