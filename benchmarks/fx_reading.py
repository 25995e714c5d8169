"""Fits the models that read a currency request, and measures them by cross-validation.

./run python -m benchmarks.fx_reading [--write] [QUESTIONS.jsonl …]

The examples are in messages/currency.txt. Each file adds real questions for the documents.
"""

import json
import random
import re
import sys
from collections import Counter
from dataclasses import dataclass
from datetime import date
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.fitting import fit_weights
from graphs.currency.cues import aside_cues, clauses_of, message_cues, word_cues
from graphs.currency.fitted import FILE, SUBJECTS, Fitted, chance, cue_weight
from graphs.currency.reading import is_judged
from graphs.currency.respelling import respelled
from graphs.currency.scan import scan
from graphs.currency.tokens import FACTS, MEASURES, PAUSES
from knowledge.language.period_words import Calendar

EXAMPLES = Path(__file__).parent / "messages/currency.txt"
CALENDAR = Calendar(date(2026, 11, 24), 3)
FOLDS = 5
MARKS = re.compile("[⟦⟧⟪⟫]")


@dataclass(frozen=True)
class Example:
    marked: str
    subject: str
    origin: int
    """The line that it is a variant of."""


def written():
    subject = None
    for line in EXAMPLES.read_text(encoding="utf-8").splitlines():
        if re.fullmatch(r"\[\w+\]", line):
            subject = line[1:-1]
        elif subject and line:
            yield line.replace("\\n", "\n"), subject


def with_variants(examples):
    """Any aside may go with any request, and a word that nobody has listed may stand where one that matters does."""
    dice = random.Random(0)
    asides = {}
    for example in examples:
        for place, pattern in (("before", r"^⟦[^⟧]+[^\w⟧] ?⟧ ?"), ("after", r"(?<=[.?!。？]) ?⟦[^⟧]+⟧$")):
            if found := re.search(pattern, example.marked):
                asides.setdefault((place, is_japanese(found[0])), []).append(found[0])
    with_facts = {
        japanese: [each for each in asides["before", japanese] if {t.role for t in labelled(each)[0].tokens} & FACTS]
        for japanese in (False, True)
    }
    for example in examples:
        yield example
        bare, japanese = re.sub("⟦[^⟧]*⟧", "", example.marked).strip(), is_japanese(example.marked)
        before, after = (dice.choice(asides[place, japanese]) for place in ("before", "after"))
        stop = "" if bare[-1] in ".?!。？" else "。" if japanese else dice.choice(".?")
        variants = [before + bare, dice.choice([bare + stop + after, f"{bare}{stop} {before}", bare.rstrip("?？。.")])]
        if len(bare) < 60:
            variants.append(dice.choice(with_facts[japanese]) + bare)
        if "⟪" in bare:
            letters = "謎妙幽玄粗濁" if japanese else "bdfglmnprtvzaeiou"
            variants = [
                re.sub("⟪[^⟫]*⟫", f"⟪{''.join(dice.sample(letters, 2 if japanese else 6))}⟫", bare),
                variants[0],
            ]
        yield from (Example(variant, example.subject, example.origin) for variant in variants)


def is_japanese(text):
    return bool(re.search("[ぁ-ヺ一-鿿]", text))


@cache
def labelled(marked):
    """The scan, and the mark that each token stands in."""
    scanned, spans, position = scan(MARKS.sub("", marked), CALENDAR), [], 0
    for found in re.finditer("([⟦⟪])([^⟧⟫]*)", marked):
        words = respelled(found[2])
        about = len(respelled(MARKS.sub("", marked[: found.start()])))
        starts = [each.start() for each in re.finditer(re.escape(words), scanned.text) if each.start() >= position]
        start = min(starts, key=lambda each: abs(each - about), default=about)
        spans.append((start, position := start + len(words), found[1]))
    marks = [next((mark for start, end, mark in spans if start <= each.start < end), "") for each in scanned.tokens]
    return scanned, marks


def aside_rows(example):
    """The words that the grammar knows, and the first other word of each clause."""
    scanned, marks = labelled(example.marked)
    for clause in clauses_of(scanned.tokens, scanned.text):
        words = [at for at in clause.places if is_judged(scanned.tokens[at])]
        for at in clause.places:
            if scanned.tokens[at].role not in PAUSES | {"filler", "reference"} or at in (*words[:1], *words[-1:]):
                yield aside_cues(scanned.tokens, at, clause), marks[at] == "⟦", scanned.tokens[at]


