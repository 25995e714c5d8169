"""XLSX."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from html import unescape

from knowledge.readers.causes import Cause
from knowledge.readers.cells import BUILT_IN_FORMATS, shown
from knowledge.readers.conditions import Condition, area_of, column_of, name_of
from knowledge.readers.fields import linked
from knowledge.readers.grid import Merge
from knowledge.readers.inline import is_seen
from knowledge.readers.model import (
    BLACK,
    PATTERNED,
    WHITE,
    Block,
    Content,
    Inline,
    Look,
    Place,
    Script,
    Span,
    rgb,
    tick,
)
from knowledge.readers.ooxml.drawing import Drawing, embedded_part, is_hidden
from knowledge.readers.ooxml.package import Part, chosen
from knowledge.readers.workbook import Worksheet, sheet_blocks
from knowledge.readers.xml import Element, attributes, number, stream_xml, tag_of

_TRUE = ("1", "true")
_THEME = ("lt1", "dk1", "lt2", "dk2", *(f"accent{n}" for n in range(1, 7)))
_SCRIPTS: dict[str, Script] = {"superscript": "super", "subscript": "sub"}
_ESCAPED = re.compile("_x([0-9A-F]{4})_")
_LINK = re.compile(r'HYPERLINK\(\s*"([^"]+)"\s*[,;)]', re.IGNORECASE)
_CELL_IS = {
    "equal": "{cell}={0}", "notEqual": "{cell}<>{0}", "lessThan": "{cell}<{0}", "greaterThan": "{cell}>{0}",
    "lessThanOrEqual": "{cell}<={0}", "greaterThanOrEqual": "{cell}>={0}", "between": "AND({cell}>={0},{cell}<={1})",
    "notBetween": "OR({cell}<{0},{cell}>{1})",
}  # fmt: skip
_LAST_COLUMN = 16_384


def read_xlsx(data: bytes) -> Content:
    book = _Book(data)
    return book.main.content(sheet_blocks(book.sheets()))


def xlsx_sheets(data: bytes) -> Iterator[Worksheet]:
    return _Book(data).sheets()


@dataclass(frozen=True)
class _Style:
    number_format: str
    look: Look
    fill: int | None


class _Book:
    def __init__(self, data: bytes) -> None:
        self.main = Part.main(data, "workbook")
        self._from_1904 = attributes(self.main.xml.find("{*}workbookPr")).get("date1904") in _TRUE
        self._theme = self.main.theme()
        styles = self.main.first("styles")
        self._lists = {} if styles is None else {tag_of(each): list(chosen(each)) for each in styles}
        self._formats = BUILT_IN_FORMATS | {
            number(each.get("numFmtId")): each.get("formatCode", "") for each in self._lists.get("numFmts", ())
        }
        self._style = cache(self._read_style)
        self._hidden = cache(self._read_hidden)
        self._strings: list[list[tuple[str, Look | None]]] = []
        for part in self.main.related("sharedStrings"):
            with part.archive.open(part.path) as file:
                self._strings = [self._runs(item) for item in stream_xml(file, "{*}si")]

    def sheets(self) -> Iterator[Worksheet]:
        for entry in self.main.xml.iterfind("{*}sheets/{*}sheet"):
            if entry.get("state", "visible") == "visible":
                sheet = Worksheet(entry.get("name", ""))
                if part := self.main.part(attributes(entry).get("id")):
                    self._fill(sheet, part)
                else:
                    sheet.drawn.append(Cause("damaged", members=(sheet.name,)))
                yield sheet

    def _fill(self, sheet: Worksheet, part: Part) -> None:
        r = -1
        tags = (
            "row",
            "col",
            "mergeCell",
            "hyperlink",
            "filterColumn",
            "conditionalFormatting",
            "oleObject",
            "oddHeader",
            "oddFooter",
        )
        with part.archive.open(part.path) as file:
            for element in stream_xml(file, *(f"{{*}}{tag}" for tag in tags)):
                if (tag := tag_of(element)) != "row":
                    self._apply(tag, attributes(element), element, sheet, part)
                elif not element.text or len(element):  # A control's anchor has an element of this name too.
                    r = number(element.get("r"), r + 2) - 1
                    if _is_hidden_line(element):
                        sheet.hidden_rows.add(r)
                    self._row(sheet, r, element)
        for table in part.related("table"):
            area = area_of(table.xml.get("ref", "A1"))
            sheet.header_rows |= set() if table.xml.get("headerRowCount") == "0" else {area[0]}
            sheet.is_filtered |= table.xml.find(".//{*}filterColumn/*") is not None
            _doubt_background(sheet, area)
        for drawing in part.related("drawing"):
            sheet.drawn += _drawn(Drawing(drawing, hidden_in=self._hidden_in), drawing.xml, sheet)
        for drawing in part.related("vmlDrawing"):
            _add_tick_boxes(sheet, drawing)

    def _hidden_in(self, reference: str) -> set[int]:
        name, _, area = reference.rpartition("!")
        rows, columns = self._hidden(name.strip("'").replace("''", "'"))
        top, bottom, left, right = area_of(area)
        if right - left > 1:
            return {at for at, c in enumerate(range(left, right)) if c in columns or top in rows}
        return set(range(bottom - top)) if left in columns else {r - top for r in rows}

    def _read_hidden(self, name: str) -> tuple[set[int], set[int]]:
        """A chart may draw on a sheet that comes after its own."""
        rows, columns = set[int](), set[int]()
        for entry in self.main.xml.iterfind("{*}sheets/{*}sheet"):
            if entry.get("name") == name and (part := self.main.part(attributes(entry).get("id"))):
                with part.archive.open(part.path) as file:
                    for line in filter(_is_hidden_line, stream_xml(file, "{*}row", "{*}col")):
                        if tag_of(line) == "col":
                            columns.update(_columns(line))
                        else:
                            rows.add(number(line.get("r")) - 1)
        return rows, columns

    def _apply(self, tag: str, named: dict[str, str], element: Element, sheet: Worksheet, part: Part) -> None:
        match tag:
            case "col" if _is_hidden_line(element):
                sheet.hidden_columns.update(_columns(element))
            case "oddHeader" | "oddFooter":
                sheet.margins.append(element.text or "")
            case "mergeCell":
                sheet.merge([area_of(named["ref"])])
            case "hyperlink" if url := part.address(named.get("id")):
                for paragraph in sheet.paragraphs(area_of(named["ref"])):
                    paragraph.inlines = linked(
                        list(paragraph.inlines), f"{url}#{named['location']}" if named.get("location") else url
                    )
            case "filterColumn" if len(element):
                sheet.is_filtered = True
            case "conditionalFormatting":
                areas = [area_of(area) for area in named.get("sqref", "").split()]
                sheet.conditions += (found for rule in element if areas for found in self._condition(rule, areas))
                for area in areas:
                    _doubt_background(sheet, area)
            case "oleObject" if tag_of(element.getparent()) != "Fallback":
                sheet.drawn += embedded_part(part.part(named.get("id")))

    def _condition(self, rule: Element, areas: list[Merge]) -> Iterator[Condition]:
        style = dict(enumerate(self._lists.get("dxfs", ()))).get(number(rule.get("dxfId"), -1))
        if style is None or (font := style.find("{*}font")) is None:
            return
        (r, _, c, _), formulas = areas[0], [each.text or "" for each in rule.iterfind("{*}formula")]
        formula = "".join(formulas[:1])
        if rule.get("type") == "cellIs":
            formula = _CELL_IS.get(rule.get("operator"), "").format(*formulas, "", "", cell=name_of((r, c)))
        paint = style.find("{*}fill/*/{*}bgColor")
        look = self._look(font)._replace(background=WHITE if paint is None else self._colour(paint))
        if not is_seen(look):
            yield Condition(areas, formula, (r, c), look.struck, paint is not None)

    def _row(self, sheet: Worksheet, r: int, row: Element) -> None:
        c = -1
        for cell in row:
            c = column_of(name.rstrip("0123456789")) if (name := cell.get("r")) else c + 1
            if len(cell):
                style = self._style(cell.get("s", "0"))
                if inlines := self._value(cell, style, sheet, (r, c)):
                    sheet.put((r, c), inlines, style.fill)

    def _value(self, cell: Element, style: _Style, sheet: Worksheet, place: Place) -> list[Inline]:
        inner = {tag_of(child): child for child in cell}
        stored, kind = inner["v"].text if "v" in inner else None, cell.get("t", "n")
        formula = inner["f"].text or "" if "f" in inner else None
        look = style.look._replace(url=link[1]) if formula and (link := _LINK.match(formula)) else style.look
        runs: list[tuple[str, Look | None]]
        if "is" in inner:
            runs = self._runs(inner["is"])
        elif not stored:
            if formula is None or (kind == "str" and "v" in inner):
                return []
            if look.url:
                return [Span(re.findall(r'"([^"]*)"', formula)[-1], look)]
            sheet.uncalculated.append(place)
            return [Span(f"={formula}", look)]
        elif kind == "s":
            runs = self._strings[int(stored)]
        elif kind in ("str", "e"):
            runs = [(stored, None)]
        else:
            value = stored == "1" if kind == "b" else datetime.fromisoformat(stored) if kind == "d" else float(stored)
            if not isinstance(value, datetime):
                sheet.values[place] = value
            return [Span(shown(value, style.number_format, from_1904=self._from_1904), look)]
        if len(runs) == 1 or not shown("x", style.number_format):
            runs = [(shown(text, style.number_format), own) for text, own in runs]
        return [Span(text, own._replace(background=look.background) if own else look) for text, own in runs]

    def _runs(self, item: Element) -> list[tuple[str, Look | None]]:
        """Without the readings of kanji, which `rPh` holds."""
        found = (
            (each, None) if tag_of(each) == "t" else (each.find("{*}t"), each.find("{*}rPr"))
            for each in item.iterchildren("{*}t", "{*}r")
        )
        return [
            (
                _ESCAPED.sub(lambda code: chr(int(code[1], 16)), text.text or ""),
                None if font is None else self._look(font),
            )
            for text, font in found
            if text is not None
        ]

    def _read_style(self, index: str) -> _Style:
        def listed(kind: str, at: str | None) -> Element | None:
            return next(iter(self._lists.get(kind, [])[number(at) :][:1]), None)

        named = attributes(listed("cellXfs", index))
        font, paint = listed("fonts", named.get("fontId")), listed("fills", named.get("fillId"))
        pattern = (
            paint[0].get("patternType", "none" if tag_of(paint[0]) == "patternFill" else "")
            if paint is not None and len(paint)
            else "none"
        )
        fill = (
            WHITE
            if pattern == "none"
            else self._colour(paint.find("*/{*}fgColor"))
            if pattern == "solid" and paint is not None
            else None
        )
        look = (Look() if font is None else self._look(font))._replace(background=fill)
        return _Style(
            self._formats.get(number(named.get("numFmtId")), "General"), look, PATTERNED if fill is None else fill
        )

    def _look(self, font: Element) -> Look:
        named = {tag_of(child): child.get("val", "1") for child in font}
        return Look(
            struck=named.get("strike") in _TRUE,
            script=_SCRIPTS.get(named.get("vertAlign", ""), ""),
            bold=named.get("b") in _TRUE,
            colour=self._colour(font.find("{*}color")),
            size=number(named.get("sz"), 11),
            font=named.get("name") or named.get("rFont", ""),
        )

    def _colour(self, colour: Element | None) -> int | None:
        named = attributes(colour)
        if float(named.get("tint", 0)):
            return None
        if "theme" in named:
            return self._theme.get(dict(enumerate(_THEME)).get(number(named["theme"]), ""))
        return {"0": BLACK, "1": WHITE, "8": BLACK, "9": WHITE}.get(named.get("indexed", ""), rgb(named.get("rgb")))


def _is_hidden_line(line: Element) -> bool:
    return line.get("hidden") in _TRUE or line.get("ht", line.get("width")) in ("0", "0.0")


def _columns(line: Element) -> range:
    return range(max(number(line.get("min")), 1) - 1, min(number(line.get("max")), _LAST_COLUMN))


def _drawn(drawing: Drawing, parent: Element, sheet: Worksheet) -> Iterator[Block]:
    for item in chosen(parent):
        if is_hidden(item) or _lies_in_hidden_cells(item, sheet):
            continue
        match tag_of(item):
            case "sp":
                yield from drawing.text(item.find("{*}txBody"))
            case "graphicFrame":
                yield from drawing.graphic(item)
            case "pic":
                yield Cause("pictures")
            case "grpSp" | "twoCellAnchor" | "oneCellAnchor" | "absoluteAnchor":
                yield from _drawn(drawing, item, sheet)


def _lies_in_hidden_cells(anchor: Element, sheet: Worksheet) -> bool:
    if anchor.find("{*}to") is None or anchor.get("editAs", "twoCell") != "twoCell":
        return False
    spans = ([number(anchor.findtext(f"{{*}}{end}/{{*}}{side}")) for end in ("from", "to")] for side in ("row", "col"))
    pairs = zip(spans, (sheet.hidden_rows, sheet.hidden_columns), strict=True)
    return any(all(at in hidden for at in range(first, max(last, first) + 1)) for (first, last), hidden in pairs)


def _add_tick_boxes(sheet: Worksheet, drawing: Part) -> None:
    """Each goes into the cell that it lies on. Excel does not write this part as well-formed XML."""
    for shape in re.findall(r"(?s)<v:shape\s(?:(?!<v:shape\s).)*", drawing.data.decode(errors="replace")):
        anchor = re.search(r"<x:Anchor>([\d,\s]+)<", shape)
        if anchor and re.search(r'ObjectType="(Checkbox|Radio)"', shape) and "visibility:hidden" not in shape:
            left, _, top, _, _, _, bottom, _ = map(int, anchor[1].split(","))
            box = re.search(r"(?s)<v:textbox.*</v:textbox>", shape)
            label = " ".join(unescape(re.sub(r"<[^<>]*>", "", box[0])).split()) if box else ""
            place = (top + bottom) // 2, left
            held = [inline for p in sheet.paragraphs((place[0], place[0] + 1, left, left + 1)) for inline in p.inlines]
            sheet.put(place, [tick(bool(re.search(r"<x:Checked>\s*1", shape))), Span(f"{label} "), *held])


def _doubt_background(sheet: Worksheet, area: Merge) -> None:
    """A table's style or a condition may paint these cells."""
    for paragraph in sheet.paragraphs(area):
        if any(inline.look.colour == inline.look.background for inline in paragraph.inlines):
            paragraph.inlines = [
                inline._replace(look=inline.look._replace(background=None)) for inline in paragraph.inlines
            ]
