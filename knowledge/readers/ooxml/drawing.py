"""DrawingML: the shapes, tables, charts and diagrams of Word, Excel and PowerPoint."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from knowledge.readers.causes import Cause
from knowledge.readers.cells import shown
from knowledge.readers.charts import series_line
from knowledge.readers.equations import from_office
from knowledge.readers.formats import embedded
from knowledge.readers.model import Block, Cell, Inline, Look, Paragraph, Script, Span, Table, plain, rgb
from knowledge.readers.numbering import SlideNumbering
from knowledge.readers.ooxml.package import Part, chosen
from knowledge.readers.symbols import bullet
from knowledge.readers.xml import Element, attributes, number, tag_of

_TRUE = ("1", "true")


@dataclass(frozen=True)
class Drawing:
    part: Part
    theme: Mapping[str, int | None] = field(default_factory=dict)
    hidden_in: Callable[[str], Container[int]] = lambda _: ()
    """Which cells of a range, counted from its first, are in hidden rows or columns."""

    def colour(self, fill: Element | None) -> int | None:
        """Of a `solidFill`. None if it is tinted or lets anything through."""
        if fill is None or not len(fill) or any(change.get("val") != "100000" for change in fill[0]):
            return None
        return self.theme.get(fill[0].get("val")) if tag_of(fill[0]) == "schemeClr" else rgb(fill[0].get("val"))

    def text(self, body: Element | None, inherited: Sequence[Element] = ()) -> list[Block]:
        """`inherited` holds the list styles of the shape's layout and master."""
        if body is None:
            return []
        blocks: list[Block] = []
        numbering = SlideNumbering()
        for paragraph in body.iterfind("{*}p"):
            depth = number(attributes(paragraph.find("{*}pPr")).get("lvl"))
            lists = [style for style in (body.find("{*}lstStyle"), *inherited) if style is not None]
            found = (paragraph.find("{*}pPr"), *(style.find(f"{{*}}lvl{depth + 1}pPr") for style in lists))
            styles = [style for style in found if style is not None]
            inlines = [inline for child in chosen(paragraph) for inline in self._inlines(child, styles)]
            if any(isinstance(inline, Span) and inline.text.strip() for inline in inlines):
                marker = _marker(styles, depth, numbering)
                blocks.append(Paragraph(inlines, marker, depth if marker else 0))
        return blocks

    def graphic(self, frame: Element) -> Iterator[Block]:
        """What a `graphicFrame`, or anything else that holds a `graphicData`, shows."""
        data = frame.find(".//{*}graphicData")
        for item in () if data is None else chosen(data):
            named = attributes(item)
            part = self.part.part(named.get("id") or named.get("dm"))
            match tag_of(item):
                case "tbl":
                    yield self._table(item)
                case "chart":
                    yield from (part and list(_chart(part.xml, self.hidden_in))) or [Cause("chart")]
                case "relIds" if part:
                    points = part.xml.iterfind("{*}ptLst/{*}pt/{*}t")
                    yield from (block for point in points for block in Drawing(part).text(point))
                case "oleObj":
                    yield from embedded_part(part)
                case "pic":
                    yield Cause("pictures")
                case tag if tag not in ("wsp", "wgp", "wpc", "slicer", "lockedCanvas"):
                    yield Cause("embedded")

    def _inlines(self, run: Element, styles: Sequence[Element]) -> Iterator[Inline]:
        match tag_of(run):
            case "br":
                yield Span("\v")
            case "m":
                yield Span(from_office(run))
            case "r" | "fld" if run.get("type") != "slidenum":
                found = (run.find("{*}rPr"), *(style.find("{*}defRPr") for style in styles))
                yield Span(run.findtext("{*}t") or "", self._look([each for each in found if each is not None]))

    def _look(self, settings: Sequence[Element]) -> Look:
        named = {name: value for each in reversed(settings) for name, value in each.items()}
        inner = {tag_of(child): child for child in (settings[0] if settings else ())}
        rise = number(named.get("baseline", "").rstrip("%"))
        script: Script = "super" if rise > 0 else "sub" if rise < 0 else ""
        alpha = inner["solidFill"].find("*/{*}alpha") if "solidFill" in inner else None
        return Look(
            hidden=("noFill" in inner and "ln" not in inner) or attributes(alpha).get("val") == "0",
            struck=named.get("strike", "noStrike") != "noStrike",
            script=script,
            bold=named.get("b") in _TRUE,
            url=self.part.address(attributes(inner.get("hlinkClick")).get("id")),
            colour=self.colour(inner.get("solidFill")),
            background=self.colour(inner.get("highlight")),
            size=number(named["sz"]) / 100 if "sz" in named else None,
            font=attributes(inner.get("latin")).get("typeface", ""),
        )

    def _table(self, table: Element) -> Table:
        style = attributes(table.find("{*}tblPr"))
        cells = {
            (r, c): Cell(
                self.text(cell.find("{*}txBody")),
                number(cell.get("rowSpan"), 1),
                number(cell.get("gridSpan"), 1),
                set_off=c == 0 and style.get("firstCol") in _TRUE,
            )
            for r, row in enumerate(table.iterfind("{*}tr"))
            for c, cell in enumerate(row.iterfind("{*}tc"))
            if cell.get("hMerge") not in _TRUE and cell.get("vMerge") not in _TRUE
        }
        return Table(cells, header_rows={0} if style.get("firstRow") in _TRUE else set())


