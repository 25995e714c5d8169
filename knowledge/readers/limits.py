"""What one file may cost. docs/documents.md states these."""

import faulthandler
import gc
import io
import sys
import zipfile
from contextlib import suppress
from pathlib import Path

from knowledge.readers.causes import Code
from knowledge.readers.document import Unopened, Unreadable

MEGABYTE = 1_000_000
MOST_BYTES = 500 * MEGABYTE
MOST_EXPANDED_BYTES = 2_000 * MEGABYTE
MOST_MEMBERS = 50_000
MOST_NESTING = 3
MOST_PAGES = 5_000
MOST_CELLS = 5_000_000
MOST_CHARACTERS = 20_000_000
MOST_MEMORY = 4_000 * MEGABYTE
MOST_SECONDS = 300
"""For a file, or for each page of a PDF and each file in an archive."""

_seconds: float | None = None


def enforce(seconds: float) -> None:
    """Only for a process that does nothing but read: it ends when its time or memory runs out."""
    global _seconds
    _seconds = seconds
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # The limit is lower already.
            resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))


def collect_seldom() -> None:
    """Reading makes many small objects and few cycles, so looking for cycles took a tenth of its time."""
    gc.set_threshold(100_000)


def restart_clock() -> None:
    if _seconds:
        # This timer fires even while a parser is stuck in C, and when nobody is left to kill the process.
        faulthandler.dump_traceback_later(_seconds, exit=True)


def check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise Unreadable("too_large", megabytes=MOST_BYTES // MEGABYTE)


def check_count(count: int, most: int, code: Code) -> None:
    if count > most:
        raise Unreadable(code, most=most)


def contents(path: Path) -> bytes:
    try:
        check_size(path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise Unopened("system_error", error=error.strerror or str(error)) from error


def open_zip(data: bytes) -> zipfile.ZipFile:
    """Office files are ZIP archives too. The declared sizes can be trusted: `zipfile` reads no further."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    check_count(len(archive.infolist()), MOST_MEMBERS, "too_many_members")
    check_expansion(sum(member.file_size for member in archive.infolist()))
    return archive


def check_expansion(size: int) -> None:
    if size > MOST_EXPANDED_BYTES:
        raise Unreadable("expands_too_far", megabytes=MOST_EXPANDED_BYTES // MEGABYTE)
