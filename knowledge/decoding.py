import re
from contextlib import suppress

import chardet

_UNICODE = ("utf-16", "utf-16-le", "utf-16-be", "utf-32")
_EAST_ASIAN = ("cp932", "euc-jp", "gb18030", "big5", "cp949")
_WINDOWS = ("cp874", *(f"cp{number}" for number in range(1250, 1257)))
# UTF-16 and ISO-2022-JP can be valid UTF-8 by accident.
_NOT_UTF8 = re.compile(rb"\x00[^\x00]\x00[^\x00]\x00|\x1b\$[@B]")
# Mail and web pages that declare one of these are often in a near relative of it, or in another of them.
_LOOSELY_USED = re.compile(r"utf|ascii|jis|jp|932|31j|1252|8859-1$|latin-?1$", re.IGNORECASE)
_KANA_WORD = re.compile("[ぁ-ヶ]{2}|[ｦ-ﾟ]{3}")
_SURE = 0.1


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
    guess = chardet.detect(
        sample, include_encodings=_UNICODE + _EAST_ASIAN + _WINDOWS, no_match_encoding="cp932", compat_names=False
    )
    if not (encoding := guess["encoding"]):
        return None
    if guess["confidence"] < _SURE:
        # With few words to go by, chardet takes £100 for Ł100, and a list of katakana names for Cyrillic.
        for japanese in (_strictly(data, "euc-jp"), _strictly(data, "cp932")):
            if japanese and _KANA_WORD.search(japanese):
                return japanese
        if encoding in _WINDOWS:
            return _strictly(data, "cp1252") or _strictly(data, "cp932") or _strictly(data, encoding)
    return _strictly(data, encoding)


def _strictly(data: bytes, encoding: str) -> str | None:
    try:
        return data.decode(encoding)
    except (UnicodeError, LookupError):
        return None
