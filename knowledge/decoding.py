import re
from contextlib import suppress

import chardet

# Those of English and Japanese offices. Among all the world's encodings, a short file is a coin toss.
_ENCODINGS = ("utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp932", "cp1252", "euc-jp")
# UTF-16 and ISO-2022-JP can be valid UTF-8 by accident.
_NOT_UTF8 = re.compile(rb"\x00[^\x00]\x00[^\x00]\x00|\x1b\$[@B]")
_KANA_WORD = re.compile("[ぁ-ヶ]{2}|[ｦ-ﾟ]{3}")
_KANJI_WORD = re.compile(r"[^\x00-\x7f]{2}|(?<![A-Za-z])[①-鿿](?![A-Za-z])")
# Mail and web pages that declare one of these are often in a near relative of it, or in another of them.
_LOOSELY_USED = re.compile(r"utf|ascii|jis|jp|932|31j|1252|8859-1$|latin-?1$", re.IGNORECASE)


def decode(data: bytes, declared: str | None = None) -> str | None:
    """The text in a file of unknown encoding, or None if it is not text."""
    sample = data
    if not _NOT_UTF8.search(data):
        with suppress(UnicodeDecodeError):
            return data.decode("utf-8-sig")
        if b"\x00" not in data and not data.startswith((b"\xff\xfe", b"\xfe\xff")):
            # A few names would drown among thousands of ASCII rows.
            sample = b"\n".join(line for line in data.splitlines(keepends=True) if not line.isascii())
    elif data.isascii() and b"\x00" not in data:  # Outlook's ① is only in the later edition of ISO-2022-JP.
        return data.replace(b"\x1b$B", b"\x1b$(Q").replace(b"\x1b(J", b"\x1b(B").decode("iso2022_jp_2004", "replace")
    if declared and not _LOOSELY_USED.search(declared) and (text := _strictly(data, declared)):
        return text
    encoding = chardet.detect(sample, include_encodings=_ENCODINGS, no_match_encoding="cp932")["encoding"]
    if str(encoding).lower() in ("cp932", "windows-1252"):
        japanese, western = _strictly(data, "cp932"), _strictly(data, "cp1252")
        # With few words to go by, chardet takes ﾔﾏﾀﾞ for ÔÏÀÞ, and didn’t for didn稚.
        if japanese and _KANA_WORD.search(japanese):
            return japanese
        if western and not (japanese and _KANJI_WORD.search(japanese)):
            return western
    return _strictly(data, encoding) if encoding else None


def _strictly(data: bytes, encoding: str) -> str | None:
    try:
        return data.decode(encoding)
    except (UnicodeError, LookupError):
        return None
