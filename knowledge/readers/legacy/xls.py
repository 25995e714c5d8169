"""XLS. xlrd reads the cells; text boxes, charts and formulas that were never worked out are found here."""

import io
import struct
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import xlrd

from knowledge.readers.causes import Cause
from knowledge.readers.cells import BUILT_IN_FORMATS, shown
from knowledge.readers.document import Unreadable
from knowledge.readers.legacy.ole import Storage, u16, u32, wide
from knowledge.readers.model import BLACK, PATTERNED, WHITE, Content, Inline, Look, Paragraph, Script, Span, tick
from knowledge.readers.workbook import Worksheet, sheet_blocks

_SCRIPTS: dict[int, Script] = {1: "super", 2: "sub"}
_START, _END, _SHEET, _FORMULA, _DRAWING, _OBJECT, _TEXT, _MORE, _FILTERED, _CONDITION = (
    0x809,
    0xA,
    0x85,
    0x6,
    0xEC,
    0x5D,
    0x1B6,
    0x3C,
    0x9B,
    0x1B0,
)
_CHART, _PICTURE, _TICK_BOX, _OPTION, _COMMENT = 5, 8, 11, 12, 25
_RULE = 0x1B1
_MARGINS = (0x14, 0x15)


def read_xls(data: bytes) -> Content:
    return Storage(data).content(sheet_blocks(xls_sheets(data)))


def xls_sheets(data: bytes) -> Iterator[Worksheet]:
    try:
        book = xlrd.open_workbook(file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise Unreadable("password") from error
        raise
    stream = Storage(data).stream("Workbook")
    starts = [u32(body) for kind, body in _records(stream, 0) if kind == _SHEET and body[5] == 0]
    for at, found in enumerate(book.sheets()):
        if found.visibility:
            continue
        sheet = Worksheet(found.name)
        others = list(_records(stream, starts[at])) if at < len(starts) else []
        sheet.hidden_rows = {r for r, row in found.rowinfo_map.items() if row.hidden or not row.height}
        sheet.hidden_columns = {c for c, column in found.colinfo_map.items() if column.hidden or not column.width}
        repainted = [struct.unpack_from("<4H", body, 4) for kind, body in others if kind == _CONDITION]
        for r, row in enumerate(found.get_rows()):
            for c, cell in enumerate(row):
                if cell.value != "":
                    fill = _fill(book, cell)
                    has_conditions = any(
                        top <= r <= bottom and left <= c <= right for top, bottom, left, right in repainted
                    )
                    sheet.put((r, c), _inlines(book, found, (r, c), None if has_conditions else fill), fill)
        sheet.merge(found.merged_cells)
        _add_the_rest(sheet, others)
        yield sheet


def _inlines(book: Any, sheet: Any, place: tuple[int, int], fill: int | None) -> list[Inline]:
    cell, link = sheet.cell(*place), sheet.hyperlink_map.get(place)
    style = book.xf_list[cell.xf_index]
    named = getattr(book.format_map.get(style.format_key), "format_str", None)
    number_format = (
        (BUILT_IN_FORMATS.get(style.format_key) if 14 <= style.format_key < 37 else None)
        or named
        or BUILT_IN_FORMATS.get(style.format_key, "General")
    )

    def look(font_index: int) -> Look:
        font = book.font_list[font_index]
        url = link.url_or_path if link and link.type == "url" else ""
        colour = _colour(book, font.colour_index)
        return Look(
            False,
            bool(font.struck_out),
            _SCRIPTS.get(font.escapement, ""),
            font.weight > 400,
            url,
            colour,
            fill,
            font.height / 20,
            font.name,
        )

    if (runs := sheet.rich_text_runlist_map.get(place)) and shown("x", number_format):
        edges = pairwise([(0, style.font_index), *runs, (len(cell.value), 0)])
        return [Span(cell.value[start:end], look(font)) for (start, font), (end, _) in edges]
    kinds = {xlrd.XL_CELL_BOOLEAN: bool, xlrd.XL_CELL_ERROR: xlrd.error_text_from_code.get}
    value = kinds[cell.ctype](cell.value) if cell.ctype in kinds else cell.value
    return [Span(shown(value, number_format, from_1904=bool(book.datemode)), look(style.font_index))]


def _fill(book: Any, cell: Any) -> int:
    paint = book.xf_list[cell.xf_index].background
    colour = (
        _colour(book, paint.pattern_colour_index) if paint.fill_pattern == 1 else None if paint.fill_pattern else WHITE
    )
    return PATTERNED if colour is None else colour


def _colour(book: Any, index: int) -> int | None:
    if index in (0x40, 0x7FFF):  # Automatic.
        return BLACK
    return int.from_bytes(bytes(found), "big") if (found := book.colour_map.get(index)) else None


def _records(stream: bytes, at: int) -> Iterator[tuple[int, bytes]]:
    """Those of one sheet, without those of its charts."""
    depth = 0
    while at + 4 <= len(stream):
        kind, size = struct.unpack_from("<HH", stream, at)
        depth += (kind == _START) - (kind == _END)
        if depth <= 0:
            return
        if depth == 1:
            yield kind, stream[at + 4 : at + 4 + size]
        at += 4 + size


def _add_the_rest(sheet: Worksheet, records: list[tuple[int, bytes]]) -> None:
    shape, is_hidden = 0, False
    before: list[Inline] = []
    for at, (kind, body) in enumerate(records):
        if kind == _FILTERED:
            sheet.is_filtered = True
        elif kind == _RULE and len(body) > 80 and u32(body, 6) >> 25 & 3 == 2 and body[80] & 0x80:  # Its font.
            sheet.drawn.append(Cause("struck_by_condition"))
        elif kind in _MARGINS and len(body) > 3:
            sheet.margins.append(wide(body[3:]) if body[2] & 1 else body[3:].decode("latin-1"))
        elif (
            kind == _FORMULA
            and body[6:14] == b"\x03\0\0\0\0\0\xff\xff"
            and not u32(body, 16)
            and b"\x17" not in body[22:]
        ):
            # A writer that does no sums stores an empty text. A formula that really gives one has a text in it.
            sheet.uncalculated.append((u16(body), u16(body, 2)))
        elif kind == _DRAWING and len(body) > 8:
            flags = body.find(b"\xbf\x03")
            is_hidden = flags >= 0 and int.from_bytes(body[flags + 2 : flags + 6], "little") & 0x20002 == 0x20002
        elif kind == _OBJECT and not is_hidden:
            shape = u16(body, 4)
            state = body.find(b"\x12\0\x08\0")
            before = [tick(state >= 0 and body[state + 4] == 1)] if shape in (_TICK_BOX, _OPTION) else []
            if shape in (_CHART, _PICTURE):
                sheet.drawn.append(
                    Cause("chart" if shape == _CHART else "embedded" if b"\x09\0" in body[22:] else "pictures")
                )
        elif kind == _TEXT and not is_hidden and shape != _COMMENT:
            text = ""
            for more, held in records[at + 1 : at + 10]:
                if more == _MORE and len(text) < u16(body, 10):
                    text += wide(held[1:]) if held[0] & 1 else held[1:].decode("latin-1")
            sheet.drawn.append(Paragraph([*before, Span(text)]))
