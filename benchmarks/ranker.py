"""Fits the ranker, and judges it on each handbook in turn with that handbook left out of the fit.

python -m benchmarks.ranker SET... [--write]     each a folder with docs/ and questions.jsonl

Sets that share questions are left out together. --write then fits on all of them, into knowledge/ranking/fitted.json.
"""

import argparse
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_softmax

from benchmarks.fitting import Floats, fit_logistic
from benchmarks.local import local_core
from benchmarks.quality import HEADER, by_language, table_row
from bot.app.core import Core
from bot.features.answers.services import answerer_of
from bot.features.documents.services import index_of
from bot.features.evaluation.cases import Case, read_cases
from graphs.answer.reasoner import Grading
from graphs.evaluation.bars import fit_bars
from graphs.evaluation.results import Expected, Result, result_of
from knowledge.audience import STAFF
from knowledge.ranking.fitted import BARS, FILE, Bars, Linear, Ranker, standing
from knowledge.ranking.signals import Candidate

_ALWAYS = ("keyword_rank", "subjects", "length")
ORDERS = [
    ("english_reranker", "english_meaning", *_ALWAYS),
    ("english_reranker", "meaning", *_ALWAYS),  # Until the English vectors are filled in.
    ("english_reranker", "meaning_rank", *_ALWAYS),  # With an embedder that is named in the settings.
    ("reranker", "meaning", "subjects_in_heading", *_ALWAYS),
    ("reranker", "meaning_rank", "subjects_in_heading", *_ALWAYS),
]
CONFIDENCE = ("agreement", "either_reranker", "subjects_lacked", "other_language")
_PENALTY = 5.0


@dataclass(frozen=True)
class Example:
    """One search, with whether each candidate holds the answer."""

    question: str
    expected: Expected
    candidates: list[Candidate]
    holds: list[bool]
    is_whole: bool
    """False for one part of a message, which the labels may not be about."""


@dataclass(frozen=True)
class Handbook:
    name: str
    core: Core
    cases: list[Case]
    examples: list[Example]


def measure(core: Core, folder: Path) -> Handbook:
    index, cases, examples = index_of(core), read_cases(folder / "questions.jsonl"), []
    index.sync()
    for case in cases:
        expected, parts = case.expected(index.paths()), case.asked_by(STAFF).parts()
        for query in parts.values():
            found = index.candidates(query, STAFF)
            marked = (Result(question="", expected=expected, outcome="", quote=each.evidence.text) for each in found)
            examples.append(
                Example(case.question, expected, found, [bool(result.helped) for result in marked], len(parts) == 1)
            )
    return Handbook(folder.name, core, cases, examples)


def fit_order(examples: Sequence[Example], names: Sequence[str]) -> Linear:
    """The weights put the answer first among one question's candidates. The bias makes the sum a log-odds."""
    lists = []
    for example in examples:
        usable = [at for at, each in enumerate(example.candidates) if each.signals.keys() >= set(names)]
        if len(usable) > 1:
            signals = np.array([[example.candidates[at].signals[name] for name in names] for at in usable])
            lists.append((signals, np.array([example.holds[at] for at in usable], float)))
    spread = np.concatenate([signals - signals.mean(axis=0) for signals, _ in lists]).std(axis=0) + 1e-9

    def loss(weights: Floats) -> tuple[float, Floats]:
        total, slope = _PENALTY * weights @ weights, 2 * _PENALTY * weights
        for signals, holds in lists:
            if holds.any():
                logs, wanted = log_softmax(signals / spread @ weights), holds / holds.sum()
                total, slope = total - wanted @ logs, slope + (np.exp(logs) - wanted) @ signals / spread
        return total, slope

    weights = minimize(loss, np.zeros(len(names)), jac=True).x / spread
    sums = np.concatenate([signals @ weights for signals, _ in lists])
    share = np.concatenate([holds for _, holds in lists]).mean()
    bias = minimize(lambda bias: (expit(sums + bias).mean() / share - 1) ** 2, -sums.mean() - 2).x[0]
    return _linear(names, weights, bias)