def embedded_part(part: Part | None) -> list[Block]:
    return embedded(PurePosixPath(part.path), lambda: part.data) if part else [Cause("embedded")]


def is_hidden(shape: Element) -> bool:
    return attributes(shape.find("*/{*}cNvPr")).get("hidden") in _TRUE


def _marker(styles: Sequence[Element], depth: int, numbering: SlideNumbering) -> str:
    kinds = (
        child for style in styles for child in style if tag_of(child) in ("buNone", "buAutoNum", "buChar", "buBlip")
    )
    kind = next(kinds, None)
    named = attributes(kind)
    counted = numbering.next(depth, named.get("type"), number(named.get("startAt"), 1))
    if counted or kind is None or tag_of(kind) == "buNone":
        return counted
    return bullet(named.get("char", ""), attributes(kind.getparent().find("{*}buFont")).get("typeface", ""))


def _chart(chart: Element, hidden_in: Callable[[str], Container[int]]) -> Iterator[Block]:
    """Nothing, unless its figures are stored with it."""
    lines = []
    plots_hidden = attributes(chart.find("{*}chart/{*}plotVisOnly")).get("val") in ("0", "false")
    for series in chart.iter("{*}ser"):
        name = " ".join(value.text or "" for value in series.iterfind("{*}tx//{*}v"))
        labels, values = (_points(series, *tags) for tags in (("cat", "xVal"), ("val", "yVal")))
        hidden = (
            () if plots_hidden else hidden_in(series.findtext("{*}val//{*}f") or series.findtext("{*}yVal//{*}f") or "")
        )
        if values := {at: value for at, value in values.items() if at not in hidden}:
            lines.append(series_line(name, [labels.get(at, "") for at in values], list(values.values())))
    if lines:
        for title in chart.iter("{*}title"):
            yield plain("".join(text.text or "" for text in title.iter("{*}t", "{*}v")))
        yield from lines


def _points(series: Element, *tags: str) -> dict[int, str]:
    points: dict[int, str] = {}
    for data in (found for tag in tags for found in series.iterfind(f"{{*}}{tag}")):
        number_format = data.findtext(".//{*}formatCode")
        for point in data.iter("{*}pt"):
            at, value = number(point.get("idx")), point.findtext("{*}v") or ""
            if tag_of(point.getparent()).startswith("num") and value.strip("+-.0123456789Ee") == "" != value:
                value = shown(float(value), number_format or "General")
            points[at] = f"{value} {points[at]}" if at in points else value
    return points
