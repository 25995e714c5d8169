"""EPUB: a book's pages in their order."""

import posixpath
import re
from urllib.parse import unquote

from knowledge.readers import limits
from knowledge.readers.document import Unreadable
from knowledge.readers.html import html_text, page_blocks, parse
from knowledge.readers.model import Block, Content, Paragraph
from knowledge.readers.xml import parse_xml, tag_of

_SELF_CLOSED = re.compile(r"<(?!br|hr|img|col|input|link|meta)([a-z][\w:]*)(\s[^<>]*)?/>")


def read_epub(data: bytes) -> Content:
    archive = limits.open_zip(data)

    def beside(path: str, address: str) -> str:
        return posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(address)))

    def contents(path: str) -> bytes:
        limits.check_size(archive.getinfo(path).file_size)
        return archive.read(path)

    def style_sheet(path: str) -> str | None:
        return contents(path).decode(errors="replace") if path in archive.NameToInfo else None

    index = parse_xml(contents("META-INF/container.xml")).find(".//{*}rootfile").get("full-path")
    book = parse_xml(contents(index))
    paths = {item.get("id"): beside(index, item.get("href")) for item in book.iterfind("{*}manifest/{*}item")}
    locks = contents("META-INF/encryption.xml") if "META-INF/encryption.xml" in archive.NameToInfo else b""
    blocks: list[Block] = []
    for path in dict.fromkeys(paths[item.get("idref")] for item in book.iterfind("{*}spine/{*}itemref")):
        if path.encode() in locks:
            raise Unreadable("encrypted")
        limits.restart_clock()
        # It is XML, in which <title/> is whole. As HTML it would take in the rest of the page.
        page = parse(_SELF_CLOSED.sub(r"<\1\2></\1>", html_text(contents(path))))
        for link in page.iterfind(".//a[@href]"):
            if ":" not in link.get("href"):  # It leads to another page of the book.
                del link.attrib["href"]
        blocks += page_blocks(page, lambda address, path=path: style_sheet(beside(path, address)))  # type: ignore[misc]
    for block in blocks:
        if isinstance(block, Paragraph):
            block.anchor = None  # No link leads into a book.
    fields = {
        field.get("property") or tag_of(field): field.text or "" for field in reversed(book.findall("{*}metadata/*"))
    }
    return Content(blocks, fields.get("title", ""), saved=fields.get("date") or fields.get("dcterms:modified"))