def fit_confidence(standings: Sequence[dict[str, float]], is_right: Sequence[bool]) -> Linear:
    signals = np.array([[each[name] for name in CONFIDENCE] for each in standings])
    middle, spread = signals.mean(axis=0), signals.std(axis=0) + 1e-9
    blocks = np.ones((len(signals), 1)), (signals - middle) / spread
    bias, *scaled = fit_logistic(blocks, is_right, penalty=[0] + [2] * len(CONFIDENCE))
    return _linear(CONFIDENCE, scaled / spread, bias - middle @ (scaled / spread))


def fit(handbooks: Sequence[Handbook]) -> Ranker:
    examples = [example for handbook in handbooks for example in handbook.examples if example.candidates]
    orders = tuple(fit_order(examples, names) for names in ORDERS)
    ranker = Ranker(orders=orders, confidence=Linear(weights={}, bias=0), bars=BARS)
    whole = [example for example in examples if example.is_whole]
    standings = [standing(example.candidates, ranker.fits(example.candidates)) for example in whole]
    is_right = [ranker.ranked(each.candidates)[0].document in each.expected.documents for each in whole]
    ranker = ranker.model_copy(update={"confidence": fit_confidence(standings, is_right)})
    results = []
    for example in whole:
        ranked = ranker.ranked(example.candidates)
        pages = tuple(dict.fromkeys(each.document or "" for each in ranked))
        results.append(
            Result(
                question=example.question, expected=example.expected, outcome="", retrieved=pages, score=ranked[0].score
            )
        )
    # One language must not make up for the other's mistakes.
    sure = max(fit_bars(group).sure for group in by_language(results).values())
    return ranker.model_copy(update={"bars": Bars(sure=sure, closest=fit_bars(results).closest)})


def replies(handbook: Handbook, ranker: Ranker) -> list[Result]:
    """From the whole answer graph."""
    index, answerer = replace(index_of(handbook.core), ranker=ranker), answerer_of(handbook.core)
    tools = [replace(tool, gather=index.search) for tool in answerer.tools if tool.name == "documents"]
    answerer, paths = replace(answerer, tools=tools, grading=Grading(fitted=ranker.bars)), index.paths()
    return [result_of(answerer.answer(case.asked_by(STAFF)), case.expected(paths)) for case in handbook.cases]


def _linear(names: Sequence[str], weights: Floats, bias: float) -> Linear:
    return Linear(weights=dict(zip(names, weights.round(4).tolist(), strict=True)), bias=round(bias, 4))


def _share_questions(first: Handbook, second: Handbook) -> bool:
    shared = {case.question for case in first.cases} & {case.question for case in second.cases}
    return len(shared) > len(first.cases) / 4


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--indexes", type=Path, help="a folder that keeps the indexes for the next run")
    parser.add_argument("--left-out", type=Path, help="a folder to keep each fit in, named after the set that it lacks")
    parser.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    with ExitStack() as stack:
        handbooks = []
        for folder in map(Path.absolute, arguments.sets):
            data = arguments.indexes and arguments.indexes / folder.name
            handbooks.append(measure(stack.enter_context(local_core([{"path": str(folder / "docs")}], data)), folder))
        print(HEADER)
        everything = []
        for handbook in handbooks:
            ranker = fit([other for other in handbooks if not _share_questions(handbook, other)])
            if arguments.left_out:
                arguments.left_out.mkdir(exist_ok=True)
                (arguments.left_out / f"{handbook.name}.json").write_text(ranker.model_dump_json(), encoding="utf-8")
            results = replies(handbook, ranker)
            print(table_row(handbook.name, "Jibiki", results), flush=True)
            everything += results
        for language, results in by_language(everything).items():
            print(table_row(language, "Jibiki", results))
        if arguments.write:
            FILE.write_text(fit(handbooks).model_dump_json(indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
