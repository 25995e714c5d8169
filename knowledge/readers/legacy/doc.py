"""DOC, from Word 97 on, with tracked changes accepted. Codes are from MS-DOC."""

import re
import struct
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate

from knowledge.readers.causes import Cause
from knowledge.readers.fields import Fields
from knowledge.readers.legacy.doc_tables import Settings, WordFile, amount
from knowledge.readers.legacy.ole import SHAPE, Storage, colour_at, is_hidden_shape, records, u16, u32, whole, wide
from knowledge.readers.legacy.word_rows import Column, Nesting, Row
from knowledge.readers.model import (
    BLACK,
    WHITE,
    Anchored,
    Block,
    Content,
    Inline,
    Look,
    Margins,
    Paragraph,
    Script,
    Span,
    is_shaded,
    picture,
    unread,
)
from knowledge.readers.numbering import Counter, written
from knowledge.readers.outline import with_title

_DELETED, _BOLD, _STRUCK, _STRUCK_TWICE, _HIDDEN, _SCRIPT, _RAISED = 0x800, 0x835, 0x837, 0x2A53, 0x83C, 0x2A48, 0x4845
_TEXT_STYLE, _SIZE, _COLOUR, _OLD_COLOUR, _HIGHLIGHT, _SHADING = 0x4A30, 0x4A43, 0x6870, 0x2A42, 0x2A0C, 0xCA71
_FONT, _SYMBOL, _DATA_AT, _IS_DATA, _IS_OBJECT = 0x4A4F, 0x6A09, 0x6A03, 0x806, 0x80A
_IN_TABLE, _ENDS_ROW, _TABLE_DEPTH, _ENDS_INNER_CELL, _ENDS_INNER_ROW = 0x2416, 0x2417, 0x6649, 0x244B, 0x244C
_LIST, _LIST_DEPTH, _OUTLINE_LEVEL, _PARAGRAPH_SHADING = 0x460B, 0x260A, 0x2640, 0xC64D
_COLUMNS, _CELL_SHADING, _IS_HEADER = 0xD608, 0xD612, 0x3404
_TITLE, _CONTENTS = 62, range(19, 28)

_PARAGRAPH_END = re.compile("[\r\x07\x0c]")
_SPECIAL = re.compile("([\x00-\x08\x13-\x15])")
_CHARACTERS = str.maketrans({"\x0b": "\n", "\x0e": "\n", "\x1e": "-", "\x1f": ""})
_SCRIPTS: dict[int, Script] = {1: "super", 2: "sub"}
_BASIC_COLOURS = {1: BLACK, 8: WHITE}


def read_doc(data: bytes) -> Content:
    storage = Storage(data)
    return storage.content(_Reader(WordFile(storage)).everything())


