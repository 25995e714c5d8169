"""How many files of each source the index does not hold yet. While there are any, a search is not a full one."""

import json
from collections.abc import Mapping

from knowledge.store.database import Database

UNCOUNTED = 1_000_000
"""Stands for the files of a remote source that gives no answers, or only some, until its listing ends."""

_NOTE = "files_to_read"


def files_to_read(database: Database) -> dict[str, int]:
    """By source, leaving out those with none."""
    counts: dict[str, int] = json.loads(database.note(_NOTE) or "{}")
    return counts


def note_files_to_read(database: Database, counts: Mapping[str, int]) -> None:
    if files_to_read(database) != counts:
        database.set_note(_NOTE, json.dumps(counts))
