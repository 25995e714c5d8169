"""Tells an office format by its content."""

import io
import re

import olefile

from knowledge.readers import limits
from knowledge.readers.containers import OLD_OFFICE, ZIP
from knowledge.readers.document import Unreadable

_FOLDERS = {"word/": "docx", "xl/": "xlsx", "ppt/": "pptx", "content.xml": "odf", "encrypted-package": "odf"}
_STREAMS = {"WordDocument": "doc", "PowerPoint Document": "ppt", "Workbook": "xls", "Book": "xls"}
_STARTS = {
    "rtf": rb"\{\\rtf",
    "html": rb"(<\?xml[^>]*>\s*)?(<!--[^>]*>\s*)*<(!doctype|html|head|body|table|meta|style|div)",
    "odf": rb"<\?xml[^>]*>\s*<office:document",
    "web_archive": rb"([\w-]+: [^\n]*\n([ \t][^\n]*\n)*){0,10}?(mime-version: |content-type: multipart/related)",
}


def kind_of(data: bytes) -> str | None:
    """None for plain text, and for what is not known. Raises `Unreadable` for a file that has a password."""
    if data.startswith(ZIP):
        names = limits.open_zip(data).namelist()
        return next((kind for start, kind in _FOLDERS.items() if any(name.startswith(start) for name in names)), "docx")
    if data.startswith(OLD_OFFICE):
        # Office wraps a file that has a password in its old container, as a stream of this name.
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise Unreadable("password")
        file = olefile.OleFileIO(io.BytesIO(data))
        return next((kind for name, kind in _STREAMS.items() if file.exists(name)), "xls")
    start = data[:2000].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    return next(
        (kind for kind, pattern in _STARTS.items() if re.match(pattern, start, re.IGNORECASE | re.DOTALL)), None
    )
