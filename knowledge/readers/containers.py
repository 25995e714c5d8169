"""What the readers share: a file's text and date, and why it would not open."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import date

from knowledge.decoding import Undecodable, decode
from knowledge.readers.causes import Code
from knowledge.readers.document import Unreadable

ZIP = b"PK\x03\x04"
OLD_OFFICE = b"\xd0\xcf\x11\xe0"


stated_encoding: ContextVar[str | None] = ContextVar("stated_encoding", default=None)
"""What an admin says that the text files are in, where they are not Unicode."""


def text_of(data: bytes, *, names_its_encoding: bool = False, likely: str | None = None) -> str:
    try:
        return decode(data, likely or stated_encoding.get(), names_its_encoding=names_its_encoding)
    except Undecodable as error:
        if error.guesses:
            raise Unreadable("unclear_encoding", guesses=", ".join(error.guesses)) from error
        raise Unreadable("unknown_encoding") from error


def written_date(written: object) -> date | None:
    """A date that starts with its year, as in metadata: 2026-04-01T09:00 or D:20260401."""
    found = re.search(r"((?:19|20)\d\d)-?(\d\d)-?(\d\d)", str(written))
    try:
        return date(*map(int, found.groups())) if found else None
    except ValueError:
        return None


@contextmanager
def parsing(if_damaged: Code) -> Iterator[None]:
    try:
        yield
    except (Unreadable, ImportError):
        raise
    except MemoryError as error:
        raise Unreadable("out_of_memory") from error
    except RecursionError as error:
        raise Unreadable("too_deep") from error
    except Exception as error:  # The edge of a parser: on damaged input they raise anything.
        raise Unreadable(if_damaged) from error
