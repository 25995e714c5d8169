"""EML: the headers, the body and the attachments. Also MHTML, which is a web page packed as a mail."""

import email
import email.policy
import re
from collections.abc import Iterator, Mapping
from email.message import EmailMessage, MIMEPart
from pathlib import PurePosixPath

from knowledge.readers.containers import text_of
from knowledge.readers.document import Unreadable
from knowledge.readers.formats import include
from knowledge.readers.html import html_blocks, html_content, html_text
from knowledge.readers.model import Block, Content, plain
from knowledge.readers.text import text_blocks

# Mail that declares one of these is often in a near relative of it, or in another of them.
_LOOSELY_USED = re.compile(r"utf|ascii|jis|932|31j|8859-1$|unknown")


def read_mail(data: bytes) -> Content:
    message = _message(data)
    if message.get_content_subtype() in ("encrypted", "pkcs7-mime", "x-pkcs7-mime"):
        raise Unreadable("encrypted")
    head = envelope({field: str(message[field] or "") for field in ("From", "To", "Date")})
    sent = message["Date"].datetime if message["Date"] else None
    return Content([head, *_blocks(message)], str(message["Subject"] or "").strip(), saved=sent, is_named=True)


def read_web_archive(data: bytes) -> Content:
    parts = list(_message(data).walk())
    page = next(part for part in parts if part.get_content_type() == "text/html")
    styles = (part for part in parts if part.get_content_type() == "text/css")
    sheets = {
        PurePosixPath(part.get("Content-Location", "")).name: _content(part).decode(errors="replace") for part in styles
    }
    markup = _text(page) if page.get_content_charset() not in (None, "unicode") else html_text(_content(page))
    if (address := str(page.get("Content-Location", ""))).startswith("http"):
        markup = re.sub(r"(?i)<head[^>]*>", lambda head: f'{head[0]}<base href="{address}">', markup, count=1)
    return html_content(markup, lambda address: sheets.get(PurePosixPath(address).name))


def envelope(fields: Mapping[str, str]) -> Block:
    return plain(" | ".join(f"{name}: {value}" for name, value in fields.items() if value))


def mail_text(data: bytes, charset: str) -> str:
    if charset == "iso-2022-jp":  # Outlook's ① is only in the later edition.
        return data.replace(b"\x1b$B", b"\x1b$(Q").replace(b"\x1b(J", b"\x1b(B").decode("iso2022_jp_2004", "replace")
    if not _LOOSELY_USED.search(charset):
        return data.decode(charset, "replace")
    return text_of(
        data, likely="cp932" if re.search("jis|932|31j", charset) else "cp1252" if "8859" in charset else None
    )


def _message(data: bytes) -> EmailMessage:
    return email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=email.policy.default)


def _blocks(part: MIMEPart) -> Iterator[Block]:
    kind, name = part.get_content_type(), PurePosixPath(part.get_filename() or "")
    if kind == "message/rfc822":
        yield from include(PurePosixPath(f"{name.stem or 'message'}.eml"), part.get_content().as_bytes)
    elif kind == "multipart/alternative":
        # The last is the richest: HTML keeps the tables that plain text flattens.
        versions = [each for each in part.iter_parts() if each.get_content_type() != "text/calendar"]
        for richest in versions[-1:]:
            yield from _blocks(richest)
    elif part.is_multipart():
        for inner in part.iter_parts():
            yield from _blocks(inner)
    elif name.suffix:
        yield from include(name, lambda: _content(part))
    elif kind in ("text/plain", "text/html"):
        yield from html_blocks(_text(part)) if kind == "text/html" else text_blocks(_text(part))


def _text(part: MIMEPart) -> str:
    return mail_text(_content(part), part.get_content_charset("us-ascii"))


def _content(part: MIMEPart) -> bytes:
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""
