"""Writes one text in every format, so that a rule can be tested in all of them.

A text is a list of pieces. A piece is a string, or a pair of how it is set and its words.
"""

import gzip
import io
import struct
import zipfile
from email.message import EmailMessage
from functools import cache
from pathlib import Path

import docx
import openpyxl
import pptx
import xlwt
from docx.oxml import parse_xml
from docx.shared import RGBColor
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from reportlab.platypus import Paragraph

from tests.files import saved, typeset, zipped

URL = "https://forms.example.com/parking"
W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
_ODF = {"office": "office", "style": "style", "text": "text", "table": "table", "draw": "drawing"}
_ODF |= {"fo": "xsl-fo-compatible", "svg": "svg-compatible", "presentation": "presentation"}
_ODF_STYLES = {
    "struck": 'style:text-line-through-style="solid"',
    "hidden": 'text:display="none"',
    "raised": 'style:text-position="super 58%"',
    "white": 'fo:color="#ffffff"',
}


def _pairs(pieces):
    return [("", piece) if isinstance(piece, str) else piece for piece in pieces]


def marked(pieces, **forms):
    return "".join(forms[how].replace("{}", words) if how else words for how, words in _pairs(pieces))


def html(pieces):
    forms = {"struck": "<del>{}</del>", "hidden": "<span hidden>{}</span>", "raised": "<sup>{}</sup>"}
    return marked(pieces, **forms, white='<font color="#fff">{}</font>', link=f'<a href="{URL}">{{}}</a>')


def styled_html(pieces):
    rules = ".struck{text-decoration:line-through} p>.hidden{display:none} .raised{vertical-align:super}"
    forms = {how: f"<span class={how}>{{}}</span>" for how in _ODF_STYLES}
    words = marked(pieces, **forms, link=f'<a href="{URL}">{{}}</a>')
    return f"<html><head><style>{rules} .white{{color:white}}</style></head><body><p>{words}</p></body></html>"


def markdown(pieces):
    forms = {"struck": "~~{}~~", "hidden": "<!-- {} -->", "raised": "<sup>{}</sup>"}
    return marked(pieces, **forms, white='<span style="color:#FFF">{}</span>', link=f"[{{}}]({URL})")


def rtf(pieces):
    forms = {"struck": r"{\strike {}}", "hidden": r"{\v {}}", "raised": r"{\super {}}", "white": r"{\cf1 {}}"}
    link = r'{\field{\*\fldinst HYPERLINK "' + URL + r'"}{\fldrslt {}}}'
    return r"{\rtf1\ansi{\colortbl;\red255\green255\blue255;}" + marked(pieces, **forms, link=link) + r"\par}"


def mail(pieces, subtype="mixed"):
    message = EmailMessage()
    message.set_content(styled_html(pieces), "html", cte="quoted-printable")
    getattr(message, f"make_{subtype}")()
    return message.as_bytes()


def epub(pieces):
    book = '<package><manifest><item id="a" href="a.xhtml"/></manifest><spine><itemref idref="a"/></spine></package>'
    page = styled_html(pieces).replace("<head>", "<head><title/>")
    container = '<container><rootfile full-path="b/book.opf"/></container>'
    return zipped({"META-INF/container.xml": container, "b/book.opf": book, "b/a.xhtml": page})


def msg(pieces, more=None):
    return compound_file({"__substg1.0_10130102": html(pieces).encode(), **(more or {})})


def word(pieces):
    made = docx.Document()
    paragraph = made.add_paragraph()
    for how, words in _pairs(pieces):
        run = paragraph.add_run(words)
        run.font.strike, run.font.hidden, run.font.superscript = (how == "struck", how == "hidden", how == "raised")
        if how == "white":
            run.font.color.rgb = RGBColor(255, 255, 255)
        if how == "link":
            field = parse_xml(f"""<w:fldSimple {W} w:instr='HYPERLINK "{URL}"'/>""")
            run._r.addnext(field)
            field.append(run._r)
    return saved(made)


