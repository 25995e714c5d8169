"""Fits whether two questions ask the same, and measures it with each line of messages/pairs.txt left out in turn.

./run python -m benchmarks.paraphrase [--write]
"""

import sys
from itertools import combinations, product
from pathlib import Path

import numpy as np
from scipy.special import expit

from benchmarks.fitting import fit_logistic
from knowledge.ranking.fitted import Linear
from knowledge.ranking.paraphrase import ALIKE, FILE, SAME, signals


def pairs():
    lines = (Path(__file__).parent / "messages/pairs.txt").read_text(encoding="utf-8").splitlines()[1:]
    for number, line in enumerate(lines):
        alike, *others = line.split(" ≠ ")
        yield from ((number, *pair, True) for pair in combinations(alike.split(" = "), 2))
        yield from ((number, *pair, False) for pair in product(alike.split(" = "), others))


def fit(rows):
    names = list(rows[0][0])
    inputs, truth = np.array([[1, *found.values()] for found, _ in rows]), np.array([same for _, same in rows])
    bias, *weights = fit_logistic([inputs], truth, penalty=[0] + [1] * len(names)).round(3).tolist()
    return Linear(weights=dict(zip(names, weights, strict=True)), bias=bias)


def main(*arguments):
    rows = [(line, signals(first, [second])[0], same) for line, first, second, same in pairs()]
    taken = {True: [], False: []}
    for left_out in {line for line, _, _ in rows}:
        fitted = fit([(found, same) for line, found, same in rows if found and line != left_out])
        for _, found, same in (row for row in rows if row[0] == left_out):
            taken[same].append(expit(fitted.of(found)) if found else 0)
    for bar in (ALIKE, SAME):
        right, wrong = (np.array(taken[same]) >= bar for same in (True, False))
        print(f"From {bar}: {right.mean():.0%} of {len(right)} paraphrases, {wrong.mean():.0%} of {len(wrong)} others")
    if "--write" in arguments:
        FILE.write_text(fit([(found, same) for _, found, same in rows if found]).model_dump_json(indent=2) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
