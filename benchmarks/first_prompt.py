"""Whether the first prompt that a chat model gets holds the answer, and how long it is. No model replies.

python -m benchmarks.first_prompt SET...        each a folder with docs/ and questions.jsonl
"""

import argparse
import json
import statistics
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NoReturn

from benchmarks.local import local_core
from bot.cli.json_lines import read_json_lines
from bot.features.answers.batch import BatchQuestion
from bot.features.answers.services import answerer_of
from bot.features.documents.services import index_of
from knowledge.audience import STAFF
from knowledge.language.text import estimate_tokens, fold


class Labelled(BatchQuestion):
    answerable: bool
    answers: tuple[str, ...] = ()


@dataclass
class FirstPrompt(Exception):
    instructions: str
    content: str

    def holds(self, phrases: tuple[str, ...]) -> bool:
        content = json.loads(self.content)
        pieces = [*content.get("evidence", ()), *content.get("passages", ())]
        given = _squeezed("".join(piece["source"] + piece["text"] for piece in pieces))
        return any(_squeezed(phrase) in given for phrase in phrases)


class Listener:
    """In place of a provider."""

    model = "none"

    def complete(self, instructions: str, content: str, schema: Any) -> NoReturn:
        raise FirstPrompt(instructions, content)


def _squeezed(text: str) -> str:
    return "".join(fold(text).split())


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--data", type=Path, help="keep each set's index in a folder under this one")
    arguments = parser.parse_args()
    print("| Set | Holds the answer | Tokens, median | Tokens, most | A draft at once |\n|---|---|---|---|---|")
    for folder in arguments.sets:
        with local_core([{"path": str(folder / "docs")}], arguments.data and arguments.data / folder.name) as core:
            index_of(core).sync()
            answerer = answerer_of(core)
            answerer = replace(answerer, gateway=replace(core.gateway, main=[Listener()], fast=[Listener()]))
            asked = [each for each in read_json_lines(folder / "questions.jsonl", Labelled) if each.answerable]
            held, drafts, sizes = 0, 0, []
            for entry in asked:
                try:
                    answerer.answer(entry.asked_by(STAFF))
                except FirstPrompt as prompt:
                    held += prompt.holds(entry.answers)
                    drafts += "evidence" in json.loads(prompt.content)
                    sizes.append(estimate_tokens(prompt.instructions + prompt.content))
            share = f"{held} of {len(asked)}, {held / len(asked):.0%}"
            print(
                f"| {folder.name} | {share} | {statistics.median(sizes):,.0f} | {max(sizes):,} | {drafts} |", flush=True
            )


if __name__ == "__main__":
    main()
