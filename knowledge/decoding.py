import re
from contextlib import suppress

import chardet

# Those of English and Japanese offices. Among all the world's encodings, a short file is a coin toss.
_ENCODINGS = ("utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp932", "cp1252", "euc-jp")
# UTF-16 and ISO-2022-JP can be valid UTF-8 by accident.
_NOT_UTF8 = re.compile(rb"\x00|\x1b\$[@B]")
_HALF_WIDTH_KANA = re.compile(rb"[\xa6-\xdf]{3}")
# Mail and web pages that declare one of these are often in a near relative of it, or in another of them.
_LOOSELY_USED = re.compile(r"utf|ascii|jis|jp|932|31j|1252|8859-1$|latin-?1$", re.IGNORECASE)


def decode(data: bytes, declared: str | None = None) -> str | None:
    """The text in a file of unknown encoding, or None if it is not text."""
    sample = data
    if not _NOT_UTF8.search(data):
        with suppress(UnicodeDecodeError):
            return data.decode("utf-8-sig")
        if not data.startswith((b"\xff\xfe", b"\xfe\xff")):  # A few names would drown among thousands of ASCII rows.
            sample = b"\n".join(line for line in data.splitlines(keepends=True) if not line.isascii())
    elif data.isascii() and b"\x00" not in data:  # Outlook's ① is only in the later edition of ISO-2022-JP.
        return data.replace(b"\x1b$B", b"\x1b$(Q").replace(b"\x1b(J", b"\x1b(B").decode("iso2022_jp_2004", "replace")
    if declared and not _LOOSELY_USED.search(declared):
        with suppress(UnicodeError, LookupError):
            return data.decode(declared)
    encoding = chardet.detect(sample, include_encodings=_ENCODINGS, no_match_encoding="cp932")["encoding"]
    if encoding == "Windows-1252" and _HALF_WIDTH_KANA.search(data):  # chardet takes ﾔﾏﾀﾞ for ÔÏÀÞ.
        with suppress(UnicodeDecodeError):
            return data.decode("cp932")
    with suppress(UnicodeDecodeError):
        return data.decode(encoding) if encoding else None
    return None
