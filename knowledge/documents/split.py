"""Cuts a document into chunks that the models can read whole."""

from collections.abc import Iterator
from dataclasses import dataclass

from knowledge.documents.document import Document
from knowledge.text import Span, estimate_tokens, sentence_spans

CHUNK_TOKENS = 180
_LONGEST_SENTENCE = 600


@dataclass(frozen=True)
class Chunk:
    section: str
    anchor: str
    text: str


def split(document: Document) -> list[Chunk]:
    return [
        Chunk(" › ".join(section.headings), section.anchor, section.text[start:end])
        for section in document.sections
        for start, end in _pack(section.text)
    ]


def in_context(title: str, section: str, text: str) -> str:
    """A passage as the models and the keyword index see it: under its title and headings."""
    return f"{title} › {section}\n{text}" if section else f"{title}\n{text}"


def _pack(text: str) -> list[Span]:
    chunks: list[Span] = []
    for start, end in _pieces(text):
        if chunks and estimate_tokens(text[chunks[-1][0] : end]) <= CHUNK_TOKENS:
            chunks[-1] = (chunks[-1][0], end)
        else:
            chunks.append((start, end))
    return chunks


def _pieces(text: str) -> Iterator[Span]:
    """Whole lines where they fit, so that a table row stays together; otherwise sentences."""
    offset = 0
    for line in text.split("\n"):
        sentences = sentence_spans(line)
        if sentences and estimate_tokens(line) <= CHUNK_TOKENS:
            sentences = [(sentences[0][0], sentences[-1][1])]
        for start, end in sentences:
            for cut in range(start, end, _LONGEST_SENTENCE):
                yield offset + cut, offset + min(cut + _LONGEST_SENTENCE, end)
        offset += len(line) + 1
