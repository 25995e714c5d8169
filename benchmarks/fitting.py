"""Logistic regression, for the weights that Jibiki ships."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit, log_softmax

Floats = NDArray[np.float64]

_FEW_COEFFICIENTS = 50  # Up to here the fit can afford a full matrix of curvatures, which ends nearer the optimum.


def fit_logistic(
    blocks: Sequence[Any],
    targets: ArrayLike,
    penalty: ArrayLike,
    *,
    weights: ArrayLike = 1,
    offsets: ArrayLike = 0,
    most_steps: int = 15_000,
) -> Floats:
    """A coefficient for each column of `blocks`, which are dense or sparse matrices that stand side by side.

    `targets` is each row's probability. With a column for each of several kinds, so is the result.
    Half of `penalty` times a coefficient's square is added to the loss; it may differ by column.
    `weights` says how much each row counts, and `offsets` are added to the rows' log-odds.
    """
    truth = np.asarray(targets, float)
    edges = np.cumsum([block.shape[1] for block in blocks])
    shape = (edges[-1], *truth.shape[1:])
    by_row = (-1,) + (1,) * (truth.ndim - 1)
    weight, shrinking = np.asarray(weights, float).reshape(by_row), np.asarray(penalty, float).reshape(by_row)

    def loss(flat: Floats) -> tuple[float, Floats]:
        fitted = flat.reshape(shape)
        parts = (block @ part for block, part in zip(blocks, np.split(fitted, edges[:-1]), strict=True))
        odds = sum(parts, np.asarray(offsets, float))
        if truth.ndim == 1:
            errors, chances = np.logaddexp(0, odds) - truth * odds, expit(odds)
        else:
            logs = log_softmax(odds, axis=1)
            errors, chances = -truth * logs, np.exp(logs)
        slope = np.concatenate([block.T @ (weight * (chances - truth)) for block in blocks]) + shrinking * fitted
        return (weight * errors).sum() + (shrinking * fitted**2).sum() / 2, slope.ravel()

    start = np.zeros(shape).ravel()
    method = "BFGS" if len(start) <= _FEW_COEFFICIENTS else "L-BFGS-B"
    return np.reshape(minimize(loss, start, jac=True, method=method, options={"maxiter": most_steps}).x, shape)


def fit_weights(dense, cues, truth, names, penalty, cue_weight):
    """A row of weights for each column of `dense`, then for each of `names`. `truth` has a 1 under each row's kind.

    Rare kinds count for more, by the root of how rare they are.
    """
    column = {cue: at for at, cue in enumerate(names)}
    cells = [(cue_weight(row), at, column[cue]) for at, row in enumerate(cues) for cue in row if cue in column]
    values, rows, columns = zip(*cells, strict=True)
    cued = sparse.csr_matrix((values, (rows, columns)), shape=(len(cues), len(names)))
    weights = truth @ (len(cues) / truth.shape[1] / truth.sum(0)) ** 0.5
    return fit_logistic([dense, cued], truth, penalty, weights=weights, most_steps=120)
