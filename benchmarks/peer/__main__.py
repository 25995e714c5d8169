"""Jibiki beside txtai: the first index, a question, memory and how often the reply helps.

./run python -m benchmarks.peer HANDBOOK QUESTIONS.jsonl --txtai PYTHON [--ranker FILE]

Each side runs alone, in a process of its own, from an empty index. Download the models before timing.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from scipy.stats import binomtest

from benchmarks.quality import shown
from bot.features.evaluation.cases import read_cases
from graphs.answer.excerpt import ALL_QUOTES
from graphs.evaluation.figures import Rate
from graphs.evaluation.results import Expected, Result
from knowledge.language.text import language_of
from knowledge.models.encoders import DEFAULT_EMBEDDER, DEFAULT_RERANKER, ENGLISH_EMBEDDER, Reranker

_MULTILINGUAL = DEFAULT_EMBEDDER, DEFAULT_RERANKER
_ENGLISH = ENGLISH_EMBEDDER, Reranker(DEFAULT_RERANKER).english.name
SETUPS = {
    "all": {"en": _ENGLISH, "ja": _MULTILINGUAL},
    "multilingual": {"en": _MULTILINGUAL, "ja": _MULTILINGUAL},
    "english": {"en": _ENGLISH, "ja": _ENGLISH},
}
"""txtai's embedder and reranker, by the language of the question. Jibiki uses all four."""


def run_side(command: list[str], task: dict, scratch: Path) -> dict:
    (scratch / "task.json").write_text(json.dumps(task), encoding="utf-8")
    subprocess.run([*command, scratch / "task.json", scratch / "figures.json"], check=True, stdout=sys.stderr)
    return json.loads((scratch / "figures.json").read_text(encoding="utf-8"))


def within_one_reply(quotes: list[str]) -> list[str]:
    kept, room = [], ALL_QUOTES
    for quote in quotes:
        kept.append(quote[:room])
        room -= len(kept[-1])
    return kept


def marks(side: dict, expected: list[Expected]) -> list[bool]:
    return [
        any(Result(question="", expected=labels, outcome="", quote=quote).helped for quote in within_one_reply(quotes))
        for quotes, labels in zip(side["quotes"], expected, strict=True)
    ]


def costs(side: dict) -> dict[str, float]:
    return {
        "A question, median s": statistics.median(side["seconds"]),
        "A question, CPU s": side["asking_cpu"] / len(side["seconds"]),
        "Start to first answer, s": side["first_answer"],
        "Start to complete index, s": side["complete"],
        "Start to complete index, CPU s": side["complete_cpu"],
        "Peak memory, MB": side["megabytes"],
    }


def print_table(name: str, ours: dict, theirs: dict, expected: list[Expected]) -> None:
    print(f"\n| | Jibiki | txtai {theirs['version']}, {name} models | Ratio |\n|---|---|---|---|")
    for (measure, own), other in zip(costs(ours).items(), costs(theirs).values(), strict=True):
        digits = 2 if own < 2 else 0
        print(f"| {measure} | {own:,.{digits}f} | {other:,.{digits}f} | {other / own:.1f} |")
    both = [marks(side, expected) for side in (ours, theirs)]
    print(f"| Helped, % of {len(expected)} | {' | '.join(shown(Rate.of(each)) for each in both)} | |")
    lengths = [[len("".join(within_one_reply(quotes))) for quotes in side["quotes"]] for side in (ours, theirs)]
    print(f"| Characters shown, mean | {' | '.join(f'{statistics.mean(each):,.0f}' for each in lengths)} | |")
    won, lost = (sum(pair == only for pair in zip(*both, strict=True)) for only in ((True, False), (False, True)))
    chance = binomtest(won, won + lost).pvalue if won + lost else 1
    print(f"| Helped by this side alone | {won} | {lost} | p = {chance:.2g} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("handbook", type=Path)
    parser.add_argument("questions", type=Path)
    parser.add_argument("--txtai", required=True, metavar="PYTHON", help="of an environment that has txtai")
    parser.add_argument("--ranker", type=Path, help="fitted without this handbook, by benchmarks.ranker --left-out")
    parser.add_argument("--models", nargs="+", choices=SETUPS, default=["all"], help="txtai's; each is a run")
    arguments = parser.parse_args()
    labelled = [(case.question, case.expected(set())) for case in read_cases(arguments.questions)]
    questions, expected = zip(*(pair for pair in labelled if pair[1].answerable and pair[1].answers), strict=True)
    with tempfile.TemporaryDirectory() as name:
        task = {"handbook": str(arguments.handbook.absolute()), "questions": questions}
        task["ranker"] = arguments.ranker and arguments.ranker.read_text(encoding="utf-8")
        ours = run_side([sys.executable, "-m", "benchmarks.peer.jibiki_side"], task, Path(name))
        for setup in arguments.models:
            task = {"passages": ours["passages"], "models": SETUPS[setup]}
            task["questions"] = [(question, language_of(question)) for question in questions]
            theirs = run_side([arguments.txtai, str(Path(__file__).with_name("txtai_side.py"))], task, Path(name))
            print_table(setup, ours, theirs, list(expected))
    if not arguments.ranker:
        print("\nThis is the shipped ranker. If it was fitted on this handbook, Helped flatters it: pass --ranker.")
    print(f"\n{len(ours['passages']):,} passages. Load average {os.getloadavg()[1]:.1f}")


if __name__ == "__main__":
    main()
