import re
from contextlib import suppress

import chardet

# Those of English and Japanese offices. Among all the world's encodings, a short file is a coin toss.
_ENCODINGS = ("utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp932", "cp1252", "euc-jp", "iso-2022-jp")
# UTF-16 and ISO-2022-JP can be valid UTF-8 by accident.
_NOT_UTF8 = re.compile(rb"\x00|\x1b\$[@B]")
_HALF_WIDTH_KANA = re.compile(rb"[\xa6-\xdf]{3}")


def decode(data: bytes) -> str | None:
    """The text in a file of unknown encoding, or None if it is not text."""
    sample = data
    if not _NOT_UTF8.search(data):
        with suppress(UnicodeDecodeError):
            return data.decode("utf-8-sig")
        if not data.startswith((b"\xff\xfe", b"\xfe\xff")):  # A few names would drown among thousands of ASCII rows.
            sample = b"\n".join(line for line in data.splitlines() if not line.isascii())
    encoding = chardet.detect(sample, include_encodings=_ENCODINGS, no_match_encoding=None)["encoding"]
    if encoding == "Windows-1252" and _HALF_WIDTH_KANA.search(data):  # chardet takes ﾔﾏﾀﾞ for ÔÏÀÞ.
        with suppress(UnicodeDecodeError):
            return data.decode("cp932")
    with suppress(UnicodeDecodeError):
        return data.decode(encoding) if encoding else None
    return None
