"""What a file's first bytes say about it, and why it would not open."""

from collections.abc import Iterator
from contextlib import contextmanager

from knowledge.decoding import decode
from knowledge.documents.document import Unreadable

ZIP = b"PK\x03\x04"
OLD_OFFICE = b"\xd0\xcf\x11\xe0"
NEEDS_PASSWORD = "it needs a password"


def text_of(data: bytes) -> str:
    text = decode(data)
    if text is None:
        raise Unreadable("it is not text in UTF-8, UTF-16, or a Western or Japanese encoding")
    return text


def refuse_if_encrypted(data: bytes) -> None:
    """Office wraps a file that has a password in its old container, as a stream of this name."""
    if data.startswith(OLD_OFFICE) and "EncryptedPackage".encode("utf-16-le") in data:
        raise Unreadable(NEEDS_PASSWORD)


@contextmanager
def parsing(kind: str) -> Iterator[None]:
    try:
        yield
    except (Unreadable, ImportError):
        raise
    except MemoryError as error:
        raise Unreadable("reading it takes too much memory") from error
    except Exception as error:  # The edge of a parser: on damaged input they raise anything.
        raise Unreadable(f"it is damaged, or not a {kind} file") from error
