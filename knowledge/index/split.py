"""Cuts a document into chunks that the models can read whole."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from knowledge.language.text import (
    INTRODUCES,
    Language,
    Span,
    blocks,
    is_list_item,
    language_of,
    reading_length,
    sentence_spans,
)
from knowledge.links import Link, links_within
from knowledge.readers.document import Document
from knowledge.said import Said

_CHUNK = 750
_LONGEST_LIST = 1200
_SPACES = re.compile(" *")


@dataclass(frozen=True)
class Chunk:
    section: str
    anchor: str
    text: str
    links: tuple[Link, ...] = ()
    said: Said | None = None


def split(document: Document) -> list[Chunk]:
    return [
        Chunk(
            " › ".join(section.headings),
            section.anchor,
            section.text[start:end],
            links_within(section.links, start, end),
            section.said,
        )
        for section in document.sections
        for start, end in _pack(section.text)
    ]


def in_context(title: str, section: str, text: str) -> str:
    """A passage as the models and the keyword index see it: under its title and headings."""
    return f"{title} › {section}\n{text}" if section else f"{title}\n{text}"


def passage_language(title: str, section: str, text: str) -> Language:
    return language_of(text, default=language_of(f"{title} {section}"))


def _pack(text: str) -> list[Span]:
    chunks: list[Span] = []
    for start, end in _pieces(text):
        room = _LONGEST_LIST if chunks and text.endswith(INTRODUCES, 0, chunks[-1][1]) else _CHUNK
        # The tail of one item must not read as the head of the next.
        is_further_out = chunks and _indent(text, start) < _indent(text, chunks[-1][0])
        if chunks and reading_length(text[chunks[-1][0] : end]) <= room and not is_further_out:
            chunks[-1] = (chunks[-1][0], end)
        else:
            line_start = text.rfind("\n", 0, start) + 1  # An item keeps its indent, which says what it is under.
            chunks.append((start if text[line_start:start].strip() else line_start, end))
    return chunks


def _indent(text: str, at: int) -> int:
    """That of the line which `at` is in."""
    return len(_SPACES.match(text, text.rfind("\n", 0, at) + 1)[0])  # type: ignore[index]


def _is_row(line: str) -> bool:
    return " | " in line and not is_list_item(line)


def _with_their_tables(text: str) -> list[list[Span]]:
    """The blocks, with a table that stands right under a list item as part of that item."""
    found: list[list[Span]] = []
    in_list = False
    for lines in blocks(text):
        first, last = (text[start:end] for start, end in (lines[0], lines[-1]))
        if in_list and (_is_row(first) or is_list_item(first)):
            found[-1] += lines
        else:
            found.append(lines)
            in_list = is_list_item(last)
    return found


def _items(text: str, lines: Sequence[Span]) -> Iterator[Span]:
    """Each item with the lines that are indented under it, where they fit together; else its line alone."""
    indents = [math.inf if _is_row(text[start:end]) else _indent(text, start) for start, end in lines]
    at = 0
    while at < len(lines):
        last = at
        while last + 1 < len(lines) and indents[last + 1] > indents[at]:
            last += 1
        last = last if reading_length(text[lines[at][0] : lines[last][1]]) <= _LONGEST_LIST else at
        yield lines[at][0], lines[last][1]
        at = last + 1


def _pieces(text: str) -> Iterator[Span]:
    """The largest parts that fit: a list with its introduction, else an item or a table row, else a sentence."""
    for lines in _with_their_tables(text):
        if len(lines) > 1 and reading_length(text[lines[0][0] : lines[-1][1]]) <= _LONGEST_LIST:
            yield lines[0][0], lines[-1][1]
            continue
        for start, end in _items(text, lines):
            if reading_length(text[start:end]) <= _CHUNK or "\n" in text[start:end]:
                yield start, end
                continue
            for first, last in sentence_spans(text[start:end]):
                step = _CHUNK * (last - first) // reading_length(text[start + first : start + last])
                for cut in range(first, last, step):
                    yield start + cut, start + min(cut + step, last)
