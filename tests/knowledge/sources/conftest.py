import hashlib

import numpy as np
import pytest
from sqlalchemy import select

from bot.features.documents.remote_terminal import pull_all
from bot.features.documents.services import index_of
from bot.features.documents.terminal import sync_documents
from knowledge.index.candidates import passages
from knowledge.index.tables import chunks
from knowledge.readers.formats import read_bytes
from knowledge.readers.isolation import Reader
from knowledge.sources import http


class CountingEmbedder:
    name = "hashes"

    def __init__(self):
        self.texts = []

    def embed(self, texts):
        self.texts += texts
        vectors = np.array([list(hashlib.sha256(text.encode()).digest()) for text in texts], np.float32)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


class Library:
    """The real settings, sync, mirror and index, without the models."""

    def __init__(self, core):
        self.core, core.embedder = core, CountingEmbedder()
        self.index = index_of(core)

    def sync(self):
        return sync_documents(self.core)

    def pull(self):
        """The first half of a sync, after which the index is still as it was."""
        return pull_all(self.core, self.index, is_in_a_hurry=False)

    def evidence(self):
        """Every passage that a search could return."""
        with self.index.database.transaction() as sql:
            sources = {source.name: source for source in self.index.sources}
            return list(passages(sql, sources, sql.scalars(select(chunks.c.id)).all()).values())

    def text(self):
        return "\n".join(each.text for each in self.evidence())

    def documents(self):
        return sorted({each.document for each in self.evidence()})

    def citing(self, words):
        (found,) = (each for each in self.evidence() if words in each.text)
        return found


@pytest.fixture
def library_of(make_core, monkeypatch):
    """Files are parsed in this process, and retries do not wait, which saves a second a sync."""
    monkeypatch.setattr(http, "BACKOFF_SECONDS", 0.001)
    monkeypatch.setattr(Reader, "read_bytes", lambda _, data, name, __=None, *more: read_bytes(data, name, *more))
    return lambda *entries, **settings: Library(make_core(synced=False, documents=list(entries), **settings))