class _Reader:
    def __init__(self, file: WordFile) -> None:
        self._file = file
        _, self._body, self._headers, headers_end, _, endnotes, boxes, margin_boxes, _ = accumulate(
            (0, *file.story_lengths)
        )
        self._headers_end = headers_end
        self._notes = dict(self._notes_in(2, self._body, "decimal")) | dict(self._notes_in(46, endnotes, "lowerRoman"))
        self._boxes = dict(self._boxes_in(40, 56, 0, boxes)) | dict(self._boxes_in(41, 58, self._headers, margin_boxes))
        self._counters: defaultdict[int, Counter] = defaultdict(Counter)
        self._started: set[tuple[int, int]] = set()

    def everything(self) -> list[Block]:
        # White text may lie on a shape or a picture, and then it is not hidden.
        has_backdrop = any(u16(shape, 20) & 0x4000 for index in (40, 41) for shape in self._file.placed(index, 26)[1])
        body = with_title(self._blocks(0, self._body, None if has_backdrop else WHITE))
        return [*body, Margins(self._blocks(self._headers, self._headers_end))]

    def _notes_in(self, index: int, story: int, style: str) -> Iterator[tuple[int, tuple[str, int, int]]]:
        marks, starts = self._file.placed(index, 2)[0][:-1], self._file.placed(index + 1, 0)[0]
        for count, (mark, start, end) in enumerate(zip(marks, starts, starts[1:], strict=False), 1):
            yield mark, (written(count, style), story + start, story + end)

    def _boxes_in(
        self, anchors: int, texts: int, anchors_from: int, story: int
    ) -> Iterator[tuple[int, list[tuple[int, int]]]]:
        """For each shape's anchor, the texts of the shapes there."""
        starts, boxes = self._file.placed(texts, 22)
        text_of = {
            u32(box, 14): (story + start, story + end)
            for start, end, box in zip(starts, starts[1:], boxes[:-1], strict=False)
        }
        members = dict(self._groups())
        for anchor, shape in zip(*self._file.placed(anchors, 26), strict=False):
            yield (
                anchors_from + anchor,
                [text_of[each] for each in members.get(u32(shape), [u32(shape)]) if each in text_of],
            )

    def _groups(self) -> Iterator[tuple[int, list[int]]]:
        """Each shape that is anchored in the text, and those in it that are not hidden."""
        table = self._file.table(50)
        at = 8 + u32(table, 4) if table else 0
        while at + 9 < len(table):
            drawing = next(records(table, at + 1))
            at += 9 + len(drawing.body)
            for item in (item for everything in drawing.children(0xF003) for item in everything.children()):
                shapes = [item] if item.kind == SHAPE else list(item.descendants(SHAPE))
                ids = [(u32(head.body), is_hidden_shape(shape)) for shape in shapes for head in shape.children(0xF00A)]
                if ids:
                    yield ids[0][0], [each for each, is_hidden in ids if not is_hidden and not ids[0][1]]

    def _blocks(self, start: int, end: int, background: int | None = None) -> list[Block]:
        nesting, fields = Nesting(), Fields()
        inlines: list[Inline] = []
        for found in _PARAGRAPH_END.finditer(self._file.text, start, end):
            style, settings = self._file.paragraph(found.start())
            kind, _, inherited = self._file.style(style)
            depth = amount(settings, _TABLE_DEPTH, amount(settings, _IN_TABLE))
            # A cell's shading is only told at the end of its row.
            behind = _fill(settings.get(_PARAGRAPH_SHADING), None if depth else background)
            for first, last, own in self._file.runs(start, found.start()):
                inlines += self._run(first, last, own, self._look(inherited, own, behind), fields)
            start = found.end()
            mark = self._look(inherited, next(self._file.runs(found.start(), start))[2], None)
            ends_cell = found[0] == "\x07" or amount(settings, _ENDS_INNER_CELL)
            is_deleted = amount(next(self._file.runs(found.start(), start))[2], _DELETED) & 1
            if amount(settings, _ENDS_ROW) or amount(settings, _ENDS_INNER_ROW):
                nesting.end_row(depth, _row(settings))
            elif ends_cell or not (is_deleted or (mark.hidden and all(inline.look.hidden for inline in inlines))):
                if kind not in _CONTENTS:
                    nesting.add(depth, self._paragraph(inlines, kind, settings))
                if ends_cell:
                    nesting.end_cell(depth)
                inlines = []
        nesting.add(0, Paragraph(inlines))
        return nesting.finish()

    def _paragraph(self, inlines: list[Inline], kind: int, settings: Settings) -> Paragraph:
        outline = amount(settings, _OUTLINE_LEVEL, 9)
        level = kind if 1 <= kind <= 9 else outline + 1 if outline < 9 else None
        paragraph = Paragraph(inlines, level=level, is_title=kind == _TITLE)
        if (name := amount(settings, _LIST)) not in self._file.lists:
            return paragraph
        (shared, levels, starts), depth = self._file.lists[name], amount(settings, _LIST_DEPTH)
        if depth in starts and (name, depth) not in self._started:
            self._started.add((name, depth))
            self._counters[shared].restart(depth, starts[depth])
        return replace(paragraph, marker=self._counters[shared].next(levels, depth), depth=0 if level else depth)

    def _run(self, at: int, end: int, own: Settings, look: Look, fields: Fields) -> Iterator[Inline]:
        for text in filter(None, _SPECIAL.split(self._file.text[at:end])):
            match text:
                case "\x13":
                    fields.begin(look)
                case "\x14":
                    fields.separate()
                case "\x15":
                    yield from fields.end()
                case "\x01" if amount(own, _IS_DATA):
                    _fill_in(fields, self._file.data[amount(own, _DATA_AT) :][:20_000])
                case _:
                    yield from fields.through(self._shown(text, at, own, look))
            at += len(text)

    def _shown(self, text: str, at: int, own: Settings, look: Look) -> list[Inline]:
        if note := self._notes.pop(at, None):
            return [Anchored(self._blocks(*note[1:]), look._replace(script=""), note[0])]
        if text == "\x08":
            blocks = [block for box in self._boxes.pop(at, []) for block in self._blocks(*box)]
            return [Anchored(blocks or [Cause("pictures")], look)]
        if text == "\x01":
            return unread("embedded", look) if amount(own, _IS_OBJECT) else [picture(look)]
        if symbol := own.get(_SYMBOL):
            return [Span(chr(u16(symbol, 2)) * len(text), look._replace(font=self._file.fonts.get(u16(symbol), "")))]
        return [Span(whole(text).translate(_CHARACTERS), look)]

    def _look(self, of_paragraph: Settings, own: Settings, background: int | None) -> Look:
        styled = of_paragraph | (self._file.style(amount(own, _TEXT_STYLE))[2] if _TEXT_STYLE in own else {})
        settings = styled | own

        def is_on(code: int) -> bool:
            by_style = bool(amount(styled, code) & 1)
            return {0: False, 1: True, 0x81: not by_style}.get(amount(own, code, 0x80), by_style)

        exact, highlight = settings.get(_COLOUR), amount(settings, _HIGHLIGHT)
        colour = colour_at(exact) if exact and not exact[3] else _BASIC_COLOURS.get(amount(settings, _OLD_COLOUR))
        return Look(
            hidden=is_on(_HIDDEN),
            struck=is_on(_STRUCK) or is_on(_STRUCK_TWICE) or is_on(_DELETED),
            script=_SCRIPTS.get(amount(settings, _SCRIPT), "super" if 5 <= amount(settings, _RAISED) < 0x8000 else ""),
            bold=is_on(_BOLD),
            colour=BLACK if colour is None and highlight == 1 else colour,
            background=_BASIC_COLOURS.get(highlight) if highlight else _fill(settings.get(_SHADING), background),
            size=amount(settings, _SIZE, 20) / 2,
            font=self._file.fonts.get(amount(settings, _FONT, -1), ""),
        )


