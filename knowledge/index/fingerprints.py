"""Recognises a restricted document under another name, in another format, lightly edited or inside an archive."""

import hashlib
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

import numpy as np
from sqlalchemy import Connection, select, update

from knowledge.audience import widens
from knowledge.index.ledger import Key, Version
from knowledge.index.tables import chunks, documents, fingerprints
from knowledge.language.text import fold, reading_length, sentence_spans
from knowledge.store.database import Database, insert_new

_SHORTEST_SENTENCE = 12
_NEARLY_ALL = 0.9
# Pages made from one template share a few sentences too. Half counts only with this many, or with the same title.
_MANY_SENTENCES = 8
_EMPTY_FILE = hashlib.sha256().hexdigest()
_FILES_PER_TRANSACTION = 100


def mark_of(text: str) -> int:
    """The same for any letter case, spacing and punctuation."""
    return int.from_bytes(hashlib.blake2b(re.sub(r"[\W_]+", "", fold(text)).encode(), digest_size=8).digest())


def sentence_marks(passages: Iterable[str]) -> set[int]:
    """A short sentence turns up anywhere, so a passage of nothing else, such as a list of names, counts as one."""
    marks: set[int] = set()
    for text in passages:
        sentences = [text[start:end] for start, end in sentence_spans(text)]
        marks.update(map(mark_of, list(filter(_is_telling, sentences)) or filter(_is_telling, [text])))
    return marks


def _is_telling(text: str) -> bool:
    return reading_length(text) >= _SHORTEST_SENTENCE


def name_mark(path: str) -> int:
    return mark_of(PurePosixPath(path).stem)


@dataclass(frozen=True)
class Fingerprint:
    source: str
    content: str
    marks: np.ndarray

    @property
    def names(self) -> set[int]:
        return set(self.marks[:2].tolist())

    @property
    def sentences(self) -> np.ndarray:
        return self.marks[2:]


class RestrictedTexts:
    """The files that the readers of one label may not see."""

    def __init__(self, prints: list[Fingerprint]) -> None:
        self._prints = prints
        self._by_content = {each.content: each.source for each in prints if each.content != _EMPTY_FILE}
        self.names = {name for each in prints for name in each.names}
        marks = np.concatenate([np.empty(0, np.uint64), *(each.sentences for each in prints)])
        order = np.argsort(marks)
        self._marks = marks[order]
        self._owners = np.repeat(np.arange(len(prints)), [len(each.sentences) for each in prints])[order]

    def __bool__(self) -> bool:
        return bool(self._prints)

    def source_of(self, content: str) -> str | None:
        """Where a file with just these bytes is, or was."""
        return self._by_content.get(content)

    def repeated_in(self, names: set[int], sentences: set[int]) -> Iterator[tuple[str, set[int]]]:
        """The source of each file that this text repeats, or is an extract of, with the sentences in common."""
        wanted = np.fromiter(sentences, np.uint64)
        starts, ends = (np.searchsorted(self._marks, wanted, side).tolist() for side in ("left", "right"))
        spans = (self._owners[start:end].tolist() for start, end in zip(starts, ends, strict=True) if end > start)
        for owner, count in Counter(owner for span in spans for owner in span).most_common():
            original = self._prints[owner]
            share = count / min(len(original.sentences), len(sentences))
            if share >= _NEARLY_ALL or (share >= 0.5 and (count >= _MANY_SENTENCES or names & original.names)):
                yield original.source, sentences.intersection(original.sentences.tolist())


class Fingerprints:
    """For use under the sync lock."""

    def __init__(self, database: Database) -> None:
        self._database = database
        with database.transaction() as sql:
            rows = sql.execute(select(fingerprints.c.source, fingerprints.c.content, fingerprints.c.label)).all()
        self._known = {(source, content) for source, content, _ in rows}
        self.labels = {source: label for source, _, label in rows}
        """By source, also of those that have left the settings."""
        self._restricted: dict[str, RestrictedTexts] = {}

    def relabel(self, labels: Mapping[str, str]) -> None:
        for source, label in labels.items():
            if self.labels.get(source, label) != label:
                with self._database.transaction() as sql:
                    sql.execute(update(fingerprints).where(fingerprints.c.source == source).values(label=label))
                self._restricted.clear()
            self.labels[source] = label

    def take(self, files: Mapping[Key, Version]) -> None:
        """From the text that the index holds of them."""
        new = [(key, seen.content) for key, seen in files.items() if seen.content]
        new = [(key, content) for key, content in new if (key[0], content) not in self._known]
        for start in range(0, len(new), _FILES_PER_TRANSACTION):
            with self._database.transaction() as sql:
                for (source, path), content in new[start : start + _FILES_PER_TRANSACTION]:
                    row = {"source": source, "content": content, "label": self.labels[source]}
                    insert_new(sql, fingerprints, row | {"marks": _stored_marks(sql, source, path)})
                    self._known.add((source, content))
            self._restricted.clear()

    def restricted_from(self, label: str) -> RestrictedTexts:
        if label not in self._restricted:
            sources = [source for source, other in self.labels.items() if widens(other, label)]
            with self._database.transaction() as sql:
                rows = sql.execute(select(fingerprints).where(fingerprints.c.source.in_(sources)))
                prints = [Fingerprint(row.source, row.content, np.frombuffer(row.marks, "<u8")) for row in rows]
            self._restricted[label] = RestrictedTexts(prints)
        return self._restricted[label]


def is_fingerprinted(sql: Connection, content: str) -> bool:
    return sql.scalar(select(fingerprints.c.source).where(fingerprints.c.content == content).limit(1)) is not None


def indexed_sentences(database: Database, sources: Collection[str]) -> set[int]:
    passages = select(chunks.c.text).join_from(chunks, documents).where(documents.c.source.in_(sources))
    with database.transaction() as sql:
        return sentence_marks(sql.scalars(passages))


def _stored_marks(sql: Connection, source: str, path: str) -> bytes:
    passages = select(documents.c.title, chunks.c.text).join_from(chunks, documents)
    rows = sql.execute(passages.where(documents.c.source == source, documents.c.path == path)).all()
    title = mark_of(rows[0].title) if rows else name_mark(path)
    return np.array([name_mark(path), title, *sentence_marks(row.text for row in rows)], "<u8").tobytes()
