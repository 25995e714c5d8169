from dataclasses import dataclass, field
from datetime import date
from typing import Self

from knowledge.edition import Edition
from knowledge.links import Link
from knowledge.readers.causes import Cause, Code
from knowledge.said import Said


class Unreadable(Exception):
    """Nothing of a file could be read. The caller words the `causes` for the user."""

    def __init__(self, code: Code, /, **details: str | int) -> None:
        super().__init__(code)
        self.causes: tuple[Cause, ...] = (Cause(code, details),)

    @classmethod
    def from_gaps(cls, gaps: tuple[Cause, ...]) -> Self:
        error = cls(gaps[0].code)
        error.causes = gaps
        return error


class Unopened(Unreadable):
    """The file system would not give the file, which says nothing about its content."""


class ReaderFailed(Unreadable):
    """Perhaps the machine's fault rather than the file's, so worth another try some day."""


@dataclass(frozen=True)
class Section:
    """Plain text under one heading. Each paragraph, list item and table row is one line."""

    text: str
    headings: tuple[str, ...] = ()
    """From the outermost down, without the document's title."""
    anchor: str = ""
    """The URL fragment that leads here."""
    links: tuple[Link, ...] = ()
    said: Said | None = None


@dataclass(frozen=True)
class Document:
    title: str
    sections: tuple[Section, ...]
    dated: date | None = None
    """The date that the page states, or else the one in its properties. Never its time on disk."""
    gaps: tuple[Cause, ...] = ()
    """The parts that could not be read."""
    edition: Edition = field(default_factory=Edition)
    pictures: int = 0
    """How many it shows. Their text is not read, and most are logos, so they are no gap."""

    @property
    def text(self) -> str:
        """Every quote is one unbroken span of it."""
        parts = [f"# {self.title}"]
        for section in self.sections:
            if section.headings:
                parts.append(f"## {' › '.join(section.headings)}")
            parts.append(section.text)
        return "\n\n".join(parts)
