"""EML: the headers, the body and the attachments."""

import email
import email.policy
import re
from email.message import MIMEPart
from pathlib import PurePosixPath

from knowledge.readers.containers import text_of
from knowledge.readers.document import Document, Unreadable
from knowledge.readers.formats import include
from knowledge.readers.html import html_lines
from knowledge.readers.outline import Outline
from knowledge.readers.text import paragraphs

# Mail that declares one of these is often in a near relative of it, or in another of them.
_LOOSELY_USED = re.compile(r"utf|ascii|jis|932|31j|8859-1$|unknown")


def read_mail(data: bytes, name: str) -> Document:
    message = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=email.policy.default)
    if message.get_content_subtype() in ("encrypted", "pkcs7-mime", "x-pkcs7-mime"):
        raise Unreadable("encrypted")
    outline = Outline()
    outline.add(" | ".join(f"{field}: {message[field]}" for field in ("From", "To", "Date") if message[field]))
    _add_part(outline, message)
    sent = message["Date"].datetime if message["Date"] else None
    return outline.document(str(message["Subject"] or "").strip() or name, sent.date() if sent else None)


def _add_part(outline: Outline, part: MIMEPart) -> None:
    kind, name = part.get_content_type(), PurePosixPath(part.get_filename() or "")
    if kind == "message/rfc822":
        include(outline, PurePosixPath(f"{name.stem or 'message'}.eml"), part.get_content().as_bytes)
    elif kind == "multipart/alternative":
        # The last is the richest: HTML keeps the tables that plain text flattens.
        versions = [each for each in part.iter_parts() if each.get_content_type() != "text/calendar"]
        for richest in versions[-1:]:
            _add_part(outline, richest)
    elif part.is_multipart():
        for inner in part.iter_parts():
            _add_part(outline, inner)
    elif name.suffix:
        include(outline, name, lambda: _content(part))
    elif kind in ("text/plain", "text/html"):
        text = _text(part)
        outline.add(*(html_lines(text) if kind == "text/html" else paragraphs(text)))


def _text(part: MIMEPart) -> str:
    data, charset = _content(part), part.get_content_charset("us-ascii")
    if charset == "iso-2022-jp":  # Outlook's ① is only in the later edition.
        return data.replace(b"\x1b$B", b"\x1b$(Q").replace(b"\x1b(J", b"\x1b(B").decode("iso2022_jp_2004", "replace")
    return text_of(data) if _LOOSELY_USED.search(charset) else str(part.get_content())


def _content(part: MIMEPart) -> bytes:
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""
