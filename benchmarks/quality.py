"""Jibiki beside tutorial RAG and BM25, with local models only.

python -m benchmarks.quality SET...          each a folder with docs/ and questions.jsonl
python -m benchmarks.quality SET --questions FILE
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import chromadb
from chromadb.config import Settings
from sqlalchemy import select

from benchmarks.local import local_core
from bot.features.documents.services import index_of
from bot.features.evaluation.actions import run_questions
from graphs.evaluation.figures import Rate, figures
from graphs.evaluation.results import Result
from knowledge.index.keywords import keywords_of, search_keywords
from knowledge.index.search import DocumentIndex
from knowledge.index.tables import chunks, documents
from knowledge.language.sounds import katakana_sounds
from knowledge.language.terms import terms
from knowledge.language.text import LANGUAGE_NAMES, language_of
from knowledge.models.encoders import LocalEmbedder

Search = Callable[[str], list[tuple[str, str]]]
"""From a question to documents with a passage of each, best first."""

_MARKS = ("helped", "right", "outright", "found", "refused")
HEADER = f"| Set | System | {' | '.join(map(str.title, _MARKS))} | Characters, p90 | Seconds |\n{'|---' * 9}|"


def tutorial(folder: Path) -> Search:
    """Pieces of 1,000 characters that overlap by 200, in Chroma with all-MiniLM-L6-v2; the top three."""
    embedder = LocalEmbedder("Xenova/all-MiniLM-L6-v2")
    pieces = [
        (file.relative_to(folder).as_posix(), text[start : start + 1000])
        for file in sorted(folder.rglob("*.md"))
        for text in [file.read_text(encoding="utf-8")]
        for start in range(0, max(len(text) - 200, 1), 800)
    ]
    client = chromadb.EphemeralClient(Settings(anonymized_telemetry=False))
    collection = client.create_collection(f"tutorial-{time.time_ns()}", embedding_function=None)
    for start in range(0, len(pieces), 1000):
        batch = [text for _, text in pieces[start : start + 1000]]
        collection.add([str(start + at) for at in range(len(batch))], embedder.embed(batch))
    return lambda question: [
        pieces[int(at)] for at in collection.query(embedder.embed([question]), n_results=3)["ids"][0]
    ]


def bm25(index: DocumentIndex) -> Search:
    """Jibiki's own chunks and stems, and nothing else."""

    def search(question: str) -> list[tuple[str, str]]:
        with index.database.transaction() as sql:
            keywords = keywords_of(sql, terms(question) + katakana_sounds(question))
            ranked = search_keywords(sql, keywords, [source.name for source in index.sources], 30)
            found = select(chunks.c.id, documents.c.path, chunks.c.text).join_from(chunks, documents)
            rows = {row.id: (row.path, row.text) for row in sql.execute(found.where(chunks.c.id.in_(ranked)))}
        return [rows[chunk_id] for chunk_id in ranked]

    return search


def always_answering(search: Search, asked: Sequence[Result]) -> Iterator[Result]:
    for case in asked:
        started = time.perf_counter()
        found = search(case.question)
        cited, quote = found[0] if found else (None, "")
        yield Result(
            question=case.question,
            expected=case.expected,
            outcome="answered" if found else "handed_over",
            retrieved=tuple(dict.fromkeys(path for path, _ in found)),
            cited=cited,
            quote=quote,
            shown=tuple(text for _, text in found[:3]),
            seconds=time.perf_counter() - started,
        )


def shown(rate: Rate | None) -> str:
    return f"{rate.percent:.1f} ({rate.interval[0]:.0f}–{rate.interval[1]:.0f})" if rate else "–"


def table_row(name: str, system: str, results: Sequence[Result]) -> str:
    summed = figures(results)
    rates = [shown(summed.rates.get(mark)) for mark in _MARKS]
    return (
        f"| {name} | {system} | {' | '.join(rates)} | {summed.p90_reply_characters:.0f} | {summed.median_seconds:.2f} |"
    )


def by_language(results: Sequence[Result]) -> dict[str, list[Result]]:
    """That of the question, whatever the documents are in."""
    groups = {
        name: [each for each in results if language_of(each.question) == code] for code, name in LANGUAGE_NAMES.items()
    }
    return {f"Asked in {name}": group for name, group in groups.items() if group}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--questions", type=Path, nargs="+", help="instead of each set's questions.jsonl")
    parser.add_argument("--indexes", type=Path, help="a folder that keeps the indexes for the next run")
    arguments = parser.parse_args()
    print(HEADER)
    everything: defaultdict[str, list[Result]] = defaultdict(list)
    for folder in map(Path.absolute, arguments.sets):
        with local_core(
            [{"path": str(folder / "docs")}], arguments.indexes and arguments.indexes / folder.name
        ) as core:
            baselines = {"Tutorial RAG": tutorial(folder / "docs"), "BM25": bm25(index_of(core))}
            for file in arguments.questions or [folder / "questions.jsonl"]:
                ours = run_questions(core, file)
                systems = {name: list(always_answering(search, ours)) for name, search in baselines.items()}
                for system, results in (systems | {"Jibiki": ours}).items():
                    print(table_row(file.stem if arguments.questions else folder.name, system, results), flush=True)
                    everything[system] += results
    for system, results in everything.items():
        for language, group in by_language(results).items():
            print(table_row(language, system, group))


if __name__ == "__main__":
    main()
