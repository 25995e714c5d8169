"""Multinomial logistic regression over a few dense figures and many sparse cues."""

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import log_softmax


def fit_weights(dense, cues, truth, names, penalty, cue_weight):
    """A row of weights for each column of `dense`, then for each of `names`. `truth` has a 1 under each row's kind.

    Rare kinds count for more, by the root of how rare they are.
    """
    column = {cue: at for at, cue in enumerate(names)}
    cells = [(cue_weight(row), at, column[cue]) for at, row in enumerate(cues) for cue in row if cue in column]
    values, rows, columns = zip(*cells, strict=True)
    cued = sparse.csr_matrix((values, (rows, columns)), shape=(len(cues), len(names)))
    kinds, split = truth.shape[1], dense.shape[1]
    weight = (truth @ (len(cues) / kinds / truth.sum(0)) ** 0.5)[:, None]

    def loss(flat):
        weights = flat.reshape(-1, kinds)
        logs = log_softmax(dense @ weights[:split] + cued @ weights[split:], axis=1)
        error = weight * (np.exp(logs) - truth)
        slope = np.vstack([dense.T @ error, cued.T @ error]) + penalty * weights
        return -(weight * truth * logs).sum() + penalty / 2 * flat @ flat, slope.ravel()

    start = np.zeros((split + len(names)) * kinds)
    return minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 120}).x.reshape(-1, kinds)
