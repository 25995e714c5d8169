"""How much each of a question's words counts."""

import math
from dataclasses import dataclass

from knowledge.language.terms import is_content, terms


@dataclass(frozen=True)
class Keywords:
    """A question's terms, each with the number of chunks that hold it."""

    counts: dict[str, int]
    chunks: int

    def weight(self, term: str) -> float:
        """Near 0 for a term that every chunk holds, and 1 for a term that none does."""
        return math.log((self.chunks + 1) / (self.counts[term] + 0.5)) / math.log((self.chunks + 1) / 0.5)

    def weigh(self, passage: str) -> tuple[float, float]:
        """The weight of the question's words that the passage holds, and of those that it lacks."""
        wanted, held = set(filter(is_content, self.counts)), set(terms(passage))
        return math.fsum(map(self.weight, wanted & held)), math.fsum(map(self.weight, wanted - held))
