"""Picks the part of a passage to quote: the few sentences, the table row or the list that answers."""

import re
from collections.abc import Sequence

from knowledge.evidence import Evidence
from knowledge.language.questions import asks_for_an_amount
from knowledge.language.text import INTRODUCES, Span, blocks, language_of, reading_length, sentence_spans
from knowledge.models.encoders import Reranker

_SHORT = 300
_LONG = 700
_ABOUT_EQUAL = 1.5
_HAS_A_FIGURE = 1.5
_POINTS_BACK = re.compile(
    r"(?:It|Its|This|These|That|They|Their|He|His|She|Her|Such|However|But|Otherwise|For example|Specifically)\b"
    r"|これ|この|それ|その|ただし|しかし"
)
_STEP = re.compile(r"\d+[.)．]|[①-⑳]")


def answering_part(question: str, evidence: Evidence, reranker: Reranker) -> str:
    text = evidence.text
    sentences = sentence_spans(text)
    if len(sentences) <= 1:
        return text
    scores = _scores(question, evidence.heading, [text[start:end] for start, end in sentences], reranker)
    best, *others = sorted(range(len(sentences)), key=lambda at: -scores[at])
    quote = _with_context(text, sentences, best)
    for other in others:
        if scores[best] - scores[other] > _ABOUT_EQUAL or _is_row(text, quote):
            break
        start, end = _with_context(text, sentences, other)
        if _fits(text, both := (min(quote[0], start), max(quote[1], end)), _LONG):
            quote = both
    return text[quote[0] : quote[1]]


def _scores(question: str, heading: str, sentences: Sequence[str], reranker: Reranker) -> list[float]:
    if language_of(question) == language_of(" ".join(sentences)) == "en":
        reranker = reranker.english
    # A sentence seldom repeats what its heading says.
    scores = reranker.score(question, [f"{heading}\n{sentence}" for sentence in sentences])
    bonus = _HAS_A_FIGURE if asks_for_an_amount(question) else 0
    return [score + bonus * bool(re.search(r"\d", text)) for score, text in zip(scores, sentences, strict=True)]


def _with_context(text: str, sentences: Sequence[Span], at: int) -> Span:
    """Adds the text without which the sentence would mislead."""
    block = next(lines for lines in blocks(text) if lines[-1][1] >= sentences[at][1])
    line = next(line for line in block if line[1] >= sentences[at][1])
    if _is_row(text, line):
        return line
    start, end = _in_paragraph(text, [span for span in sentences if line[0] <= span[0] < line[1]], sentences[at])
    if end < line[1] and line == block[0]:
        return start, end
    above = block[: block.index(line) + 1]
    item_end = _end_of_item(text, block, line)
    if text.endswith(INTRODUCES, 0, line[1]):
        return start, item_end if item_end > line[1] else block[-1][1]
    # From the widest to the narrowest: the list under its introduction, that list up to this item, the item.
    leads = [first for first, last in above[:-1] if text.endswith(INTRODUCES, 0, last)]
    leads = leads or ([block[0][0]] if _STEP.match(text, block[0][0]) else [])
    choices = [(lead, last) for lead in leads[::-1] for last in (block[-1][1], item_end)]
    if item_end > line[1]:
        choices.append((line[0], item_end))
    return next((span for span in choices if _fits(text, span, _LONG)), (start, end))


def _in_paragraph(text: str, sentences: Sequence[Span], chosen: Span) -> Span:
    """The sentence with the one that it points back to, and as many neighbours as keep it short."""
    at = sentences.index(chosen)
    if at and _POINTS_BACK.match(text, chosen[0]):
        at -= 1
    start, end = sentences[at][0], chosen[1]
    end = max([end, *(last for _, last in sentences if _fits(text, (start, last), _SHORT))])
    return min([start, *(first for first, _ in sentences if _fits(text, (first, end), _SHORT))]), end


def _end_of_item(text: str, block: Sequence[Span], line: Span) -> int:
    """Where a list item ends, counting the lines that are indented under it."""
    end = line[1]
    for below in block[block.index(line) + 1 :]:
        if _indent(text, below) <= _indent(text, line):
            break
        end = below[1]
    return end


def _indent(text: str, line: Span) -> int:
    return line[0] - text.rfind("\n", 0, line[0]) - 1


def _is_row(text: str, span: Span) -> bool:
    return " | " in text[span[0] : span[1]]


def _fits(text: str, span: Span, limit: int) -> bool:
    return reading_length(text[span[0] : span[1]]) <= limit
