"""PDF: each page's text, or its picture through OCR."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import groupby
from typing import Any

import pypdfium2

from knowledge.readers import limits, model
from knowledge.readers.causes import Cause, Code
from knowledge.readers.document import Unreadable
from knowledge.readers.lines import Line, unwrapped
from knowledge.readers.model import Content, Page, Table
from knowledge.readers.ocr import ocr_languages, recognise
from knowledge.readers.outline import with_title
from knowledge.readers.pdf.charts import leave_out_charts
from knowledge.readers.pdf.drawn import Drawn, drawn_on
from knowledge.readers.pdf.layout import Block, blocks_of
from knowledge.readers.pdf.marks import annotate, drawn_ticks, fill_in, mark_circled, strike_out
from knowledge.readers.pdf.page_breaks import carried_on, printed_across
from knowledge.readers.pdf.ruled import paragraph_of
from knowledge.readers.pdf.sentences import close_gaps, join_fractions, leave_out_ruby
from knowledge.readers.pdf.unruled import OPENS_ITEM
from knowledge.readers.pdf.visibility import leave_out_unseen

_PAGE_NUMBER = re.compile(r"(page|p\.)?[-–— ]*\d{1,3}[-–— ]*((of|/) *\d+)?(ページ)?", re.IGNORECASE)
_LONGEST_HEADING = 120
_LONGEST_SIDE = 5000  # Pixels.
_LOCKED = (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)


def read_pdf(data: bytes) -> Content:
    try:
        pdf = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in _LOCKED:
            raise Unreadable("password") from error
        raise
    with closing(pdf):
        limits.check_count(len(pdf), limits.MOST_PAGES, "too_many_pages")
        pdf.init_forms()
        pages: list[list[Block]] = []
        unread: dict[Code, list[int]] = {}
        pictures: list[model.Block] = []
        for at in range(len(pdf)):
            limits.restart_clock()
            blocks, trouble, count = _read_page(pdf, at)
            pages.append(blocks)
            pictures += [Cause("pictures")] * count
            if trouble:
                unread.setdefault(trouble, []).append(at + 1)
        said = pdf.get_metadata_dict()
    if not pages:
        raise Unreadable("no_pages")
    if across := list(printed_across(pages)):
        unread["printed_across"] = across
    gaps = [
        Cause(trouble, pages=() if len(numbers) == len(pages) else tuple(numbers))
        for trouble, numbers in unread.items()
    ]
    return Content(
        [*with_title(list(_outline(pages))), *gaps, *pictures],
        said["Title"],
        saved=said["ModDate"] or said["CreationDate"],
    )


def _read_page(pdf: Any, at: int) -> tuple[list[Block], Code | None, int]:
    """Also why it could not be read, if so, and how many pictures were not."""
    try:
        page = pdf[at]
    except pypdfium2.PdfiumError:
        return [], "damaged", 0
    with closing(page):
        drawn = drawn_on(page)
        glyphs = sum(len(word.glyphs) for word in drawn.words)
        garbled = 3 * drawn.unnamed > glyphs
        pictured = sum(box.width * box.height for box in drawn.pictures) / (drawn.size.width * drawn.size.height or 1)
        # A scanner may stamp a line of real text on its picture.
        scanned = (pictured > 0.7 and glyphs < 100) or (not glyphs and (pictured > 0 or drawn.paths > 100))
        has_chart = leave_out_charts(drawn)
        blocks = [] if garbled else _blocks_seen(page, drawn)
        if not garbled and not scanned:
            return blocks, "chart" if has_chart else None, len(drawn.pictures)
        if not ocr_languages():
            return blocks, "unnamed_glyphs" if garbled else "scan", 0
        paragraphs, has_table = recognise(page.render(min(300 / 72, _LONGEST_SIDE / max(page.get_size()))).to_pil())
    exact = "".join("".join(block.content.text for block in blocks if isinstance(block.content, Line)).split())
    blocks += (Block(Line(text), 0) for text in paragraphs if "".join(text.split()) not in exact)
    return blocks, "scanned_table" if has_table else None if blocks else "blank_picture", 0


def _blocks_seen(page: Any, drawn: Drawn) -> list[Block]:
    fields = annotate(page, drawn)
    leave_out_unseen(page, drawn)
    fields += [tick for tick in drawn_ticks(drawn) if not any(box.meets(tick[0]) for box, *_ in fields)]
    leave_out_ruby(drawn)
    strike_out(drawn)
    join_fractions(drawn)
    close_gaps(drawn)
    mark_circled(drawn)
    fill_in(drawn, fields)
    return blocks_of(drawn)


def _outline(pages: list[list[Block]]) -> Iterator[model.Block]:
    sizes: Counter[float] = Counter()
    for block in (block for blocks in pages for block in blocks):
        if isinstance(block.content, Line) and block.size:
            sizes[block.size] += len(block.content.text)
    body_size = max(sizes, key=lambda size: sizes[size], default=0)
    in_margins: set[str] = set()
    open_table: Block | None = None
    for number, blocks in enumerate(pages, 1):
        yield Page(number)
        carried, open_table = open_table, None
        for block in _with_whole_headings(blocks, body_size):
            if isinstance(block.content, Table):
                yield carried_on(carried, block, block.content)
                carried, open_table = None, block
                continue
            if block.in_margin:
                if block.content.text in in_margins or _PAGE_NUMBER.fullmatch(block.content.text):
                    continue
                in_margins.add(block.content.text)
            paragraph = paragraph_of(block.content, bold=block.bold)
            paragraph.level = -block.size if _is_heading(block, body_size) else None
            yield paragraph
            if paragraph.level or not block.in_margin:
                carried = open_table = None


def _is_heading(block: Block, body_size: float) -> bool:
    if not isinstance(block.content, Line) or block.size <= (1.05 if block.bold else 1.15) * body_size:
        return False
    text = block.content.text
    return (
        1 < len(text) <= _LONGEST_HEADING
        and text[-1] not in ".。"
        and not re.match(r"[•–・]|\d\.[A-Z]", text)
        and ". . ." not in text
    )


def _with_whole_headings(blocks: list[Block], body_size: float) -> Iterator[Block]:
    """A heading of two lines is centred or broken by hand, so it does not look like one paragraph."""
    for size, alike in groupby(blocks, lambda block: _is_heading(block, body_size) and block.size):
        first, *rest = alike
        if (
            size
            and rest
            and not any(isinstance(each.content, Line) and OPENS_ITEM.match(each.content.text) for each in rest)
        ):
            yield replace(
                first, content=unwrapped(each.content for each in (first, *rest) if isinstance(each.content, Line))
            )
        else:
            yield from (first, *rest)
