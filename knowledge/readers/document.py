from dataclasses import dataclass
from datetime import date

from knowledge.errors import JibikiError


class Unreadable(JibikiError):
    """The message is the cause, such as "it needs a password"."""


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


@dataclass(frozen=True)
class Document:
    title: str
    sections: tuple[Section, ...]
    dated: date | None = None
    """The date that the file itself records."""
    gaps: tuple[str, ...] = ()
    """The parts that could not be read, each with its cause."""

    @property
    def text(self) -> str:
        """What `jibiki read` prints. Every quote is one unbroken span of it."""
        parts = [f"# {self.title}"]
        for section in self.sections:
            if section.headings:
                parts.append(f"## {' › '.join(section.headings)}")
            parts.append(section.text)
        return "\n\n".join(parts)
