"""The things that `jibiki eval` does."""

from pathlib import Path

from bot.app.core import Core
from bot.app.tools import operator_audience
from bot.cli.json_lines import read_json_lines
from bot.cli.terminal import err, print_json, progress_bar
from bot.features.answers.exports import AnswerSettings, answerer_of
from bot.features.documents.exports import index_of, sync_before_answering
from bot.features.evaluation import terminal
from bot.features.evaluation.cases import read_cases
from graphs.evaluation.bars import suggest_bars
from graphs.evaluation.figures import changes, figures, worst_first
from graphs.evaluation.marking import LabelledAnswer, score_judge, with_text_marked
from graphs.evaluation.results import Result, result_of
from graphs.llm.gateway import Gateway
from knowledge.errors import JibikiError
from knowledge.evidence import Query
from knowledge.store.database import Database


def run_questions(core: Core, file: Path) -> list[Result]:
    cases = read_cases(file)
    if not index_of(core).sources:
        raise JibikiError("No documents are set. Pass --docs DIR, or add [[documents]] to jibiki.toml.")
    sync_before_answering(core)
    indexed = index_of(core).paths()
    expected = [case.expected(indexed) for case in cases]
    if unknown := sorted({path for entry in expected for path in entry.documents} - indexed):
        err.print(f"These expected documents are not in the index, so they count as misses: {', '.join(unknown)}")
    # Loading the models is no part of the first question's time.
    index_of(core).search(Query(text="warm up"), operator_audience(core))
    return [
        with_text_marked(
            result_of(answerer_of(core).answer(case.asked_by(operator_audience(core))), entry), core.gateway
        )
        for case, entry in progress_bar(list(zip(cases, expected, strict=True)), "Asking")
    ]


def evaluate(core: Core, file: Path, save: Path | None, as_json: bool) -> None:
    if save and save.exists():
        raise JibikiError(f"{save} exists. Save the run under another name.")
    if save and not save.parent.is_dir():
        raise JibikiError(f"There is no folder at {save.parent}.")
    results = run_questions(core, file)
    if save:
        save.write_text("".join(f"{result.model_dump_json()}\n" for result in results), encoding="utf-8")
    if unmarked := sum(result.solved is None and result.refused is None for result in results):
        err.print(f"Not marked, for want of a document, an answer or answerable = no: {unmarked}")
    if failed := sum(result.model_failed for result in results):
        err.print(f"The chat model failed on {failed} of {len(results)} questions; local models stood in.")
    grading, is_local = AnswerSettings.of(core.settings).answers.grading, not core.gateway.has_model
    suggestion = suggest_bars(results, grading) if is_local else None
    if as_json:
        misses = [miss.model_dump() for miss in worst_first(results)]
        print_json(
            figures(results).model_dump() | {"suggestion": suggestion and suggestion.model_dump(), "misses": misses}
        )
        return
    terminal.print_figures(figures(results))
    terminal.print_misses(worst_first(results))
    if is_local:
        terminal.print_suggestion(suggestion)


def compare(before: Path, after: Path, as_json: bool) -> None:
    runs = [list(read_json_lines(path, Result)) for path in (before, after)]
    if not (changed := changes(*runs)):
        raise JibikiError(f"{before} and {after} have no marked question in common.")
    if as_json:
        print_json({mark: change.model_dump() for mark, change in changed.items()})
    else:
        terminal.print_changes(changed)
        terminal.print_costs(*map(figures, runs))


def judge(gateway: Gateway, file: Path, as_json: bool) -> None:
    if not gateway.has_model:
        raise JibikiError("The judge is a chat model. Set OPENAI_API_KEY or OPENAI_BASE_URL.")
    if not (cases := list(read_json_lines(file, LabelledAnswer))):
        raise JibikiError(f"{file} has no answers to judge.")
    scored = score_judge(progress_bar(cases, "Judging"), gateway)
    if as_json:
        print_json(scored.model_dump())
    else:
        terminal.print_judge(scored)


def draw(database: Database) -> None:
    from bot.features.evaluation.past import past_questions

    if not (drawn := past_questions(database)):
        raise JibikiError("No question in a public channel has had feedback or been handed over yet.")
    for case in drawn:
        print_json(case.model_dump(exclude_defaults=True))
    if unlabelled := sum(case.answerable is None for case in drawn):
        err.print(f'{unlabelled} of {len(drawn)} need a label: add "documents", or "answerable": false.')