def word_xml(body):
    made = docx.Document()
    more = 'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math" xmlns:w14="urn:w14" xmlns:v="urn:v"'
    made.element.body[0:0] = list(parse_xml(f"<w:body {W} {more}>{body}</w:body>"))
    return saved(made)


def slides(pieces):
    deck = pptx.Presentation()
    paragraph = deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_textbox(0, 0, 9, 9).text_frame.paragraphs[0]
    for how, words in _pairs(pieces):
        run = paragraph.add_run()
        run.text = words
        settings = {"struck": {"strike": "sngStrike"}, "raised": {"baseline": "30000"}, "hidden": {"sz": "100"}}
        run.font._element.attrib.update(settings.get(how, {}))
        if how == "white":
            run.font.color.rgb = pptx.dml.color.RGBColor(255, 255, 255)
        if how == "link":
            run.hyperlink.address = URL
    return saved(deck)


def workbook(pieces):
    fonts = {"struck": {"strike": True}, "raised": {"vertAlign": "superscript"}, "white": {"color": "FFFFFFFF"}}
    fonts["hidden"] = {"sz": 1}
    book = openpyxl.Workbook()
    runs = (TextBlock(InlineFont(**fonts.get(how, {})), words) for how, words in _pairs(pieces))
    book.active["A1"] = CellRichText(*runs)
    return saved(book)


def old_workbook(pieces):
    fonts = {"struck": "struck_out on", "raised": "escapement superscript", "white": "colour white"}
    fonts["hidden"] = "height 20"
    book = xlwt.Workbook()
    runs = [(words, xlwt.easyfont(fonts.get(how, ""))) for how, words in _pairs(pieces)]
    book.add_sheet("Sheet").write_rich_text(0, 0, runs)
    return saved(book)


def pdf_text(pieces):
    forms = {"struck": "<strike>{}</strike>", "raised": "<super>{}</super>", "white": "<font color=white>{}</font>"}
    link = f'<a href="{URL}">{{}}</a>'
    return typeset(Paragraph(marked(pieces, **forms, hidden="<font size=1>{}</font>", link=link)))


def open_document(kind, body, styles=""):
    """Flat, as one XML file."""
    spaces = " ".join(f'xmlns:{a}="urn:oasis:names:tc:opendocument:xmlns:{b}:1.0"' for a, b in _ODF.items())
    styles += "".join(
        f'<style:style style:name="{name}" style:family="text"><style:text-properties {settings}/></style:style>'
        for name, settings in _ODF_STYLES.items()
    )
    return f"""<?xml version="1.0"?><office:document {spaces} xmlns:xlink="http://www.w3.org/1999/xlink"
        xmlns:field="urn:openoffice:names:experimental:ooo-ms-interop:xmlns:field:1.0"
        office:mimetype="application/vnd.oasis.opendocument.{kind}" office:version="1.3">
        <office:automatic-styles>{styles}</office:automatic-styles>
        <office:body><office:{kind}>{body}</office:{kind}></office:body></office:document>"""


def odf_paragraph(pieces):
    forms = {how: f'<text:span text:style-name="{how}">{{}}</text:span>' for how in _ODF_STYLES}
    return f"<text:p>{marked(pieces, **forms, link=f'<text:a xlink:href={URL!r}>{{}}</text:a>')}</text:p>"


def odf_table(rows):
    cells = ("".join(f"<table:table-cell>{odf_paragraph(cell)}</table:table-cell>" for cell in row) for row in rows)
    columns = f'<table:table-column table:number-columns-repeated="{len(rows[0])}"/>'
    return (
        f"<table:table>{columns}{''.join(f'<table:table-row>{row}</table:table-row>' for row in cells)}</table:table>"
    )


def odf_frame(inner, top=1):
    return f'<draw:frame svg:x="1cm" svg:y="{top}cm" svg:width="20cm" svg:height="2cm">{inner}</draw:frame>'


def _odf(kind, body):
    return zipped({"content.xml": open_document(kind, body)})


