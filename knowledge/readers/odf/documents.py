"""ODT, ODS and ODP, zipped or flat."""

import posixpath
import re
from collections.abc import Iterator
from datetime import datetime
from functools import partial

from knowledge.readers import limits
from knowledge.readers.cells import shown
from knowledge.readers.conditions import Condition, area_of, name_of
from knowledge.readers.containers import ZIP
from knowledge.readers.document import Unreadable
from knowledge.readers.inline import is_seen
from knowledge.readers.model import WHITE, Anchored, Block, Content, Look, Margins, Paragraph, Place, Span, plain, rgb
from knowledge.readers.odf.styles import Styles, points
from knowledge.readers.odf.text import SHAPES, Text
from knowledge.readers.outline import with_title
from knowledge.readers.slides import Box, Shape, slide_blocks
from knowledge.readers.workbook import Worksheet, sheet_blocks
from knowledge.readers.xml import Element, attributes, parse_xml, tag_of

_SHEET_NAME = re.compile(r"('[^']*'|[^\s:.']*)\.")
_ON_EVERY_SLIDE = ("page-number", "date-time", "page", "header")


def read_open_document(data: bytes) -> Content:
    file = _File(data)
    kind = tag_of(file.body)
    blocks = (
        file.text_blocks()
        if kind == "text"
        else sheet_blocks(file.sheets())
        if kind == "spreadsheet"
        else file.slides()
    )
    meta = [field for root in file.roots for field in root.iterfind("{*}meta/*")]
    fields = {tag_of(field): field.text or "" for field in meta}
    stated = {attributes(field).get("name", ""): field.text or "" for field in meta if tag_of(field) == "user-defined"}
    return Content(blocks, fields.get("title", ""), stated, fields.get("date") or fields.get("creation-date"))


def ods_sheets(data: bytes) -> Iterator[Worksheet]:
    return _File(data).sheets()


