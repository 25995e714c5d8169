"""Outlook's MSG: the headers, the body and the attachments. Codes are from MS-OXPROPS."""

import re
import struct
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from functools import partial
from pathlib import PurePosixPath

from compressed_rtf import decompress

from knowledge.readers import limits
from knowledge.readers.document import Unreadable
from knowledge.readers.formats import include
from knowledge.readers.html import html_blocks
from knowledge.readers.legacy.ole import Storage, code_page, wide
from knowledge.readers.legacy.rtf import read_rtf
from knowledge.readers.legacy.rtf_groups import Group, Word, parse_rtf
from knowledge.readers.mail import envelope, mail_text
from knowledge.readers.model import Block, Content, Included
from knowledge.readers.outline import compose
from knowledge.readers.text import text_blocks

_CLASS, _SUBJECT, _SENT, _HEADERS, _SENDER, _ADDRESS, _TO = 0x1A, 0x37, 0x39, 0x7D, 0xC1A, 0x5D01, 0xE04
_PLAIN, _RTF, _HTML, _HTML_PAGE, _PAGE = 0x1000, 0x1009, 0x1013, 0x3FDE, 0x3FFD
_CONTENT, _SHORT_NAME, _NAME, _OLD_ADDRESS = 0x3701, 0x3704, 0x3707, 0xC1F


def read_msg(data: bytes) -> Content:
    storage = Storage(data)
    if not any(path[0].startswith("__substg1.0_") for path in storage.file.listdir()):
        raise ValueError("Not a message")
    return _Item(storage, "", 32).message(0)


class _Item:
    """A message or an attachment."""

    def __init__(self, storage: Storage, path: str, header_size: int, page: int = 1252) -> None:
        self._storage, self._path = storage, path
        table = storage.stream(f"{path}__properties_version1.0")[header_size:]
        self._numbers = {
            code: value for _, code, _, value in struct.iter_unpack("<HHIQ", table[: len(table) // 16 * 16])
        }
        self._page = (self._numbers.get(_PAGE) or self._numbers.get(_HTML_PAGE) or page) & 0xFFFF

    def message(self, depth: int) -> Content:
        if depth > limits.MOST_NESTING:
            raise Unreadable("inside_too_many", most=limits.MOST_NESTING)
        if self._text(_CLASS).upper().endswith(".SMIME"):
            raise Unreadable("encrypted")
        address = self._text(_ADDRESS) or self._text(_OLD_ADDRESS)
        sender = f"{self._text(_SENDER)} <{address}>".strip() if "@" in address else self._text(_SENDER)
        sent = self._sent()
        head = envelope({"From": sender, "To": self._text(_TO), "Date": f"{sent:%Y-%m-%d %H:%M %z}" if sent else ""})
        return Content(
            [head, *self._body(), *self._attachments(depth)], self._text(_SUBJECT), saved=sent, is_named=True
        )

    def _sent(self) -> datetime | None:
        """In the sender's zone where that is known, since the day depends on it."""
        if written := re.search(r"(?m)^Date: (.*\d\d:\d\d.*)", self._text(_HEADERS)):
            return parsedate_to_datetime(written[1].strip())
        ticks = self._numbers.get(_SENT)
        return datetime(1601, 1, 1, tzinfo=UTC) + timedelta(microseconds=ticks // 10) if ticks else None

    def _body(self) -> list[Block]:
        """The richest, since plain text keeps what was struck out and flattens tables."""
        if markup := self._bytes(_HTML):
            page = self._numbers.get(_HTML_PAGE, 65001) & 0xFFFF
            return html_blocks(mail_text(markup, "iso-2022-jp" if b"\x1b$B" in markup else code_page(page)))
        if self._text(_HTML):
            return html_blocks(self._text(_HTML))
        if packed := self._bytes(_RTF):
            rtf = decompress(packed)
            if b"\\fromhtml" in rtf[:200]:
                return html_blocks("".join(_wrapped_html(parse_rtf(rtf)[0])))
            if b"\\fromtext" not in rtf[:200] or not self._text(_PLAIN):
                return list(read_rtf(rtf).blocks)
        return list(text_blocks(self._text(_PLAIN)))

    def _attachments(self, depth: int) -> Iterator[Block]:
        inside = self._path.count("/")
        paths = ("/".join(path[: inside + 1]) + "/" for path in self._storage.file.listdir())
        for path in dict.fromkeys(each for each in paths if each.startswith(f"{self._path}__attach")):
            attached = _Item(self._storage, path, 8, self._page)
            name = attached._text(_NAME) or attached._text(_SHORT_NAME)
            inner = f"{path}__substg1.0_{_CONTENT:04X}000D/"
            if self._storage.file.exists(f"{inner}__properties_version1.0"):
                document = compose(_Item(self._storage, inner, 24, self._page).message(depth + 1), name or "message")
                yield Included(document, name or document.title)
            else:
                yield from include(PurePosixPath(name), partial(attached._bytes, _CONTENT))

    def _bytes(self, code: int, kind: str = "0102") -> bytes:
        return self._storage.stream(f"{self._path}__substg1.0_{code:04X}{kind}")

    def _text(self, code: int) -> str:
        return (
            wide(self._bytes(code, "001F")) or self._bytes(code, "001E").decode(code_page(self._page), "replace")
        ).strip("\0")


def _wrapped_html(group: Group, is_for_rtf: bool = False) -> Iterator[str]:
    """Outlook keeps a web page inside RTF. What only the RTF needs is marked."""
    for item in group:
        if isinstance(item, Word):
            is_for_rtf = item.value != 0 if item.name == "htmlrtf" else is_for_rtf
            yield "\n" if item.name == "par" and not is_for_rtf else ""
        elif isinstance(item, str):
            yield "" if is_for_rtf else item
        elif item.name == "htmltag":
            yield from _wrapped_html(item)
        elif not item.is_optional and item.name not in ("fonttbl", "colortbl", "stylesheet", "pntext"):
            yield from _wrapped_html(item, is_for_rtf)
