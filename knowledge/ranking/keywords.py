"""How much each of a question's words counts."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from knowledge.language.terms import is_content, terms


@dataclass(frozen=True)
class Keywords:
    """A question's terms, each with the number of chunks that hold it."""

    counts: dict[str, int]
    chunks: int

    def only(self, wanted: Iterable[str]) -> "Keywords":
        return Keywords({term: self.counts[term] for term in wanted if term in self.counts}, self.chunks)

    def weight(self, term: str) -> float:
        """Near 0 for a term that every chunk holds, and 1 for a term that none does."""
        return self._rarity(self.counts[term])

    def weigh(self, passage: str) -> tuple[float, float]:
        """The weight of the question's words that the passage holds, and of those that it lacks."""
        wanted, held = set(filter(is_content, self.counts)), set(terms(passage))
        return math.fsum(map(self.weight, wanted & held)), math.fsum(map(self.weight, wanted - held))

    def weight_of_any(self, names: Iterable[str]) -> float:
        """For a subject with several names. A name is taken to be as common as its rarest term."""
        counts = (min((self.counts.get(term, 0) for term in terms(name)), default=0) for name in names)
        return self._rarity(max(counts))

    def _rarity(self, count: int) -> float:
        return math.log((self.chunks + 1) / (count + 0.5)) / math.log((self.chunks + 1) / 0.5)
