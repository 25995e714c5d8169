"""Fits what a chat message is for, and measures it by cross-validation.

./run python -m benchmarks.intent [--write] [QUESTIONS.jsonl | DOCUMENTS_FOLDER …]

The examples are in messages/intents.txt. Each file adds real questions, and each folder adds sentences that are on
the same subjects and ask nothing.
"""

import json
import random
import re
import sys
from collections import Counter
from pathlib import Path
from typing import get_args

import numpy as np

from benchmarks.fitting import fit_weights
from bot.features.answers.overhearing import SURELY_A_QUESTION
from graphs.intent.model import FILE, Fitted, Kind, cue_weight, cues_in, meaning_of
from knowledge.language.text import language_of, sentence_spans

KINDS = get_args(Kind)
FOLDS = 5
SENTENCES_PER_FOLDER = 90
PENALTY = 0.08
OPENINGS = {
    "en": [
        "Hi all, ",
        "hey team! ",
        "Morning! ",
        "Hi everyone. ",
        "@here ",
        "hey folks, ",
        "Sorry, ",
        "btw ",
        "ok so ",
    ],
    "ja": ["お疲れさまです。", "おはようございます。", "すみません、", "お疲れ様です！", "@here ", "みなさん、"],
}
CLOSINGS = {
    "en": [" Thanks!", " thanks in advance", " :pray:", " 🙂", " :sweat_smile:", " Cheers."],
    "ja": ["よろしくお願いします。", " :bow:", "🙏", " よろしくお願いいたします。"],
}


def written(name="intents.txt"):
    kind = None
    for line in (Path(__file__).parent / "messages" / name).read_text(encoding="utf-8").splitlines():
        if re.fullmatch(r"\[\w+\]", line):
            kind = line[1:-1]
        elif kind and line:
            yield from ((text, kind) for text in line.split(" | "))


def outside(path, chance):
    if path.is_file():
        return [(json.loads(line)["question"], "question") for line in path.read_text(encoding="utf-8").splitlines()]
    lines = (line for file in sorted(path.rglob("*.md")) for line in file.read_text(encoding="utf-8").splitlines())
    sentences = (line[start:end].lstrip("-*0123456789. ") for line in lines for start, end in sentence_spans(line))
    plain = sorted({each for each in sentences if re.fullmatch(r"[^][|<>{}#*?？]{20,160}[.。]", each)})
    return [(text, "remark") for text in chance.sample(plain, min(len(plain), SENTENCES_PER_FOLDER))]


def as_typed(text, kind, chance):
    """People greet, thank and drop their question marks, whatever the message is for."""
    yield text
    language = language_of(text)
    if kind in ("question", "social", "remark") and len(text) > 12:
        stop = "" if text[-1] in ".?!。？！" else {"en": ".", "ja": "。"}[language]
        closing = stop + chance.choice(CLOSINGS[language]) if chance.random() < 0.5 else ""
        yield chance.choice(OPENINGS[language]) + text + closing
    if kind not in ("question", "remark") or chance.random() < 0.3:
        bare = text.rstrip("?？.。!！")
        yield bare if bare and bare != text else text + ("?" if kind == "question" else chance.choice(".!"))


def fit(rows, labels=Kind, penalty=PENALTY):
    """Each row is (meaning, cues, kind, the example that it is a variant of)."""
    kinds = get_args(labels)
    seen = Counter(cue for cue, _ in {(cue, origin) for _, cues, _, origin in rows for cue in cues})
    short = {cue for _, cues, _, _ in rows if len(cues) < 16 for cue in cues}
    names = sorted(cue for cue, count in seen.items() if count >= 4 or (cue in short and count >= 2))
    dense = np.array([[1, *row[0]] for row in rows])
    truth = np.eye(len(kinds))[[kinds.index(row[2]) for row in rows]]
    found = fit_weights(dense, [row[1] for row in rows], truth, names, penalty, cue_weight)
    weights, split = (found.round(2) + 0).tolist(), dense.shape[1]
    cues = {cue: row for cue, row in zip(names, weights[split:], strict=True) if max(map(abs, row)) >= 0.15}
    return Fitted[labels](kinds=kinds, bias=weights[0], meaning=weights[1:split], cues=cues)


def measure(examples, rows):
    marks = []
    for fold in range(FOLDS):
        fitted = fit([row for row in rows if row[3] % FOLDS != fold])
        marks += [(row[2], fitted.intent(row[0], row[1])) for row in rows if row[3] % FOLDS == fold]
    print(f"{len(examples)} examples, {len(rows)} with their variants")
    for kind in KINDS:
        intents = [intent for true, intent in marks if true == kind]
        right = np.mean([intent.kind == kind for intent in intents])
        asks = np.mean([intent.chance("question") >= SURELY_A_QUESTION for intent in intents])
        print(f"{kind:9} {len(intents):5}  recognised {right:4.0%}  surely a question {asks:5.1%}")


def main(*arguments):
    chance = random.Random(0)
    paths = [Path(argument) for argument in arguments if argument != "--write"]
    examples = list(dict.fromkeys([*written(), *(each for path in paths for each in outside(path, chance))]))
    rows = [
        (meaning_of(variant), cues_in(variant), kind, origin)
        for origin, (text, kind) in enumerate(examples)
        for variant in as_typed(text, kind, chance)
    ]
    if "--write" in arguments:
        FILE.write_text(fit(rows).model_dump_json().replace('],"', '],\n"') + "\n", encoding="utf-8")
    measure(examples, rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
