"""Makes the kinds of file that companies have."""

import io
import zipfile

import docx
import openpyxl
import pptx
from PIL import Image
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import SimpleDocTemplate

MINCHO = "HeiseiMin-W3"
pdfmetrics.registerFont(UnicodeCIDFont(MINCHO))
JAPANESE = ParagraphStyle("japanese", fontName=MINCHO, wordWrap="CJK", leading=14)


def saved(thing, **options):
    data = io.BytesIO()
    thing.save(data, **options)
    return data.getvalue()


def pdf(*pages, **options):
    """Each page is a line of text, a picture, or a function that draws on the canvas."""
    canvas = Canvas(io.BytesIO(), **options)
    for page in pages:
        if isinstance(page, str):
            canvas.drawString(72, 600, page)
        elif isinstance(page, Image.Image):
            canvas.drawImage(ImageReader(page), 0, 0, 595, 842)
        else:
            page(canvas)
        canvas.showPage()
    return canvas.getpdfdata()


def typeset(*flowables):
    data = io.BytesIO()
    SimpleDocTemplate(data).build(list(flowables))
    return data.getvalue()


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def xlsx(rows, merges=()):
    book = openpyxl.Workbook()
    book.active.title = "Rates"
    for row in rows:
        book.active.append(row)
    for top, left, bottom, right in merges:
        book.active.merge_cells(None, top + 1, left + 1, bottom + 1, right + 1)
    return saved(book)


def word_table(rows, merges=()):
    document = docx.Document()
    _fill(document.add_table(len(rows), len(rows[0])), rows, merges)
    return saved(document)


def slide_table(rows, merges=()):
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    _fill(shapes.add_table(len(rows), len(rows[0]), 0, 0, 900_000, 900_000).table, rows, merges)
    return saved(deck)


def _fill(table, rows, merges):
    for top, left, bottom, right in merges:
        table.cell(top, left).merge(table.cell(bottom, right))
    for r, row in enumerate(rows):
        for c, text in enumerate(row):
            if text:
                table.cell(r, c).text = text
