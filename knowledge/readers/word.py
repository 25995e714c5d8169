"""DOCX, by way of HTML."""

import io
import re
from dataclasses import replace
from zipfile import ZipFile

import lxml.etree
import mammoth

from knowledge.readers import limits
from knowledge.readers.containers import office_date, refuse_if_encrypted
from knowledge.readers.document import Document, Section
from knowledge.readers.html import html_document, parse
from knowledge.readers.outline import tidy

_STYLES = "\n".join(
    [
        "p[style-name='Title'] => h1:fresh",
        *(f"p[style-name='Heading {level}'] => h{min(level + 1, 6)}:fresh" for level in range(1, 7)),
        *(f"p[style-name='toc {level}'] => !" for level in range(1, 10)),
    ]
)


def read_word(data: bytes, name: str) -> Document:
    refuse_if_encrypted(data)
    package = limits.open_zip(data)
    markup = mammoth.convert_to_html(
        io.BytesIO(data), style_map=_STYLES, include_embedded_style_map=False, convert_image=lambda _: []
    ).value
    page = parse(markup)
    for back_link in page.xpath("//a[contains(@href, 'note-ref-')]"):
        back_link.drop_tree()
    document = html_document(page, name, office_date(package))
    sections = [replace(section, anchor="") for section in document.sections]  # No link leads into a Word file.
    if margins := _headers_and_footers(package):
        sections.append(Section("\n".join(margins), ("Header and footer",)))
    return replace(document, sections=tuple(sections))


def _headers_and_footers(package: ZipFile) -> list[str]:
    """Once each: they often hold the document's number, owner or revision."""
    parts = (part for part in package.namelist() if re.fullmatch(r"word/(header|footer)\d*\.xml", part))
    lines = (
        "".join(run.text or " " for run in paragraph.iterfind("{*}r/*") if run.tag.endswith(("}t", "}tab")))
        for part in parts
        for paragraph in lxml.etree.fromstring(package.read(part)).iter("{*}p")
    )
    return list(dict.fromkeys(tidy(line).strip() for line in lines if re.search(r"[^\W\d]", line)))
