"""Vectors cut down to their signs, and the scan that finds those that agree most with a question's."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from knowledge.models.encoders import Vectors

_BLOCK = 32_768  # Vectors at a time, so that the sums stay in the processor's cache.


@dataclass(frozen=True)
class Signs:
    ids: NDArray[np.int64]
    words: NDArray[np.uint64]
    """A column for each id, 64 signs to a row. NumPy is several times faster along long rows than short ones."""

    @classmethod
    def of(cls, ids: Sequence[int], half_precision: Sequence[bytes]) -> Self:
        # A float has the sign of the integer with its bits, and integers compare much faster.
        values = np.frombuffer(b"".join(half_precision), np.int16).reshape(len(ids), -1)
        return cls(np.array(ids, np.int64), _packed(values).T.copy())

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        return cls(np.concatenate([part.ids for part in parts]), np.hstack([part.words for part in parts]))

    def only(self, ids: NDArray[np.int64]) -> "Signs":
        stays = np.isin(self.ids, ids)
        return Signs(self.ids[stays], self.words.compress(stays, axis=1))

    def differences(self, vector: Vectors) -> NDArray[np.uint16]:
        wanted, totals = _packed(vector), np.zeros(len(self.ids), np.uint16)
        for start in range(0, len(totals), _BLOCK):
            total = totals[start : start + _BLOCK]
            for row, word in zip(self.words[:, start : start + _BLOCK], wanted, strict=True):
                total += np.bitwise_count(row ^ word)
        return totals


def closest(held: Sequence[Signs], vector: Vectors, count: int) -> list[int]:
    """Ids, by how few of their signs differ from the vector's."""
    found: list[tuple[int, int]] = []
    for signs in held:
        differences = signs.differences(vector)
        last = min(count, len(differences)) - 1
        near = np.flatnonzero(differences <= np.partition(differences, last)[last])
        near = near[np.argsort(differences[near], kind="stable")[:count]]
        found += zip(differences[near].tolist(), signs.ids[near].tolist(), strict=True)
    return [chunk_id for _, chunk_id in sorted(found)[:count]]


def _packed(values: NDArray[Any]) -> NDArray[np.uint64]:
    return np.packbits(values > 0, axis=-1).view(np.uint64)
