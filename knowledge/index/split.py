"""Cuts a document into chunks that the models can read whole."""

from collections.abc import Iterator
from dataclasses import dataclass

from knowledge.language.text import INTRODUCES, Language, Span, blocks, language_of, reading_length, sentence_spans
from knowledge.links import Link, links_within
from knowledge.readers.document import Document

_CHUNK = 750
_LONGEST_LIST = 1200


@dataclass(frozen=True)
class Chunk:
    section: str
    anchor: str
    text: str
    links: tuple[Link, ...] = ()


def split(document: Document) -> list[Chunk]:
    return [
        Chunk(
            " › ".join(section.headings),
            section.anchor,
            section.text[start:end],
            links_within(section.links, start, end),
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
        if chunks and reading_length(text[chunks[-1][0] : end]) <= room:
            chunks[-1] = (chunks[-1][0], end)
        else:
            line_start = text.rfind("\n", 0, start) + 1  # An item keeps its indent, which says what it is under.
            chunks.append((start if text[line_start:start].strip() else line_start, end))
    return chunks


def _pieces(text: str) -> Iterator[Span]:
    """The largest parts that fit: a list with its introduction, else a line such as a table row, else a sentence."""
    for lines in blocks(text):
        if len(lines) > 1 and reading_length(text[lines[0][0] : lines[-1][1]]) <= _LONGEST_LIST:
            yield lines[0][0], lines[-1][1]
            continue
        for start, end in lines:
            if reading_length(text[start:end]) <= _CHUNK:
                yield start, end
                continue
            for first, last in sentence_spans(text[start:end]):
                step = _CHUNK * (last - first) // reading_length(text[start + first : start + last])
                for cut in range(first, last, step):
                    yield start + cut, start + min(cut + step, last)
