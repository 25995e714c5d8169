"""Makes an index of any size from one handbook, since embedding a million passages would take two days.

A passage is three random sentences of the handbook, and each of its vectors is the mean of theirs.
"""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path

import numpy as np
from sqlalchemy import func, insert, select

from benchmarks.local import local_core
from bot.app.core import Core
from bot.features.documents.services import index_of
from knowledge.index.ledger import Entry, Ledger, Version
from knowledge.index.split import Chunk
from knowledge.index.tables import chunks, english_vectors
from knowledge.language.text import sentence_spans
from knowledge.models.encoders import unit_length

SHARES = {"public": 0.1, "company": 0.6, "CSECRET": 0.3}
PASSAGES_PER_PAGE = 10


@contextmanager
def opened(folder: Path) -> Iterator[Core]:
    with local_core([{"path": f"/{label}", "audience": label} for label in SHARES], folder) as core:
        yield core


def build(handbook: Path, kept: Path, size: int) -> Path:
    """The index's folder. One that is there already is used again, and one that was interrupted is continued."""
    folder = kept / str(size)
    if not (folder / "complete").exists():
        with opened(folder) as core:
            index = index_of(core)
            index.database.set_note("index_embedder", core.embedder.name)
            _write_pages(index, *_sentences(index, handbook, kept / "sentences.npz"), size // PASSAGES_PER_PAGE)
            index.vectors.catch_up()
            assert index.vectors.is_indexed, "Another process has this index."
        (folder / "complete").touch()
    return folder


def _sentences(index, handbook, file):
    texts = [page.read_text(encoding="utf-8") for page in sorted(handbook.rglob("*.md"))]
    sentences = [text[start:end] for text in texts for start, end in sentence_spans(text) if 60 < end - start < 250]
    if not file.exists():
        np.savez(file, index.embedder.embed(sentences), index.english.embedder.embed(sentences))
    return sentences, *np.load(file).values()


def _write_pages(index, sentences, vectors, english, pages):
    ledger = Ledger(index.database)
    with index.database.transaction() as sql:
        done = sql.scalar(select(func.count()).select_from(english_vectors)) // PASSAGES_PER_PAGE
    for number in range(done, pages):
        chance = random.Random(number)
        (source,) = chance.choices(index.sources, list(SHARES.values()))
        picks = [chance.sample(range(len(sentences)), 3) for _ in range(PASSAGES_PER_PAGE)]
        pieces = [Chunk("", "", " ".join(sentences[at] for at in pick)) for pick in picks]
        means = [vector.tobytes() for vector in unit_length(vectors[picks].mean(axis=1))]
        entry = Entry(f"Page {number}", "en", date(2026, 1, 1), pieces, means)
        ledger.write((source.name, f"{number}.md"), Version("stamp", "digest"), entry, (), Version())
        with index.database.transaction() as sql:
            first = sql.scalar(select(func.max(chunks.c.id))) - PASSAGES_PER_PAGE + 1
            rows = [
                {"chunk_id": key, "digest": str(key), "vector": vector.astype(np.float16).tobytes()}
                for key, vector in enumerate(unit_length(english[picks].mean(axis=1)), first)
            ]
            sql.execute(insert(english_vectors), rows)