class _File:
    def __init__(self, data: bytes) -> None:
        self._archive = limits.open_zip(data) if data.startswith(ZIP) else None
        manifest = self._part("META-INF/manifest.xml")
        if manifest is not None and manifest.find(".//{*}encryption-data") is not None:
            raise Unreadable("password")
        found = map(self._part, ("meta.xml", "styles.xml", "content.xml")) if self._archive else [parse_xml(data)]
        self.roots = [root for root in found if root is not None]
        (self.body,) = self.roots[-1].findall("{*}body/*")
        self._styles = Styles(self.roots)
        self._text = Text(self._styles, self.body, lambda address: self._part(f"{address}/content.xml"))

    def text_blocks(self) -> list[Block]:
        # White text may lie on a shape, a picture or a coloured page, and then it is not hidden.
        settings = (
            attributes(each)
            for root in self.roots
            for each in root.iter("{*}graphic-properties", "{*}page-layout-properties")
        )
        has_backdrop = any(
            each.get("wrap") == "run-through"
            or ("page-width" in each and rgb(each.get("background-color")) not in (None, WHITE))
            for each in settings
        )
        blocks = with_title(list(self._text.blocks(self.body, Look(background=None if has_backdrop else WHITE))))
        margins = (each for root in self.roots for each in root.iterfind("{*}master-styles/{*}master-page/*"))
        shown_margins = (each for each in margins if attributes(each).get("display") != "false")
        return [*blocks, *(Margins(list(self._text.blocks(margin, Look()))) for margin in shown_margins)]

    def sheets(self) -> Iterator[Worksheet]:
        for element in self.body.iterfind("{*}table"):
            named = attributes(element)
            if self._styles.settings("table", named.get("style-name"), "table").get("display") == "false":
                continue
            sheet = Worksheet(named.get("name", ""))
            has_conditions = element.find("{*}conditional-formats") is not None
            table = self._text.table(
                element, Look(background=None if has_conditions else WHITE), partial(self._cell, sheet)
            )
            sheet.cells, sheet.hidden_rows, sheet.hidden_columns = (
                dict(table.cells),
                set(table.hidden_rows),
                set(table.hidden_columns),
            )
            sheet.is_filtered = any(
                attributes(row).get("visibility") == "filter" for row in element.iter("{*}table-row")
            )
            sheet.drawn += (
                block for shapes in element.iterfind("{*}shapes") for block in self._text.blocks(shapes, Look())
            )
            sheet.conditions += (
                found for rule in element.iterfind("{*}conditional-formats/*/*") for found in self._condition(rule)
            )
            page = self._styles.settings("table", named.get("style-name"), "").get("master-page-name")
            masters = (
                each
                for root in self.roots
                for each in root.iterfind("{*}master-styles/*")
                if attributes(each).get("name") == page
            )
            margins = (
                p
                for master in masters
                for part in master
                if attributes(part).get("display") != "false"
                for p in part.iter("{*}p")
            )
            sheet.margins = [
                "".join(p.itertext()).replace("&", "&&")
                for p in margins
                if next(p.iter("{*}page-number", "{*}sheet-name"), None) is None
            ]
            yield sheet

    def _condition(self, rule: Element) -> Iterator[Condition]:
        named = attributes(rule)
        style = named.get("apply-style-name", "")
        look = Look(background=WHITE)
        for name in (style.replace(" ", "_20_"), style.replace("_", "_5f_").replace(" ", "_20_")):
            look = self._styles.look("table-cell", name, look)
        if is_seen(look):
            return
        targets = _SHEET_NAME.sub("", attributes(rule.getparent()).get("target-range-address", ""))
        r, _, c, _ = area_of(_SHEET_NAME.sub("", named.get("base-cell-address", "")))
        formula = re.sub(r"^formula-is|\[\.([$\w]+)\]", r"\1", named.get("value", "")).replace("!=", "<>")
        formula = re.sub(r"^contains-text\((.*)\)$", rf"ISNUMBER(SEARCH(\1;{name_of((r, c))}))", formula)
        formula = name_of((r, c)) + formula if formula.startswith(("=", "<", ">")) else formula
        yield Condition(list(map(area_of, targets.split())), formula, (r, c), look.struck, look.background != WHITE)

    def slides(self) -> Iterator[Block]:
        pages = self.body.findall("{*}page")
        limits.check_count(len(pages), limits.MOST_PAGES, "too_many_slides")
        layouts = [attributes(each) for root in self.roots for each in root.iter("{*}page-layout-properties")]
        width, height = (
            max((points(each.get(side)) or 0 for each in layouts), default=0) or 1e9
            for side in ("page-width", "page-height")
        )
        for at, page in enumerate(pages, 1):
            named = attributes(page)
            if (
                self._styles.settings("drawing-page", named.get("style-name"), "drawing-page").get("visibility")
                != "hidden"
            ):
                notes = [
                    block
                    for notes in page.iterfind("{*}notes")
                    for shape in self._shapes(notes)
                    for block in shape.blocks
                ]
                yield from slide_blocks(at, list(self._shapes(page)), (width, height), notes, self._background(page))
                for master in (
                    each for root in self.roots for each in root.iterfind("{*}master-styles/{*}master-page")
                ):
                    if attributes(master).get("name") == named.get("master-page-name"):
                        own = [
                            shape for shape in master if tag_of(shape) in SHAPES and "class" not in attributes(shape)
                        ]
                        yield Margins(list(self._text.blocks(own, Look())))

    def _background(self, page: Element) -> int | None:
        masters = (each for root in self.roots for each in root.iterfind("{*}master-styles/{*}master-page"))
        master = next(
            (each for each in masters if attributes(each).get("name") == attributes(page).get("master-page-name")), None
        )
        if master is not None and any(tag_of(shape) in SHAPES and "class" not in attributes(shape) for shape in master):
            return None
        fills = (
            self._styles.settings("drawing-page", attributes(each).get("style-name"), "drawing-page")
            for each in (page, master)
        )
        fill = next((each for each in fills if each.get("fill", "none") != "none"), None)
        return WHITE if fill is None else rgb(fill.get("fill-color")) if fill["fill"] == "solid" else None

    def _shapes(self, parent: Element) -> Iterator[Shape]:
        for shape in parent:
            tag, named = tag_of(shape), attributes(shape)
            if named.get("display") in ("none", "printer") or named.get("class") in _ON_EVERY_SLIDE:
                continue
            if tag in ("g", "a"):
                yield from self._shapes(shape)
            elif tag in SHAPES:
                style = {
                    k: v
                    for family in ("presentation", "graphic")
                    for k, v in self._styles.settings(family, named.get("style-name"), "graphic").items()
                }
                fill = style.get("fill", "none" if tag in ("frame", "line", "connector") else "solid")
                is_solid = fill == "solid" and style.get("opacity", "100%") == "100%"
                is_rectangle = tag in ("rect", "frame") or attributes(shape.find("{*}enhanced-geometry")).get(
                    "type"
                ) in ("rectangle", "ooxml-rect")
                inlines = list(self._text.shape(shape, Look()))
                blocks = [
                    block
                    for each in inlines
                    for block in (each.blocks if isinstance(each, Anchored) else [Paragraph([each])])
                ]
                is_painted = fill != "none" or shape.find("{*}image") is not None
                colour = rgb(style.get("fill-color")) if is_solid else None
                covers = is_solid and is_rectangle and parent.find("{*}par//{*}set") is None
                yield Shape(_box(named), blocks, named.get("class") == "title", colour, covers, is_painted)

    def _cell(self, sheet: Worksheet, cell: Element, look: Look, place: Place) -> list[Block]:
        named = attributes(cell)
        for shape in cell:
            if tag_of(shape) in SHAPES and attributes(cell.getparent()).get("visibility", "visible") == "visible":
                sheet.drawn.append(Paragraph(list(self._text.shape(shape, Look()))))
        if "value" in named or "boolean-value" in named:
            sheet.values[place] = float(named["value"]) if "value" in named else named["boolean-value"] == "true"
        ticks = [inline for control in cell.iterfind("{*}control") for inline in self._text.control(control, Look())]
        paragraphs = cell.findall("{*}p")
        # Words and months stay as shown. Only a date in figures could be read in two ways.
        is_in_figures = all(
            re.fullmatch(r"\d+([-/.]\d+){2}( [\d:]+( [AP]M)?)?", "".join(each.itertext())) for each in paragraphs
        )
        if "date-value" in named and is_in_figures:
            return [Paragraph([Span(shown(datetime.fromisoformat(named["date-value"])), look)])]
        if paragraphs or ticks:
            return [Paragraph(ticks), *self._text.blocks(paragraphs, look)]
        if "value" in named:
            return [
                Paragraph(
                    [
                        Span(
                            shown(
                                float(named["value"]), "0.##%" if named.get("value-type") == "percentage" else "General"
                            ),
                            look,
                        )
                    ]
                )
            ]
        if "formula" in named and "value-type" not in named:
            sheet.uncalculated.append(place)
            return [plain("=" + named["formula"].partition("=")[2])]
        return [Paragraph([Span(named.get("string-value", ""), look)])]

    def _part(self, path: str) -> Element | None:
        path = posixpath.normpath(path)
        if not self._archive or path not in self._archive.NameToInfo:
            return None
        limits.check_size(self._archive.getinfo(path).file_size)
        return parse_xml(self._archive.read(path))


def _box(named: dict[str, str]) -> Box | None:
    x, y, width, height = (points(named.get(name)) for name in ("x", "y", "width", "height"))
    return None if x is None or y is None or width is None or height is None else (x, y, x + width, y + height)
