"""What a file holds, in the same terms for every format.

A reader only reports how things are set: this run is struck out, that row is hidden. What a person then sees is
decided once, in `inline` and `outline`.
"""

from collections.abc import Iterable, Mapping, Sequence
from collections.abc import Set as AbstractSet
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from knowledge.readers.causes import Cause, Code
from knowledge.readers.document import Document

Place = tuple[int, int]
Script = Literal["", "super", "sub"]
WHITE, BLACK = 0xFFFFFF, 0x000000
PATTERNED = 0x123456
"""Stands for a fill that is not one plain colour."""


class Look(NamedTuple):
    hidden: bool = False
    struck: bool = False
    """Also text that a tracked change deletes."""
    script: Script = ""
    bold: bool = False
    url: str = ""
    colour: int | None = None
    background: int | None = None
    """RGB. None unless the reader is sure of what lies behind the text."""
    size: float | None = None
    """In points."""
    font: str = ""


PLAIN = Look()


class Span(NamedTuple):
    text: str
    """A newline ends the line. A vertical tab only wraps it."""
    look: Look = PLAIN


class Anchored(NamedTuple):
    """A footnote, text box or chart. It is read after the paragraph that holds it."""

    blocks: Sequence["Block"]
    look: Look = PLAIN
    note: str = ""
    """A footnote's number."""


Inline = Span | Anchored


@dataclass(slots=True)
class Paragraph:
    inlines: Sequence[Inline]
    marker: str = ""
    """The bullet or number as printed."""
    depth: int = 0
    level: float | None = None
    """Of a heading. A lower one is further out."""
    anchor: str | None = None
    is_title: bool = False
    keeps_spaces: bool = False


@dataclass(slots=True)
class Cell:
    blocks: Sequence["Block"]
    rows: int = 1
    columns: int = 1
    set_off: bool = False
    """Shaded, or declared a header."""


@dataclass
class Table:
    cells: Mapping[Place, Cell]
    hidden_rows: AbstractSet[int] = frozenset()
    hidden_columns: AbstractSet[int] = frozenset()
    header_rows: AbstractSet[int] = frozenset()
    is_sheet: bool = False
    """Data whatever its shape. Elsewhere a table may only lay out the page."""
    texts: Mapping[Place, str] = field(default_factory=dict)
    """In place of `cells`, for a format that has nothing but text. They take a tenth of the memory."""
    continues: bool = False
    """It has the columns of the table before it, on a new page."""


@dataclass(frozen=True)
class Page:
    number: int


@dataclass(frozen=True)
class Margins:
    """Headers and footers."""

    blocks: Sequence["Block"]


@dataclass(frozen=True)
class Included:
    """An attachment, an embedded file or a member of an archive."""

    document: Document
    name: str


Block = Paragraph | Table | Page | Margins | Included | Cause
"""A cause stands for something that a person sees and that was not read."""


@dataclass
class Content:
    blocks: Iterable[Block]
    title: str = ""
    """For a page whose text shows none."""
    stated: Mapping[str, str] = field(default_factory=dict)
    """Front matter, and properties that a person filled in."""
    saved: object = None
    """When its properties say that it was last saved."""
    is_named: bool = False
    """Its author chose `title`, as with a subject or front matter, so it is not a program's leftover."""


def plain(text: str) -> Paragraph:
    return Paragraph([Span(text)])


def heading(level: float, text: str) -> Paragraph:
    return Paragraph([Span(text)], level=level)


def tick(is_ticked: bool, look: Look = PLAIN) -> Span:
    return Span(" ☒ " if is_ticked else " ☐ ", look._replace(font="", script=""))


def unread(code: Code, look: Look = PLAIN) -> list[Inline]:
    """Marks the place too, so that the sentence around it does not look whole."""
    return [Span("[…]", look._replace(font="")), Anchored([Cause(code)], look)]


def picture(look: Look = PLAIN) -> Anchored:
    return Anchored([Cause("pictures")], look)


def rgb(written: str | None) -> int | None:
    """From RRGGBB, with or without a # or an alpha before it."""
    try:
        return int(written[-6:], 16) if written and len(written) >= 6 else None
    except ValueError:
        return None


def is_shaded(fill: int | None) -> bool:
    return fill not in (None, WHITE)
