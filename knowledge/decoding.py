import re

import chardet

# With more single-byte code pages to choose from, chardet takes a short file's £100 for Ł100.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_ENCODINGS += ["cp932", "euc-jp", "iso2022_jp_2", "gb18030", "big5", "cp949"]
# ASCII reads alike in every encoding, and much of it would outweigh the few names that tell them apart.
_ASCII_LINES = re.compile(rb"(?m)^[\t -~]*\r?\n")


def decode(data: bytes, *, names_its_encoding: bool = False) -> str | None:
    """The text in a file, or None if it is not text. chardet heeds what a web page says of its own encoding."""
    encoding = chardet.detect(
        data if names_its_encoding else _ASCII_LINES.sub(b"", data),
        max_bytes=len(data) + 1,
        include_encodings=None if names_its_encoding else _ENCODINGS,
        no_match_encoding="cp932",
        prefer_superset=True,
        compat_names=False,
    )["encoding"]
    try:
        return data.decode(encoding) if encoding else None
    except UnicodeError:
        return None
