"""Search time as the index grows, for readers who may see much of it and for readers who may see little.

./run python -m benchmarks.search HANDBOOK QUESTIONS.jsonl_FOLDER
"""

import argparse
import json
import os
import random
import statistics
import time
from dataclasses import replace
from datetime import date
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from benchmarks.quality import local_core
from bot.app.tools import warm_up
from bot.features.documents.services import index_of
from knowledge.audience import OUTSIDERS, STAFF
from knowledge.evidence import Query
from knowledge.index.english import EnglishVectors
from knowledge.index.ledger import Entry, Ledger, Version
from knowledge.index.split import Chunk
from knowledge.language.text import sentence_spans
from knowledge.models.encoders import unit_length

SOURCES = {"public": 0.1, "company": 0.6, "CSECRET": 0.3}
READERS = {"Staff": STAFF, "Guest": OUTSIDERS}
CHUNKS_PER_DOCUMENT = 50


class NoReranker:
    @property
    def english(self):
        return self

    def has_word(self, word):
        return True

    def score(self, query, passages):
        return [0.0] * len(passages)


def grow(index, sentences, vectors, numbers):
    """A chunk is three real sentences, and its vector their mean: embedding 100,000 chunks would take an hour."""
    ledger, chance = Ledger(index.database), random.Random(numbers.start)
    for number in numbers:
        (source,) = chance.choices(index.sources, list(SOURCES.values()))
        picks = [chance.sample(range(len(sentences)), 3) for _ in range(CHUNKS_PER_DOCUMENT)]
        pieces = [Chunk("", "", " ".join(sentences[at] for at in pick)) for pick in picks]
        means = [vector.tobytes() for vector in unit_length([vectors[pick].mean(axis=0) for pick in picks])]
        entry = Entry(f"Page {number}", "en", date(2026, 1, 1), pieces, means)
        ledger.write((source.name, f"{number}.md"), Version("stamp", "digest"), entry, (), Version())
    index.vectors.catch_up()
    # Random English vectors take as long to search as real ones.
    noise = np.random.default_rng(numbers.start)
    stand_in = SimpleNamespace(embed=lambda texts: unit_length(noise.normal(size=(len(texts), 768))))
    EnglishVectors(index.database, stand_in).fill()
    assert index.vectors.is_indexed


def median_milliseconds(index, questions, audience):
    seconds = []
    for question in questions:
        started = time.perf_counter()
        found = index.search(Query(text=question), audience)
        seconds.append(time.perf_counter() - started)
        assert found and all(audience.may_read(evidence.label) for evidence in found)
    return f"{1000 * statistics.median(seconds):.0f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("handbook", type=Path)
    parser.add_argument("questions", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    arguments = parser.parse_args()
    texts = [file.read_text(encoding="utf-8") for file in sorted(arguments.handbook.rglob("*.md"))]
    sentences = [text[start:end] for text in texts for start, end in sentence_spans(text) if 60 < end - start < 250]
    questions = [json.loads(line)["question"] for line in arguments.questions.read_text(encoding="utf-8").splitlines()]
    with local_core([{"path": f"/{label}", "audience": label} for label in SOURCES]) as core:
        warm_up(core)
        index, vectors, documents = index_of(core), core.embedder.embed(sentences), 0
        index.database.set_note("index_embedder", core.embedder.name)
        print("| Chunks | Reader | Search, ms | Without reranking, ms |\n|---|---|---|---|")
        for size in arguments.sizes:
            grow(index, sentences, vectors, range(documents, documents := size // CHUNKS_PER_DOCUMENT))
            for reader, audience in READERS.items():
                both = (index, replace(index, reranker=NoReranker()))
                cells = [median_milliseconds(each, questions[:60], audience) for each in both]
                print(f"| {size:,} | {reader} | {' | '.join(cells)} |", flush=True)
    print(f"Load average: {os.getloadavg()[1]:.1f}")


if __name__ == "__main__":
    main()
