"""Fits the harm model: ./run python -m benchmarks.harm [DAY ...] [--write]

It learns from benchmarks/news, whose lines are `level|headline|text` with @ for the vendor, the place or the goods, and
from any labelled days (see benchmarks/risk_day.py). Level 0 is harmless and 3 is a stoppage. All are model-labelled.
"""

import argparse
import json
import random
from collections import Counter
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.special import expit

from benchmarks.fitting import fit_logistic
from benchmarks.risk_day import read_day
from graphs.risk.harm import SUBJECTS, WEIGHTS, Passage, meanings
from graphs.risk.matching import Matcher
from graphs.risk.topics import MASK
from knowledge.language.text import language_of

LEVELS = ("None", "Low", "Middle", "High")
GOODS = {
    "en": "copper,resin,memory chips,cotton,steel,wheat,timber,bearings,helium,paper,cocoa,rubber,cement,antibiotics",
    "ja": "銅,樹脂,半導体,綿花,鋼材,小麦,木材,ベアリング,ヘリウム,段ボール,カカオ,天然ゴム,セメント,抗菌薬",
}
PENALTY = 0.08
WEIGHT_OF_WORDS = 0.8
WEIGHT_OF_OWN_SUBJECT = 0.7
FOLDS = 5


def written():
    choose = random.Random(0).choice
    for file in sorted(Path(__file__).with_name("news").glob("*.txt")):
        subject = file.name.split(".")[0]
        for line in file.read_text(encoding="utf-8").splitlines():
            mask = choose(GOODS[language_of(line)].split(",")) if subject == "supplies" else MASK
            level, headline, text = line.replace("@", mask).split("|")
            yield Passage(subject, headline, text), int(level)


def of_day(folder):
    vendors, own, _, cases = read_day(folder)
    # Matching by supplies needs the weights that are about to be fitted.
    matcher = Matcher([vendor.model_copy(update={"supplies": ()}) for vendor in (*vendors, own)])
    for article, case in cases:
        at_risk = {own.name if name == "OWN" else name for name in case["risk_to"]}
        found = matcher.candidates([article])[0]
        harmed = {match.passage for match in found if match.company.name in at_risk and match.certainty >= 0.5}
        for passage in dict.fromkeys(match.passage for match in found if not at_risk or match.passage in harmed):
            yield passage, LEVELS.index(case["level"])


def features(passages, vocabulary):
    """The meaning once for all subjects and once for its own, then the words."""
    meaning = np.column_stack([np.array(meanings(passages)), np.ones(len(passages))])
    own = [meaning * WEIGHT_OF_OWN_SUBJECT * np.array([[p.subject == one] for p in passages]) for one in SUBJECTS]
    words = sparse.lil_array((len(passages), len(vocabulary)))
    for row, passage in enumerate(passages):
        columns = sorted(vocabulary[word] for word in passage.words if word in vocabulary)
        words[row, columns] = WEIGHT_OF_WORDS / np.sqrt(len(passage.words))
    return sparse.hstack([sparse.csr_array(np.hstack([meaning, *own])), words]).tocsr()


def fit(rows, targets, weights, penalty=PENALTY):
    return fit_logistic([rows], targets, penalty, weights=weights)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("days", type=Path, nargs="*")
    parser.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    examples = [*written(), *(example for day in arguments.days for example in of_day(day))]
    # Many feeds give only a headline.
    bare = [(at, Passage(one.subject, one.headline, "")) for at, (one, _) in enumerate(examples) if one.text]
    passages = [passage for passage, _ in examples] + [passage for _, passage in bare]
    source = np.array([*range(len(examples)), *(at for at, _ in bare)])
    levels = np.array([level for _, level in examples])[source]
    is_whole = np.arange(len(passages)) < len(examples)
    weights = np.where(is_whole, 1, 0.3)
    counts = Counter(word for passage in passages for word in passage.words)
    vocabulary = {word: at for at, word in enumerate(sorted(word for word in counts if counts[word] > 1))}
    rows, harmful = features(passages, vocabulary), levels > 0

    chances = np.zeros(len(passages))
    for fold in range(FOLDS):
        out = source % FOLDS == fold
        chances[out] = expit(rows[out] @ fit(rows[~out], harmful[~out], weights[~out]))
    for subject in SUBJECTS:
        these = is_whole & np.array([passage.subject == subject for passage in passages])
        right = ((chances >= 0.5) == harmful)[these]
        print(f"{subject}: {these.sum()} examples, {right.mean():.1%} right when held out")

    if arguments.write:
        grave = fit(rows[harmful], (levels[harmful] - 1) / 2, weights[harmful], penalty=0.5)
        both = np.column_stack([fit(rows, harmful, weights), grave])
        shared, *own = np.split(both[: -len(vocabulary)], 1 + len(SUBJECTS))
        model = {name: shared + WEIGHT_OF_OWN_SUBJECT * its for name, its in zip(SUBJECTS, own, strict=True)}
        plain = np.array([[*row, 1] for row in meanings(passages)])
        is_market = harmful & np.array([passage.subject == "supplies" for passage in passages])
        model["market"] = fit(plain, is_market, weights * np.where(is_market, 3, 1), penalty=0.1)
        stored = {name: values.round(3).tolist() for name, values in model.items()}
        words = (WEIGHT_OF_WORDS * both[-len(vocabulary) :]).round(2).tolist()
        stored["words"] = {word: pair for word, pair in zip(vocabulary, words, strict=True) if any(pair)}
        WEIGHTS.write_text(json.dumps(stored, ensure_ascii=False, separators=(",", ":")) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
