"""Average-link clustering. SciPy's gives the same groups, but holds 35 MB from the first digest on."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Merge(NamedTuple):
    kept: int
    absorbed: int
    distance: float


def merges_of(distances: NDArray[Any]) -> list[Merge]:
    """From a symmetric matrix. It follows nearest neighbours until two groups are each other's, and joins those."""
    apart = np.array(distances, np.float64)
    np.fill_diagonal(apart, np.inf)
    sizes = np.ones(len(apart), int)
    merges: list[Merge] = []
    chain: list[int] = []
    while len(merges) < len(apart) - 1:
        chain = chain or [int(np.flatnonzero(sizes)[0])]
        row = apart[chain[-1]]
        nearest = int(row.argmin())
        if len(chain) < 2 or row[nearest] < row[chain[-2]]:
            chain.append(nearest)
            continue
        absorbed, kept = sorted((chain.pop(), chain.pop()))
        merges.append(Merge(kept, absorbed, float(apart[kept, absorbed])))
        total = sizes[absorbed] + sizes[kept]
        apart[kept] = apart[:, kept] = (sizes[absorbed] * apart[absorbed] + sizes[kept] * apart[kept]) / total
        apart[absorbed] = apart[:, absorbed] = np.inf
        sizes[kept], sizes[absorbed] = total, 0
    return merges


def groups_within(merges: Sequence[Merge], distance: float) -> NDArray[np.int64]:
    """A group number, from 1 up, for each item."""
    numbers = np.arange(1, len(merges) + 2, dtype=np.int64)
    for merge in reversed(merges):
        if merge.distance <= distance:
            numbers[merge.absorbed] = numbers[merge.kept]
    return numbers
