"""Picks what to quote of a passage: all of it if it is short, or else what answers and must be read with that."""

import re
from collections.abc import Sequence

from knowledge.evidence import Evidence
from knowledge.language.questions import asks_for_an_amount
from knowledge.language.text import INTRODUCES, Span, blocks, fold, is_list_item, language_of, sentence_spans
from knowledge.models.encoders import Reranker

ALL_QUOTES = 1800
"""Characters, for one reply."""

_ONE_QUOTE = 1200
_HAS_A_FIGURE = 1.5
_POINTS_BACK = re.compile(
    r"(?:It|Its|This|These|That|They|Their|He|His|She|Her|Such|However|But|Otherwise|For example|Specifically"
    r"|An exception|For that reason)\b"
    r"|これ|この|それ|その|ただし|しかし|前項"
)
_LIMITS = re.compile(
    r"\s*(?:\d+\. )?(?:(?:However|But|Except|Exceptions?|Unless|Only|Note|Provided|(?:This|It) (?:does not|only))\b"
    r"|ただし|但し|なお|しかし|前項|[*※])"
)
_STEP = re.compile(r"\d+[.)．]|[①-⑳]")


def share_out(passages: Sequence[str]) -> list[int]:
    """The characters that each may take. What a short one does not need goes to the others."""
    rooms, left = [0] * len(passages), ALL_QUOTES
    for done, at in enumerate(sorted(range(len(passages)), key=lambda at: len(passages[at]))):
        rooms[at] = min(len(passages[at]), left // (len(passages) - done), _ONE_QUOTE)
        left -= rooms[at]
    return rooms


def answering_part(question: str, evidence: Evidence, reranker: Reranker, room: int) -> str:
    """Longer than `room` only where a shorter quote would mislead."""
    text = evidence.text
    sentences = sentence_spans(text)
    rows = [line for lines in blocks(text) for line in lines if _is_row(text, line)]
    if len(sentences) <= 1 or (len(text) <= room and len(rows) <= 1):
        return text
    if (row := _row_asked_for(question, text, rows)) and not _LIMITS.match(text, rows[-1][1]):
        return text[slice(*_under_its_introduction(text, sentences, row))]
    if len(text) <= room:
        return text
    scores = _scores(question, evidence.heading, [text[start:end] for start, end in sentences], reranker)
    best, *others = sorted(range(len(sentences)), key=lambda at: -scores[at])
    quote = _with_context(text, sentences, best, room)
    for other in others:
        start, end = _with_context(text, sentences, other, room)
        if _fits(both := (min(quote[0], start), max(quote[1], end)), room):
            quote = both
    return text[quote[0] : quote[1]]


def _row_asked_for(question: str, text: str, rows: Sequence[Span]) -> Span | None:
    """The one row whose first cell the question names."""
    asked = fold(question)
    names = {row: fold(text[row[0] : row[1]].partition(" | ")[0].rpartition(": ")[2]).strip() for row in rows}
    named = [
        row
        for row, name in names.items()
        if len(name) > 1 and re.search(rf"(?<![a-z0-9]){re.escape(name)}(?![a-z0-9])", asked)
    ]
    return named[0] if len(named) == 1 else None


def _scores(question: str, heading: str, sentences: Sequence[str], reranker: Reranker) -> list[float]:
    if language_of(question) == language_of(" ".join(sentences)) == "en":
        reranker = reranker.english
    # A sentence seldom repeats what its heading says.
    scores = reranker.score(question, [f"{heading}\n{sentence}" for sentence in sentences])
    bonus = _HAS_A_FIGURE if asks_for_an_amount(question) else 0
    return [score + bonus * bool(re.search(r"\d", text)) for score, text in zip(scores, sentences, strict=True)]


def _with_context(text: str, sentences: Sequence[Span], at: int, room: int) -> Span:
    """Adds the text without which the sentence would mislead."""
    start, end = _in_its_block(text, sentences, at, room)
    for first, last in sentences:
        if first >= end and not text[end:first].strip() and _LIMITS.match(text, first):
            end = last
    return start, end


def _in_its_block(text: str, sentences: Sequence[Span], at: int, room: int) -> Span:
    block = next(lines for lines in blocks(text) if lines[-1][1] >= sentences[at][1])
    line = next(line for line in block if line[1] >= sentences[at][1])
    if _is_row(text, line):
        return _under_its_introduction(text, sentences, line)
    start, end = sentences[at]
    if at and _POINTS_BACK.match(text, start):
        start = sentences[at - 1][0]
    if is_list_item(text[line[0] : line[1]]) and _fits(line, room):  # Its first words often say whom it is for.
        start, end = min(start, line[0]), line[1]
    if end < line[1] and line == block[0]:
        return start, end
    above = block[: block.index(line) + 1]
    item_end = _end_of_item(text, block, line)
    if text.endswith(INTRODUCES, 0, line[1]):
        return start, item_end if item_end > line[1] else block[-1][1]
    # From the widest to the narrowest: the list under its introduction, that list up to this item, the item.
    leads = [_last_sentence(sentences, last) for _, last in above[:-1] if text.endswith(INTRODUCES, 0, last)]
    leads = leads or ([block[0][0]] if _STEP.match(text, block[0][0]) else [])
    choices = [(lead, last) for lead in leads[::-1] for last in (block[-1][1], item_end)]
    if item_end > line[1]:
        choices.append((line[0], item_end))
    # Without its introduction, an item of "These are banned:" reads as advice. So that is worth going over the room.
    fallback = (leads[-1], end) if leads and _fits((leads[-1], end), _ONE_QUOTE) else (start, end)
    return next((span for span in choices if _fits(span, room)), fallback)


def _under_its_introduction(text: str, sentences: Sequence[Span], row: Span) -> Span:
    """A line such as "For staff in Ontario:" limits every row of the table below it."""
    prose = [line for lines in blocks(text) for line in lines if line[1] <= row[0] and not _is_row(text, line)]
    if prose and text.endswith(INTRODUCES, 0, prose[-1][1]):
        return _last_sentence(sentences, prose[-1][1]), row[1]
    return row


def _last_sentence(sentences: Sequence[Span], before: int) -> int:
    return max(start for start, _ in sentences if start < before)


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


def _fits(span: Span, room: int) -> bool:
    return span[1] - span[0] <= room
