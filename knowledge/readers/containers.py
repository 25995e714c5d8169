"""What the readers share: a file's text and date, and why it would not open."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from zipfile import ZipFile

from knowledge.decoding import decode
from knowledge.readers.causes import Code
from knowledge.readers.document import Unreadable

ZIP = b"PK\x03\x04"
OLD_OFFICE = b"\xd0\xcf\x11\xe0"


def text_of(data: bytes, *, names_its_encoding: bool = False) -> str:
    text = decode(data, names_its_encoding=names_its_encoding)
    if text is None:
        raise Unreadable("unknown_encoding")
    return text


def refuse_if_encrypted(data: bytes) -> None:
    """Office wraps a file that has a password in its old container, as a stream of this name."""
    if data.startswith(OLD_OFFICE) and "EncryptedPackage".encode("utf-16-le") in data:
        raise Unreadable("password")


def written_date(written: object) -> date | None:
    """A date that starts with its year, as in metadata: 2026-04-01T09:00 or D:20260401."""
    found = re.search(r"((?:19|20)\d\d)-?(\d\d)-?(\d\d)", str(written))
    try:
        return date(*map(int, found.groups())) if found else None
    except ValueError:
        return None


def office_date(package: ZipFile) -> date | None:
    """When an Office file was last saved. Unlike its time on disk, this survives copying."""
    if "docProps/core.xml" not in package.namelist():
        return None
    saved = re.search(rb":modified[^>]*>([^<]*)", package.read("docProps/core.xml"))
    return written_date(saved[1].decode()) if saved else None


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
