import codecs
import re
from contextlib import suppress

# In a short file these win unless another is clearly likelier: chardet alone takes £100 for Ł100.
_USUAL = ("cp932", "cp1252")
_ENCODINGS = [*_USUAL, "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_ENCODINGS += ["euc-jp", "iso2022_jp_2", "gb18030", "big5", "cp949", "cp874", "koi8-r"]
_ENCODINGS += ["cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"]
# ASCII reads alike in every encoding, and much of it would outweigh the few names that tell them apart.
_ASCII_LINES = re.compile(rb"(?m)^[\t -~]*\r?\n")
_NOT_UTF8 = re.compile(rb"\x1b\$[B@(]|^(\xff\xfe|\xfe\xff)|^(.\0){2}|^(\0.){2}", re.DOTALL)
# What other alphabets turn into, and nobody writes.
_GARBLED = {
    "cp1252": re.compile(r"[¡-ÿ]{3}|[^\W\d][£¥¹³¼¾¿][a-z]|\b[£¥][^\W\d]|[ðþÞÝ]|ñ(?![aeiouáéíóú])|õ[^e]|È[a-z]"),
    "cp932": re.compile("[｡-ﾟ][一-鿿]|[一-鿿][｡-ﾟ][一-鿿]|[a-z][一-鿿｡-ﾟ\ue000-\uf8ff][a-z]"),
}


class Undecodable(Exception):
    def __init__(self, guesses: tuple[str, ...] = ()) -> None:
        self.guesses = guesses
        """The encodings that it may be in. None if it is not text."""


def known_encoding(name: str) -> str:
    """Python's name for it. Raises ValueError."""
    try:
        b"text".decode(name)
    except (LookupError, ValueError) as error:
        raise ValueError(f"{name!r} is not an encoding; give one such as cp1250, cp1251 or cp932") from error
    return {"shift_jis": "cp932", "iso8859-1": "cp1252"}.get(found := codecs.lookup(name).name, found)


def decode(data: bytes, stated: str | None = None, *, names_its_encoding: bool = False) -> str:
    """The text in a file. `stated` is its encoding unless it is Unicode. A stray byte in UTF-8 becomes U+FFFD."""
    text = data.decode("utf-8-sig", "replace")
    strays = text.count("\ufffd") - data.count("\ufffd".encode())
    is_wide = _NOT_UTF8.search(data)
    if not is_wide and (not strays or 5 * strays < len(text) - len(text.encode("ascii", "ignore"))):
        return text
    if stated and not is_wide:
        with suppress(UnicodeError):
            return data.decode(stated)
    import chardet

    found = chardet.detect_all(
        data if names_its_encoding else _ASCII_LINES.sub(b"", data),
        ignore_threshold=True,
        max_bytes=len(data) + 1,
        include_encodings=None if names_its_encoding else _ENCODINGS,
        no_match_encoding="cp932",
        prefer_superset=True,
        compat_names=False,
    )
    return _clearly_likeliest(
        data, {each["encoding"]: each["confidence"] for each in reversed(found) if each["encoding"]}
    )


def _clearly_likeliest(data: bytes, chances: dict[str, float]) -> str:
    readings: dict[str, list[str]] = {}
    for encoding in sorted(chances, key=lambda encoding: -chances[encoding]):
        with suppress(UnicodeError):
            text = data.decode(encoding)
            if encoding not in _GARBLED or chances[encoding] > 0.15 or not _GARBLED[encoding].search(text):
                readings.setdefault(text, []).append(encoding)
    if not readings:
        raise Undecodable(tuple(chances)[-3:])
    (best, *others) = (chances[encodings[0]] for encodings in readings.values())
    if best >= 0.1 and best > 2 * max(others, default=0):
        return next(iter(readings))
    usual = next((text for text, encodings in readings.items() if set(encodings) & set(_USUAL)), None)
    is_utf8_in_part = (
        re.search(rb"[\xe2-\xe9][\x80-\xbf]{2}|\xc3[\x80-\xbf]", data)
        and usual
        and re.search("[Ãâ-é][^\0-\x7f]", usual)
    )
    if usual and not is_utf8_in_part and best <= 1.3 * chances[readings[usual][0]] + 0.003:
        return usual
    guesses = [*["utf-8"] * bool(is_utf8_in_part), *[encodings[0] for encodings in readings.values()][:3]]
    with suppress(UnicodeError):  # chardet does not know half-width katakana, which banks use.
        guesses += ["cp932"] * bool(re.search("[ｦ-ﾟ]{3}", data.decode("cp932")))
    raise Undecodable(tuple(dict.fromkeys(guesses)))
