"""Paragraphs, lists, tables and frames, which are alike in all OpenDocument files."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from knowledge.readers import limits
from knowledge.readers.causes import Cause
from knowledge.readers.charts import series_line
from knowledge.readers.equations import from_mathml
from knowledge.readers.model import (
    Anchored,
    Block,
    Cell,
    Inline,
    Look,
    Paragraph,
    Place,
    Span,
    Table,
    is_shaded,
    plain,
    tick,
)
from knowledge.readers.numbering import Counter
from knowledge.readers.odf.styles import Styles
from knowledge.readers.xml import Element, attributes, number, tag_of

SHAPES = ("frame", "custom-shape", "rect", "ellipse", "circle", "polygon", "path", "caption", "line", "connector", "g")
_NOT_SHOWN = ("annotation", "ruby-text", "number", "page-number", "page-count", "script", "event-listeners")
_MOST_REPEATS = 20_000  # Of empty rows and columns, which a sheet repeats to its far end.


@dataclass
class _List:
    style: str | None
    counter: Counter
    depth: int = 0


class Text:
    def __init__(self, styles: Styles, body: Element, embedded: Callable[[str], Element | None]) -> None:
        """`embedded` gives the content of a formula or chart by its address."""
        self.styles = styles
        self._embedded = embedded
        self._controls = {attributes(each).get("id"): each for form in body.iter("{*}form") for each in form}
        self._counters: dict[str | None, Counter] = {}
        self._lists_by_id: dict[str, Counter] = {}
        self._headings = Counter()

    def blocks(self, parent: Element, look: Look, within: _List | None = None) -> Iterator[Block]:
        for child in parent:
            yield from self._block(child, look, within)

    def shape(self, shape: Element, look: Look) -> Iterator[Inline]:
        named = attributes(shape)
        if named.get("display") in ("none", "printer"):
            return
        look = look._replace(background=None)
        for family in ("graphic", "presentation"):
            look = self.styles.look(family, named.get("style-name"), look)
        kinds = [tag_of(child) for child in shape]
        for child, kind in zip(shape, kinds, strict=True):
            if kind in SHAPES:
                yield from self.shape(child, look)
            elif kind == "text-box":
                yield Anchored(list(self.blocks(child, look)))
            elif kind == "object":
                yield from self._object(child, look)
            elif kind in ("object-ole", "plugin", "applet", "floating-frame"):
                yield Anchored([Cause("embedded")], look)
            elif kind == "image" and child is shape[0]:  # A later one is a preview of what came first.
                yield Anchored([Cause("pictures"), *self.blocks(child, look)], look)
        yield Anchored([b for child in shape if tag_of(child) not in SHAPES for b in self._block(child, look, None)])

    def table(
        self, table: Element, look: Look, read_cell: Callable[[Element, Look, Place], list[Block]] | None = None
    ) -> Table:
        hidden_rows, hidden_columns, headers = set[int](), set[int](), set[int]()
        column_styles: list[str | None] = []
        for column in _parts(table, "table-column"):
            named = attributes(column)
            repeats = min(number(named.get("number-columns-repeated"), 1), _MOST_REPEATS - len(column_styles))
            if named.get("visibility", "visible") != "visible":
                hidden_columns |= set(range(len(column_styles), len(column_styles) + repeats))
            column_styles += [named.get("default-cell-style-name")] * repeats
        cells: dict[Place, Cell] = {}
        r = 0
        for row in _parts(table, "table-row"):
            named = attributes(row)
            found = dict(self._cells(row, r, look, column_styles, read_cell))
            repeats = max(number(named.get("number-rows-repeated"), 1), 1)
            limits.check_count(len(cells) + repeats * len(found), limits.MOST_CELLS, "too_many_cells")
            if found:
                cells |= {(r + again, c): cell for again in range(repeats) for c, cell in found.items()}
            if named.get("visibility", "visible") != "visible":
                hidden_rows |= set(range(r, r + (repeats if found else min(repeats, 100))))
            if tag_of(row.getparent()) == "table-header-rows" and not read_cell:
                headers.add(r)
            r += repeats
        return Table(cells, hidden_rows, hidden_columns, headers)

    def _cells(
        self,
        row: Element,
        r: int,
        look: Look,
        column_styles: list[str | None],
        read_cell: Callable[[Element, Look, Place], list[Block]] | None,
    ) -> Iterator[tuple[int, Cell]]:
        c = 0
        for element in row:
            named = attributes(element)
            repeats = max(number(named.get("number-columns-repeated"), 1), 1)
            if tag_of(element) == "table-cell" and (len(element) or "value-type" in named or "formula" in named):
                limits.check_count(repeats, limits.MOST_CELLS, "too_many_cells")
                style = named.get("style-name") or (column_styles[c] if c < len(column_styles) else None)
                its = self.styles.look("table-cell", style, look)
                blocks = read_cell(element, its, (r, c)) if read_cell else list(self.blocks(element, its))
                rows, columns = (max(number(named.get(f"number-{side}-spanned"), 1), 1) for side in ("rows", "columns"))
                cell = Cell(blocks, rows, columns, is_shaded(its.background))
                yield from ((c + again, cell) for again in range(repeats))
            c += repeats

    def _block(self, element: Element, look: Look, within: _List | None) -> Iterator[Block]:
        match tag := tag_of(element):
            case "p" | "h":
                yield self._paragraph(element, look, None)
            case "list":
                yield from self._list(element, look, within)
            case "numbered-paragraph":
                named = attributes(element)
                counter = self._lists_by_id.setdefault(named.get("list-id", ""), Counter())
                yield from self._item(
                    element, look, _List(named.get("style-name"), counter, number(named.get("level"), 1) - 1)
                )
            case "table":
                yield self.table(element, look)
            case "section" | "index-body" | "bibliography" | "a" if not _is_switched_off(attributes(element)):
                yield from self.blocks(element, look)
            case _ if tag in SHAPES:
                yield Paragraph(list(self.shape(element, look)))

    def _list(self, element: Element, look: Look, outer: _List | None) -> Iterator[Block]:
        named = attributes(element)
        style = named.get("style-name")
        if outer:
            within = _List(style or outer.style, outer.counter, outer.depth + 1)
        else:
            before = self._counters.get(style) if named.get("continue-numbering") == "true" else None
            within = _List(style, self._lists_by_id.get(named.get("continue-list", "")) or before or Counter())
            self._counters[style] = within.counter
        if "id" in named:
            self._lists_by_id[named["id"]] = within.counter
        for item in element:
            yield from self._item(item, look, within)

    def _item(self, item: Element, look: Look, within: _List) -> Iterator[Block]:
        if start := attributes(item).get("start-value"):
            within.counter.restart(within.depth, number(start))
        first = next((child for child in item if tag_of(child) in ("p", "h", "list")), None)
        for child in item:
            if child is first and tag_of(child) != "list" and tag_of(item) != "list-header":
                yield self._paragraph(child, look, within)
            else:
                yield from self._block(child, look, within)

    def _paragraph(self, element: Element, look: Look, within: _List | None) -> Paragraph:
        named = attributes(element)
        style = named.get("style-name")
        look = self.styles.look("paragraph", style, look)
        if attributes(element.find(".//{*}hidden-paragraph")).get("is-hidden") == "true":
            return Paragraph([])
        names, own = self.styles.names("paragraph", style), self.styles.settings("paragraph", style, "")
        paragraph = Paragraph(list(self._inlines(element, look)), is_title="Title" in names[:2])
        if tag_of(element) == "h":
            paragraph.level = number(named.get("outline-level"), 1)
        if within:
            levels = self.styles.levels(within.style or own.get("list-style-name", ""))
            paragraph.marker = within.counter.next(levels, within.depth) if levels else "-"
            paragraph.depth = within.depth if paragraph.level is None else 0
        elif paragraph.level and named.get("is-list-header") != "true" and own.get("list-style-name") != "":
            if named.get("restart-numbering") == "true":
                self._headings.restart(int(paragraph.level) - 1, number(named.get("start-value"), 1))
            paragraph.marker = self._headings.next(self.styles.levels(None), int(paragraph.level) - 1)
        return paragraph

    def _inlines(self, parent: Element, look: Look) -> Iterator[Inline]:
        if parent.text:
            yield Span(parent.text.replace("\n", " "), look)
        for child in parent:
            yield from self._inline(child, look)
            if child.tail:
                yield Span(child.tail.replace("\n", " "), look)

    def _inline(self, element: Element, look: Look) -> Iterator[Inline]:
        named = attributes(element)
        match tag := tag_of(element):
            case "s" | "tab" | "line-break":
                yield Span({"line-break": "\n", "tab": "\t"}.get(tag, " "), look)
            case "span" | "a":
                inner = self.styles.look("text", named.get("style-name"), look)
                yield from self._inlines(element, inner._replace(url=named.get("href", look.url)))
            case "note":
                body = self.blocks(element.find("{*}note-body"), Look())
                yield Anchored(list(body), look, element.findtext("{*}note-citation") or "*")
            case "fieldmark" | "fieldmark-start":
                settings = [attributes(each) for each in element]
                said = {each.get("name"): each.get("value", "") for each in settings}
                entries = [each.get("value", "") for each in settings if each.get("name") == "Dropdown_ListEntry"]
                if named.get("type", "").endswith("FORMCHECKBOX"):
                    yield tick(said.get("Checkbox_Checked") == "true", look)
                elif tag == "fieldmark":
                    yield Span("".join(entries[number(said.get("Dropdown_Selected")) :][:1]), look)
            case "control":
                yield from self.control(element, look)
            case _ if tag in SHAPES:
                yield from (
                    each._replace(look=look) if isinstance(each, Anchored) else each
                    for each in self.shape(element, look)
                )
            case _ if tag not in _NOT_SHOWN and named.get("is-hidden") != "true" and named.get("display") != "none":
                yield from self._inlines(element, look)

    def control(self, element: Element, look: Look) -> Iterator[Inline]:
        if (control := self._controls.get(attributes(element).get("control"))) is None:
            return
        named = attributes(control)
        if tag_of(control) in ("checkbox", "radio"):
            state = (
                named.get("current-state")
                or named.get("current-selected")
                or named.get("state")
                or named.get("selected")
            )
            yield from (tick(state in ("checked", "true"), look), Span(f"{named.get('label', '')} ", look))
        elif tag_of(control) not in ("password", "hidden"):
            chosen = (
                each.get("label", "") for each in map(attributes, control) if each.get("current-selected") == "true"
            )
            yield Span(
                named.get("current-value") or named.get("value") or named.get("label") or ", ".join(chosen), look
            )

    def _object(self, holder: Element, look: Look) -> Iterator[Inline]:
        content = (
            holder[0]
            if len(holder) and tag_of(holder[0]) != "p"
            else self._embedded(attributes(holder).get("href", ""))
        )
        if content is None:
            yield Anchored([Cause("embedded")], look)
        elif (formula := next(content.iter("{*}math"), None)) is not None:
            yield Span(from_mathml(formula), look)
        elif (chart := content.find(".//{*}chart/{*}chart")) is not None:
            yield Anchored(list(_chart(chart)) or [Cause("chart")], look)
        else:
            inner = Text(Styles([content]), content, lambda _: None)
            found = [block for body in content.iterfind("{*}body/*") for block in inner.blocks(body, Look())]
            yield Anchored(found or [Cause("embedded")], look)


def _is_switched_off(named: dict[str, str]) -> bool:
    return named.get("display") == "none" or named.get("is-hidden") == "true"


def _parts(table: Element, tag: str) -> Iterator[Element]:
    for child in table:
        if tag_of(child) == tag:
            yield child
        elif tag_of(child).endswith(("-group", "rows", "columns")):
            yield from _parts(child, tag)


def _chart(chart: Element) -> Iterator[Block]:
    rows = [[cell.findtext("{*}p") or "" for cell in row] for row in chart.iter("{*}table-row")]
    if len(rows) > 1:
        yield from (plain("".join(title.itertext())) for title in chart.iter("{*}title"))
        labels, *all_series = zip(*rows, strict=False)
        yield from (
            series_line(name, labels[1:], [v.replace("NaN", "") for v in values]) for name, *values in all_series
        )
