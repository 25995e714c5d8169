"""Fits what a message adds to a thread, and measures it by cross-validation.

./run python -m benchmarks.roles [--write] [DOCUMENTS_FOLDER …]

The examples are in messages/roles.txt and messages/intents.txt. Each folder adds sentences that tell something.
"""

import random
import sys
from pathlib import Path
from typing import get_args

import numpy as np

from benchmarks.intent import FOLDS, as_typed, fit, outside, written
from graphs.intent.model import cues_in, meaning_of
from graphs.intent.roles import FILE, Role

ROLES = get_args(Role)
PENALTY = 0.3
FROM_INTENTS = {"question": "asks", "me_too": "chats", "thanks": "chats", "pointer": "chats"}
TYPED_AS = {"tells": "remark", "asks": "remark", "chats": "thanks", "objects": "thanks"}


def main(*arguments):
    chance = random.Random(0)
    examples = [
        *written("roles.txt"),
        *((text, FROM_INTENTS[kind]) for text, kind in written() if kind in FROM_INTENTS),
    ]
    for folder in (Path(argument) for argument in arguments if argument != "--write"):
        examples += [(text, "tells") for text, _ in outside(folder, chance)[:30]]
    rows = [
        (meaning_of(variant), cues_in(variant), role, origin)
        for origin, (text, role) in enumerate(examples)
        for variant in as_typed(text, TYPED_AS[role], chance)
    ]
    if "--write" in arguments:
        FILE.write_text(fit(rows, Role, PENALTY).model_dump_json().replace('],"', '],\n"') + "\n", encoding="utf-8")
    marks = []
    for fold in range(FOLDS):
        fitted = fit([row for row in rows if row[3] % FOLDS != fold], Role, PENALTY)
        marks += [(row[2], fitted.intent(row[0], row[1])) for row in rows if row[3] % FOLDS == fold]
    print(f"{len(examples)} examples, {len(rows)} with their variants")
    for role in ROLES:
        read = [reading for true, reading in marks if true == role]
        right = np.mean([reading.kind == role for reading in read])
        tells = "  ".join(
            f"{bar}: {np.mean([each.chance('tells') >= bar for each in read]):4.0%}" for bar in (0.1, 0.7)
        )
        print(f"{role:8} {len(read):5}  recognised {right:4.0%}  taken to tell from {tells}")


if __name__ == "__main__":
    main(*sys.argv[1:])
