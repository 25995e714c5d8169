"""PDF: each page's text, or its picture through OCR."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any

import pdfplumber
from pdfminer.layout import LTChar, LTCurve, LTImage
from pdfminer.pdfdocument import PDFEncryptionError
from pdfminer.pdftypes import resolve1
from pdfminer.utils import decode_text
from pdfplumber.utils.exceptions import PdfminerException

from knowledge.readers import limits
from knowledge.readers.causes import Cause, Code
from knowledge.readers.containers import written_date
from knowledge.readers.document import Document, Unreadable
from knowledge.readers.grid import Table
from knowledge.readers.ocr import ocr_languages, recognise
from knowledge.readers.outline import Outline, unwrap
from knowledge.readers.pdf_layout import Block, blocks_of, drawn

_UNNAMED_GLYPH = re.compile(r"\(cid:\d+\)")
_PAGE_NUMBER = re.compile(r"(page|p\.)?[-–— ]*\d{1,3}[-–— ]*((of|/) *\d+)?(ページ)?", re.IGNORECASE)
_LONGEST_HEADING = 120
_LONGEST_SIDE = 5000  # Pixels.


def read_pdf(data: bytes, name: str) -> Document:
    try:
        pdf = pdfplumber.open(io.BytesIO(data))
    except PdfminerException as error:
        if isinstance(error.args[0], PDFEncryptionError):
            raise Unreadable("password") from error
        raise
    limits.check_count(len(pdf.pages), limits.MOST_PAGES, "too_many_pages")
    pages: list[list[Block]] = []
    unread: dict[Code, list[int]] = {}
    for page in pdf.pages:
        limits.restart_clock()
        blocks, trouble = _read_page(page)
        pages.append(blocks)
        if trouble:
            unread.setdefault(trouble, []).append(page.page_number)
        page.close()
    if not pages:
        raise Unreadable("no_pages")
    outline = _outline(pages)
    for trouble, numbers in unread.items():
        outline.gaps.append(Cause(trouble, pages=() if len(numbers) == len(pages) else tuple(numbers)))
    return outline.document(name, written_date(pdf.metadata.get("ModDate") or pdf.metadata.get("CreationDate")))


def _read_page(page: Any) -> tuple[list[Block], Code | None]:
    """Also why it could not be read, if so."""
    try:
        items = list(drawn(page.layout))
    except PdfminerException:
        return [], "damaged"
    glyphs = [item.get_text() for item in items if isinstance(item, LTChar) and item.get_text().strip()]
    garbled = 3 * sum(bool(_UNNAMED_GLYPH.match(glyph)) for glyph in glyphs) > len(glyphs)
    pictured = sum(item.width * item.height for item in items if isinstance(item, LTImage)) / (page.width * page.height)
    outlined = sum(isinstance(item, LTCurve) for item in items) > 100
    # A scanner may stamp a line of real text on its picture.
    scanned = (pictured > 0.7 and len(glyphs) < 100) or (not glyphs and (pictured > 0 or outlined))
    blocks = [] if garbled else [*blocks_of(page), *_form_fields(page)]
    if not garbled and not scanned:
        return blocks, None
    if not ocr_languages():
        return blocks, "unnamed_glyphs" if garbled else "scan"
    dots_per_inch = min(300, 72 * _LONGEST_SIDE / max(page.width, page.height))
    paragraphs = recognise(page.to_image(dots_per_inch, antialias=True).original)
    exact = "".join("".join(str(block.content) for block in blocks).split())
    blocks += (Block(text, 0) for text in paragraphs if "".join(text.split()) not in exact)
    return blocks, None if blocks else "blank_picture"


def _form_fields(page: Any) -> list[Block]:
    """What was typed into a form is not part of the page."""
    fields = (resolve1(annotation) for annotation in resolve1(page.page_obj.annots) or [])
    pairs = ((resolve1(f.get("TU") or f.get("T")), resolve1(f.get("V"))) for f in fields if isinstance(f, dict))
    return [
        Block(f"{decode_text(label)}: {decode_text(value)}", 0)
        for label, value in pairs
        if isinstance(label, bytes) and isinstance(value, bytes) and value
    ]


def _outline(pages: list[list[Block]]) -> Outline:
    sizes: Counter[float] = Counter()
    for blocks in pages:
        for block in blocks:
            if isinstance(block.content, str) and block.size:
                sizes[block.size] += len(block.content)
    body_size = max(sizes, key=lambda size: sizes[size], default=0)
    outline = Outline()
    in_margins: set[str] = set()
    open_table: tuple[Block, list[str]] | None = None
    for number, blocks in enumerate(pages, 1):
        outline.page(number)
        carried, open_table = open_table, None
        for block in _with_whole_headings(blocks, body_size):
            if not isinstance(block.content, str):
                names = carried[1] if carried and _same_columns(carried[0], block) else None
                table = Table(block.content, names, has_names=block.has_names)
                outline.add(*(_UNNAMED_GLYPH.sub("", line) for line in table.lines()))
                carried, open_table = None, (block, table.names)
                continue
            text = _UNNAMED_GLYPH.sub("", block.content)
            if block.in_margin:
                if text in in_margins or _PAGE_NUMBER.fullmatch(text):
                    continue
                in_margins.add(text)
            if _is_heading(block, body_size):
                outline.heading(-block.size, text)
                carried = open_table = None
            else:
                outline.add(text)
                if not block.in_margin:
                    carried = open_table = None
    return outline


def _is_heading(block: Block, body_size: float) -> bool:
    text = block.content
    if not isinstance(text, str) or block.size <= (1.05 if block.bold else 1.15) * body_size:
        return False
    return 1 < len(text) <= _LONGEST_HEADING and text[-1] not in ".。" and text[0] != "•" and ". . ." not in text


def _with_whole_headings(blocks: list[Block], body_size: float) -> Iterator[Block]:
    """A heading of two lines is centred or broken by hand, so it does not look like one paragraph."""
    for size, alike in groupby(blocks, lambda block: _is_heading(block, body_size) and block.size):
        first, *rest = alike
        if size and rest:
            yield replace(first, content=unwrap(str(block.content) for block in (first, *rest)))
        else:
            yield from (first, *rest)


def _same_columns(one: Block, other: Block) -> bool:
    pairs = zip(one.columns, other.columns, strict=False)
    return len(one.columns) == len(other.columns) and all(abs(a - b) < 15 for a, b in pairs)
