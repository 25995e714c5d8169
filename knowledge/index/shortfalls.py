"""What a search of the documents could not cover for a question."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import PurePosixPath

import numpy as np
from sqlalchemy import Connection, exists, select

from knowledge.audience import Audience
from knowledge.evidence import Query
from knowledge.index.backlog import files_to_read
from knowledge.index.fingerprints import is_fingerprinted
from knowledge.index.keywords import keywords_of
from knowledge.index.ledger import Version, stored_causes
from knowledge.index.search import DocumentIndex
from knowledge.index.sync import WHOLE_FOLDER
from knowledge.index.tables import documents, skipped_files
from knowledge.index.withholding import is_withheld
from knowledge.language.questions import standalone
from knowledge.language.terms import is_content, terms
from knowledge.models.encoders import DEFAULT_EMBEDDER
from knowledge.readers.causes import Cause
from knowledge.shortfall import Shortfall
from knowledge.sources.source import Source
from knowledge.sources.state import states
from knowledge.store.database import Database
from knowledge.store.schema import now

_MOST_NAMED = 2
_MOST_EMBEDDED = 50
_CLOSE_IN_MEANING = 0.45  # A cosine of the default embedder.
_ENOUGH_OF_THE_QUESTION = 0.5
_WORD_BREAK = re.compile(r"[_\-./]+|(?<=[a-z])(?=[A-Z])|(?<=[^\W\d])(?=\d)|(?<=\d)(?=[^\W\d])")


def shortfalls_of(index: DocumentIndex, query: Query, audience: Audience) -> list[Shortfall]:
    labels = {source.name: source.label for source in index.sources if audience.may_read(source.label)}
    remote = {source.name: source for source in index.sources if source.is_remote and source.name in labels}
    files_to_read_now = files_to_read(index.database)
    skips = select(skipped_files, documents.c.id.is_not(None).label("is_partial")).outerjoin_from(
        skipped_files,
        documents,
        (documents.c.source == skipped_files.c.source) & (documents.c.path == skipped_files.c.path),
    )
    with index.database.transaction() as sql:
        rows = sql.execute(skips.where(skipped_files.c.source.in_(labels))).all()
        never_read = [
            Shortfall(kind="unread_folder", causes=stored_causes(row.cause), label=labels[row.source])
            for row in rows
            if row.path == WHOLE_FOLDER and not sql.scalar(select(exists().where(documents.c.source == row.source)))
        ]
        unlisted = labels.keys() - {row.source for row in rows} - files_to_read_now.keys() - remote.keys()
        if not all(sql.scalar(select(exists().where(documents.c.source == source))) for source in unlisted):
            never_read.append(Shortfall(kind="empty_folder"))
        is_in_doubt = bool(audience.withheld) or any(
            _is_missed(sql, causes[0], Version(digest=row.digest).content, labels)
            for row in rows
            if is_withheld(causes := stored_causes(row.cause))
        )
    files = [
        Shortfall(
            kind="unread_file",
            document=row.path,
            causes=stored_causes(row.cause),
            is_partial=row.is_partial,
            label=labels[row.source],
        )
        for row in rows
        if row.path != WHOLE_FOLDER
    ]
    missed = (file for file in files if not is_withheld(file.causes) and file.causes[0].code != "members_left_out")
    unread = [part for file in missed for part in _parts(file)]
    return [
        *([Shortfall(kind="withheld")] if is_in_doubt else []),
        *never_read[:1],
        *(_failing(index.database, remote) if remote else []),
        *_named_like(index, standalone(query), unread),
    ]


def _failing(database: Database, sources: Mapping[str, Source]) -> list[Shortfall]:
    """Remote sources that give no answers, and those whose answers may be out of date. Why is for the admins."""
    found = []
    for name, state in states(database).items():
        if name not in sources:
            continue
        label, has_failed_from_the_start = sources[name].label, state.causes and not state.trusted_until
        if state.is_in_doubt(now()) or has_failed_from_the_start:
            found.append(Shortfall(kind="unread_source", source=name, label=label))
        elif state.is_stale(now()):
            found.append(Shortfall(kind="stale_source", source=name, label=label))
    return found


def _is_missed(sql: Connection, cause: Cause, content: str, sources: Collection[str]) -> bool:
    """A copy of another audience's file is not these readers' to miss. One that was moved from their own source is."""
    may_be_theirs, was_theirs = cause.code == "withheld_missing", cause.details["origin"] in sources
    if not (may_be_theirs or was_theirs):
        return False
    if not is_fingerprinted(sql, content):
        return may_be_theirs  # It is not known to be a copy.
    still_there = exists().where(documents.c.source.in_(sources), documents.c.digest.contains(content))
    return was_theirs and not sql.scalar(select(still_there))


def _parts(file: Shortfall) -> Iterator[Shortfall]:
    """Each file that could not be read inside an archive or a mail counts under its own name."""
    for members in dict.fromkeys(cause.members for cause in file.causes):
        yield file.model_copy(update={"causes": tuple(cause for cause in file.causes if cause.members == members)})


def _words(name: str) -> str:
    return _WORD_BREAK.sub(" ", name).strip()


def _path(file: Shortfall) -> PurePosixPath:
    return PurePosixPath(file.document or "", *file.causes[0].members[-1:])


def _named_like(index: DocumentIndex, question: str, files: Sequence[Shortfall]) -> list[Shortfall]:
    """By words, or by meaning. The reranker is no use here: it scores a name as if it were a passage."""
    if not files:
        return []
    with index.database.transaction() as sql:
        keywords = keywords_of(sql, terms(question))

    def overlap(path: PurePosixPath) -> float:
        """The share of the question's words that the name and its folder have; or all, if it asks for that name."""
        own = {term for term in terms(_words(path.stem)) if is_content(term) and not term.isdigit()}
        held, lacked = keywords.weigh(_words(f"{path.parent.stem} {path.stem}"))
        return 1 if own and own <= keywords.counts.keys() else held / (held + lacked or 1)

    likeliest = sorted(((overlap(_path(file)), file) for file in files), key=lambda pair: -pair[0])[:_MOST_EMBEDDED]
    meaning = index.embedder.embed([question])[0] if index.embedder.name == DEFAULT_EMBEDDER else None
    fitting = []
    for share, file in likeliest:
        cosine = 0 if meaning is None else float(meaning @ _vector(index.embedder.embed, _words(_path(file).stem)))
        if share >= _ENOUGH_OF_THE_QUESTION or cosine >= _CLOSE_IN_MEANING:
            fitting.append((share + cosine, file))
    return [file for _, file in sorted(fitting, key=lambda pair: -pair[0])[:_MOST_NAMED]]


@lru_cache(maxsize=2000)
def _vector(embed: Callable[[list[str]], np.ndarray], name: str) -> np.ndarray:
    vector: np.ndarray = embed([name])[0]
    return vector
