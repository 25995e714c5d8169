"""Turns a file into a Document."""

from pathlib import Path

from knowledge.decoding import decode
from knowledge.documents.document import Document, Section, Unreadable
from knowledge.documents.readers.markdown import read_markdown

SUFFIXES = {".md", ".markdown", ".txt"}


def read(path: Path) -> Document:
    if path.suffix.lower() not in SUFFIXES:
        raise Unreadable(f"Jibiki does not read {path.suffix or 'such'} files")
    try:
        decoded = decode(path.read_bytes())
    except OSError as error:
        raise Unreadable(error.strerror or str(error)) from error
    if decoded is None:
        raise Unreadable("it is not text")
    if path.suffix.lower() == ".txt":
        return Document(path.stem, (Section("\n".join(decoded.splitlines()).strip()),))
    return read_markdown(decoded, path.stem)