def word_rows(example, known):
    scanned, marks = labelled(example.marked)
    for at, token in enumerate(scanned.tokens):
        if is_judged(token) and (marks[at] != "⟦" or token.written in known or not known):
            yield word_cues(scanned.tokens, at, is_known=token.written in known), marks[at] == "⟪", token


def solve(rows, kinds, penalty, least):
    """Each row is (cues, kind, origin). A cue counts if `least` different examples have it."""
    seen = Counter(cue for cue, _ in {(cue, origin) for cues, _, origin in rows for cue in cues})
    names = sorted(cue for cue, count in seen.items() if count >= least)
    truth = np.eye(len(kinds))[[kinds.index(kind) for _, kind, _ in rows]]
    weights = fit_weights(np.ones((len(rows), 1)), [row[0] for row in rows], truth, names, penalty, cue_weight)
    return {name: row for name, row in zip(["", *names], weights, strict=True) if not name or abs(row).max() > 0.07}


def yes_or_no(rows, penalty, least):
    weights = solve(rows, (False, True), penalty, least)
    return {cue: round(float(yes - no), 2) for cue, (no, yes) in weights.items()}


def fit(examples):
    rows = [(message_cues(labelled(each.marked)[0].tokens), each.subject, each.origin) for each in examples]
    subject = {cue: (row.round(2) + 0).tolist() for cue, row in solve(rows, SUBJECTS, 0.1, 3).items()}
    requests = [each for each in with_variants(examples) if each.subject != "documents"]
    asides = [(cues, truth, each.origin) for each in requests for cues, truth, _ in aside_rows(each)]
    answered = [each for each in requests if each.subject in ("rates", "exposure")]
    uses = {
        (token.written, each.origin)
        for each in examples
        for _, _, token in word_rows(each, ())
        if each.subject != "documents"
    }
    # Words that only one example has stand for those that none has.
    known = frozenset(word for word, count in Counter(word for word, _ in uses).items() if count > 1)
    words = [(cues, truth, each.origin) for each in answered for cues, truth, _ in word_rows(each, known)]
    return Fitted(subject, yes_or_no(asides, 0.3, 4), yes_or_no(words, 0.3, 2), known)


def measure(examples):
    counts = Counter()
    for fold in range(FOLDS):
        model = fit([each for each in examples if each.origin % FOLDS != fold])
        for example in (each for each in examples if each.origin % FOLDS == fold):
            subjects = model.subjects(message_cues(labelled(example.marked)[0].tokens))
            counts[f"{example.subject}: recognised", max(subjects, key=subjects.get) == example.subject] += 1
            for cues, truth, token in aside_rows(example) if example.subject in ("rates", "exposure") else ():
                if token.role in FACTS | MEASURES:
                    name = "facts in asides: left out" if truth else "facts in requests: kept"
                    counts[name, (chance(model.aside, cues) >= 0.5) == truth] += 1
            for cues, truth, _ in word_rows(example, model.words) if example.subject == "rates" else ():
                name = "unknown words that matter: refused" if truth else "other unknown words: passed"
                counts[name, (chance(model.matters, cues) >= 0.5) == truth] += 1
    for name in sorted({name for name, _ in counts}):
        print(f"{name:40} {counts[name, True]:5} of {counts[name, True] + counts[name, False]}")


def all_examples(paths):
    lines = (line for path in paths for line in Path(path).read_text(encoding="utf-8").splitlines())
    marked = [*written(), *((json.loads(line)["question"], "documents") for line in lines)]
    return [Example(text, subject, origin) for origin, (text, subject) in enumerate(marked)]


def main(*arguments):
    examples = all_examples(argument for argument in arguments if argument != "--write")
    if "--write" not in arguments:
        return measure(examples)
    model = fit(examples)
    stored = vars(model) | {"words": sorted(model.words)}
    text = json.dumps(stored, ensure_ascii=False, separators=(",", ":"))
    FILE.write_text(re.sub(r'(?<=[\d\]]),"', ',\n"', text) + "\n", encoding="utf-8")
    return None


if __name__ == "__main__":
    main(*sys.argv[1:])
