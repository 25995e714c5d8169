"""Fonts that draw ticks and signs in the place of letters."""

import re
from functools import lru_cache


def _table(codes: str, shown: str) -> dict[int, str]:
    """Office also stores these characters 0xF000 further up."""
    return {ord(code) + offset: sign for code, sign in zip(codes, shown, strict=True) for offset in (0, 0xF000)}


_LETTERS = "abcdefghijklmnopqrstuvwxyz"
_FONTS = {
    "wingdings2": _table("OPQRST£*\x99\x98\x97", "✗✓☒☒☒☒☐☐○●•"),
    "wingdings": _table("opqr¨xýþûü¡¤lmn§\x9fØvàèß(*JL", "☐☐☐☐☐☒☒☒✗✓○◉●○■••••→→←☎✉☺☹"),
    "webdings": _table("acr", "✓☐✗"),
    "zapfdingbats": _table("345678lmnopqr", "✓✓✗✗✗✗●○■☐☐☐☐"),
    "symbol": _table(
        _LETTERS + _LETTERS.upper() + "£³±´¸¹»°¥®¬·Öå-",
        "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ≤≥±×÷≠≈°∞→←•√∑−",
    )
    | {0xF000 + ord(same): same for same in " !#%&()+,./0123456789:;<=>?[]"},
}
# With its font unknown, a character in this range is nearly always one of these.
_ANY_FONT = {code: sign for code, sign in _FONTS["wingdings"].items() if code > 0xF000} | {0xF0B7: "•"}
_TICKS = frozenset("☐☑☒✓✔✗✘✕×□✅❌")


def in_unicode(text: str, font: str) -> str:
    table = _table_of(font)
    return text if table is _ANY_FONT and text.isascii() else text.translate(table)


def bullet(character: str, font: str = "") -> str:
    """A list's bullet, which only matters if it is a tick or a box."""
    shown = in_unicode(character, font).strip()
    return shown if shown in _TICKS or shown == "※" else "-"


@lru_cache(256)
def _table_of(font: str) -> dict[int, str]:
    name = re.sub(r"^[a-z]{6}\+|[^a-z0-9]|regular|mt$", "", font.lower())
    return _FONTS.get(name, _ANY_FONT)