WRITERS = {
    "a.html": html,
    "styled.html": styled_html,
    "a.md": markdown,
    "a.rtf": rtf,
    "a.eml": mail,
    "a.mhtml": lambda pieces: mail(pieces, "related"),
    "confluence.doc": lambda pieces: mail(pieces, "related"),
    "a.epub": epub,
    "a.msg": msg,
    "a.docx": word,
    "a.pptx": slides,
    "a.xlsx": workbook,
    "a.xls": old_workbook,
    "a.pdf": pdf_text,
    "a.odt": lambda pieces: _odf("text", odf_paragraph(pieces)),
    "a.ods": lambda pieces: _odf("spreadsheet", odf_table([[pieces]])),
    "a.odp": lambda pieces: _odf(
        "presentation", f"<draw:page>{odf_frame(f'<draw:text-box>{odf_paragraph(pieces)}</draw:text-box>')}</draw:page>"
    ),
}


def compound_file(streams):
    """The container of old Office files, with no folders."""
    end, free = 0xFFFFFFFE, 0xFFFFFFFF

    def chain(table, data, size):
        start, count = len(table), max(-(-len(data) // size), 1)
        table += [*range(start + 1, start + count), end]
        return start, data.ljust(count * size, b"\0")

    def entry(name, kind, right, child, start, size):
        named = f"{name}\0".encode("utf-16-le")
        return struct.pack("<64sHBBIII36xIQ", named, len(named), kind, 1, free, right, child, start, size)

    table_sectors = sum(map(len, streams.values())) // 60_000 + 1
    table, large, small_table, small, entries = [0xFFFFFFFD] * table_sectors, b"", [], b"", b""
    for at, (name, data) in enumerate(streams.items(), 1):
        if len(data) < 4096:
            start, padded = chain(small_table, data, 64)
            small += padded
        else:
            start, padded = chain(table, data, 512)
            large += padded
        entries += entry(name, 2, at + 1 if at < len(streams) else free, free, start, len(data))
    small_at, small = chain(table, small, 512)
    table_at, packed = chain(table, struct.pack(f"<{len(small_table)}I", *small_table), 512)
    entries_at, entries = chain(table, entry("Root Entry", 5, free, 1, small_at, len(small)) + entries, 512)
    numbers = (0x3E, 3, 0xFFFE, 9, 6, 0, table_sectors, entries_at, 0, 4096, table_at, len(packed) // 512, end, 0)
    header = struct.pack(
        f"<8s16x5H6x9I{table_sectors}I", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", *numbers, *range(table_sectors)
    )
    sectors = struct.pack(f"<{len(table)}I", *table).ljust(512 * table_sectors, b"\xff")
    return header.ljust(512, b"\xff") + sectors + large + small + packed + entries


PIECES = ["Leave is ", ("struck", "15"), "20 days", ("hidden", " or 35"), ", gifts $50", ("raised", "1")]
PIECES += [" each", ("white", " unless waived"), ". Use ", ("link", "this form"), "."]
SAMPLES = Path(__file__).parent / "knowledge/readers/samples"
SAMPLE_NAMES = [*WRITERS, "policy.doc", "policy.rtf", "deck.ppt"]


@cache
def sample(name):
    if name not in WRITERS:
        return gzip.decompress((SAMPLES / f"{name}.gz").read_bytes())
    made = WRITERS[name](PIECES)
    return made if isinstance(made, bytes) else made.encode()


def damaged(data, chance):
    if data.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(data))
        parts = {name: archive.read(name) for name in archive.namelist() if archive.getinfo(name).file_size < 60_000}
        chosen = chance.choice(
            [name for name in parts if name.endswith(("document.xml", "1.xml", "content.xml", "html"))]
        )
        return zipped(parts | {chosen: damaged(parts[chosen], chance)})
    data = bytearray(data)
    filled = [at for at, byte in enumerate(data[:40_000]) if byte]
    for at in chance.choices(filled, k=chance.randint(1, 6)):
        data[at] = chance.choice([0, 255, 57, 45, chance.randrange(256)])
    return bytes(data)
