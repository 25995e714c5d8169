import re
from contextlib import suppress

import chardet

# Those of English and Japanese offices. Among all the world's encodings, a short file is a coin toss.
_ENCODINGS = ("utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp932", "cp1252", "euc-jp", "iso-2022-jp")
# UTF-16 and ISO-2022-JP can be valid UTF-8 by accident.
_NOT_UTF8 = re.compile(rb"\x00|\x1b\$[@B]")


def decode(data: bytes) -> str | None:
    """The text in a file of unknown encoding, or None if it is not text."""
    if not _NOT_UTF8.search(data):
        with suppress(UnicodeDecodeError):
            return data.decode("utf-8-sig")
    found = chardet.detect(data, max_bytes=len(data), include_encodings=_ENCODINGS, no_match_encoding=None)
    return None if found["encoding"] is None else data.decode(found["encoding"], errors="replace")