def _fill(shading: bytes | None, otherwise: int | None) -> int | None:
    if not shading or len(shading) < 10 or u16(shading, 8) == 0xFFFF:
        return otherwise
    if pattern := u16(shading, 8):
        return colour_at(shading) if pattern == 1 else None
    return otherwise if shading[7] else colour_at(shading, 4)


def _row(settings: Settings) -> Row:
    if not (held := settings.get(_COLUMNS)):
        return Row()
    left, *rights = struct.unpack_from(f"<{held[0] + 1}h", held, 1)
    cells, shadings = held[3 + 2 * held[0] :], settings.get(_CELL_SHADING, b"")
    flags = [cells[20 * at] if 20 * at < len(cells) else 0 for at in range(len(rights))]
    columns = [
        Column(right, flag >> 5 & 3 == 1, flag & 3 == 2, is_shaded(_fill(shadings[10 * at : 10 * at + 10], None)))
        for at, (right, flag) in enumerate(zip(rights, flags, strict=True))
    ]
    return Row(left, columns, bool(amount(settings, _IS_HEADER)))


def _fill_in(fields: Fields, held: bytes) -> None:
    """The state of a tick box or a menu."""
    if held[68:72] != b"\xff\xff\xff\xff" or not (kind := u16(held, 72) & 3):
        return
    at = 82 + 2 * u16(held, 78)
    chosen = u16(held, 72) >> 2 & 31
    chosen = u16(held, at) if chosen == 25 else chosen
    if kind == 1:
        fields.set_tick(bool(chosen))
        return
    at += 2
    for _ in range(5):  # Its format, its help and its macros.
        at += 4 + 2 * u16(held, at)
    count, at = u16(held, at + 2), at + 6
    for _ in range(min(chosen, count)):
        at += 2 + 2 * u16(held, at)
    fields.set_choice(wide(held[at + 2 : at + 2 + 2 * u16(held, at)]) if chosen < count else "")
