"""Reads files in a child process, so that a parser that hangs, crashes or swells costs one file only."""

import faulthandler
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import Self

from knowledge.errors import JibikiError
from knowledge.readers import limits
from knowledge.readers.document import Document, ReaderFailed, Unreadable
from knowledge.readers.formats import LeavesOut, read, read_bytes

_File = Path | tuple[bytes, str]
_Options = tuple[LeavesOut | None, str | None]

_OUT_OF_TIME = 1  # How `faulthandler` exits.
_PASSED_ON = ("PATH", "PYTHON", "TESSDATA", "LANG", "LC_", "LD_", "DYLD_", "HOME", "TMP", "TEMP", "SYSTEMROOT")


class Reader:
    """The child starts with the first file and serves the next ones. Its memory is given back on exit."""

    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None
        self._listener = ThreadPoolExecutor(1, thread_name_prefix="reader")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()
        self._listener.shutdown()

    def read(
        self,
        path: Path,
        meanwhile: Callable[[], None] = lambda: None,
        leaves_out: LeavesOut | None = None,
        encoding: str | None = None,
    ) -> Document:
        """Calls `meanwhile` every second while it waits. `leaves_out` is pickled."""
        return self._read(path.absolute(), meanwhile, (leaves_out, encoding))

    def read_bytes(
        self,
        data: bytes,
        name: str,
        meanwhile: Callable[[], None] = lambda: None,
        leaves_out: LeavesOut | None = None,
        encoding: str | None = None,
    ) -> Document:
        """For an attachment or a download. `name` has its suffix. Raises `Unreadable` with the reason codes."""
        limits.check_size(len(data))
        return self._read((data, name), meanwhile, (leaves_out, encoding))

    def _read(self, file: _File, meanwhile: Callable[[], None], options: _Options) -> Document:
        child = self._child = self._child or _start()
        reply = self._listener.submit(_ask, child, file, options)
        while not wait([reply], timeout=1).done:
            self._listener.submit(bool)  # Raises once the program is exiting, which must not wait for a long file.
            meanwhile()
        match reply.result():
            case Document() as document:
                return document
            case Unreadable() | JibikiError() as error:
                raise error
        out_of_time = child.wait() == _OUT_OF_TIME
        self._stop()
        raise ReaderFailed("out_of_time", seconds=limits.MOST_SECONDS) if out_of_time else ReaderFailed("crashed")

    def _stop(self) -> None:
        if self._child:
            with suppress(OSError), self._child:
                self._child.kill()
            self._child = None


def _start() -> subprocess.Popen[bytes]:
    # Parsers have no use for the bot's secrets. -P keeps a folder of documents off the import path.
    environment = {name: value for name, value in os.environ.items() if name.upper().startswith(_PASSED_ON)}
    child = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, str(limits.MOST_SECONDS)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=environment | {"OPENBLAS_NUM_THREADS": "1"},
    )
    if not child.stdout or not child.stdout.read(1):
        raise JibikiError(f"The process that reads documents did not start. Try: {sys.executable} -m {__name__} 1")
    return child


def _ask(child: subprocess.Popen[bytes], file: _File, options: _Options) -> object:
    """None if the child died."""
    assert child.stdin and child.stdout
    with suppress(OSError, EOFError, ValueError, pickle.UnpicklingError):
        pickle.dump((file, options), child.stdin)
        child.stdin.flush()
        return pickle.load(child.stdout)
    return None


def _serve(seconds: float) -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a parser prints must not mix with the replies.
    limits.enforce(seconds)
    limits.collect_seldom()
    sys.setrecursionlimit(5000)
    replies.write(b"!")
    with suppress(EOFError):
        while True:
            replies.flush()
            file, options = pickle.load(sys.stdin.buffer)
            reply: Document | Unreadable | JibikiError
            try:
                reply = read(file, *options) if isinstance(file, Path) else read_bytes(*file, *options)
            except Unreadable as error:
                reply = error
            except ImportError as error:
                reply = JibikiError(f"Jibiki is not fully installed: {error}.")
            faulthandler.cancel_dump_traceback_later()
            pickle.dump(reply, replies)


if __name__ == "__main__":
    _serve(float(sys.argv[1]))
