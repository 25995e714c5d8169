"""Three logistic regressions over `cues`. `benchmarks/fx_reading.py` fits the numbers in `fitted.json`."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal, get_args

FILE = Path(__file__).with_name("fitted.json")

Subject = Literal["rates", "exposure", "forecast", "beyond", "documents"]
"""A message that is "beyond" asks for a market figure that there is none of: a forward rate, a fee, a coin's price."""
SUBJECTS: tuple[Subject, ...] = get_args(Subject)


@dataclass(frozen=True)
class Fitted:
    """The cue "" is the bias."""

    subject: Mapping[str, list[float]]
    aside: Mapping[str, float]
    matters: Mapping[str, float]
    words: frozenset[str]
    """Those that `matters` has seen enough of to judge by name."""

    def subjects(self, cues: set[str]) -> dict[Subject, float]:
        rows = [self.subject[cue] for cue in cues if cue in self.subject]
        scores = [
            math.exp(bias + sum(row[at] for row in rows) * cue_weight(cues)) for at, bias in enumerate(self.subject[""])
        ]
        return {subject: score / sum(scores) for subject, score in zip(SUBJECTS, scores, strict=True)}


def chance(weights: Mapping[str, float], cues: set[str]) -> float:
    odds = weights[""] + sum(weights.get(cue, 0) for cue in cues) * cue_weight(cues)
    return (1 + math.tanh(odds / 2)) / 2


def cue_weight(cues: set[str]) -> float:
    """So that a long message is not surer for its length alone."""
    return float(len(cues) ** -0.25)


@cache
def fitted() -> Fitted:
    stored = json.loads(FILE.read_bytes())
    return Fitted(stored["subject"], stored["aside"], stored["matters"], frozenset(stored["words"]))
