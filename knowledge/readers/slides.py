"""PPTX: each slide's shapes from the top down, then its notes."""

import io
from collections.abc import Iterable, Iterator
from typing import Any

import lxml.etree
from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.group import GroupShape

from knowledge.readers import limits
from knowledge.readers.cells import shown
from knowledge.readers.containers import office_date, refuse_if_encrypted
from knowledge.readers.document import Document
from knowledge.readers.grid import Table, grid_of
from knowledge.readers.outline import Outline, unwrap

_ON_EVERY_SLIDE = (PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.DATE)


def read_slides(data: bytes, name: str) -> Document:
    refuse_if_encrypted(data)
    dated = office_date(limits.open_zip(data))
    slides: Any = Presentation(io.BytesIO(data)).slides
    limits.check_count(len(slides), limits.MOST_PAGES, "too_many_slides")
    outline = Outline()
    for number, slide in enumerate(slides, 1):
        if slide.element.get("show") in ("0", "false"):
            continue
        title = slide.shapes.title
        heading = unwrap(title.text.splitlines()) if title is not None and title.has_text_frame else ""
        lines = [*_shapes(shape for shape in slide.shapes if shape != title), *_diagrams(slide)]
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame) is not None:
            lines += notes.text.splitlines()
        if heading or any(line.strip() for line in lines):
            outline.heading(1, f"Slide {number}: {heading}" if heading else f"Slide {number}")
            outline.add(*lines)
    return outline.document(name, dated)


def _shapes(shapes: Iterable[Any]) -> Iterator[str]:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        if isinstance(shape, GroupShape):
            yield from _shapes(shape.shapes)
        elif getattr(shape, "has_table", False):
            yield from _table(shape.table)
        elif getattr(shape, "has_chart", False):
            yield from _chart(shape.chart)
        elif shape.has_text_frame and not (shape.is_placeholder and shape.placeholder_format.type in _ON_EVERY_SLIDE):
            yield from (unwrap(paragraph.text.splitlines()) for paragraph in shape.text_frame.paragraphs)


def _table(table: Any) -> Iterator[str]:
    cells = {(r, c): cell for r, row in enumerate(table.rows) for c, cell in enumerate(row.cells)}
    merges = [
        (r, r + cell.span_height, c, c + cell.span_width) for (r, c), cell in cells.items() if cell.is_merge_origin
    ]
    return Table(
        grid_of({place: cell.text.strip() for place, cell in cells.items() if not cell.is_spanned}, merges)
    ).lines()


def _chart(chart: Any) -> Iterator[str]:
    if chart.has_title and chart.chart_title.has_text_frame:
        yield chart.chart_title.text_frame.text
    try:
        plots = [(list(plot.categories), list(plot.series)) for plot in chart.plots]
    except (ValueError, NotImplementedError):  # A kind of chart that python-pptx does not know.
        return
    for categories, all_series in plots:
        for series in all_series:
            number_format = series._element.findtext("{*}val//{*}formatCode") or "General"
            points = zip(categories, series.values, strict=False)
            values = (f"{label}: {shown(value, number_format)}" for label, value in points if value is not None)
            yield " | ".join(filter(None, [series.name, *values]))


def _diagrams(slide: Any) -> Iterator[str]:
    """SmartArt keeps its text in a part of its own."""
    for link in slide.part.rels.values():
        if link.reltype.endswith("/diagramData"):
            for paragraph in lxml.etree.fromstring(link.target_part.blob).iter("{*}p"):
                yield "".join(run.text or "" for run in paragraph.iter("{*}t"))
