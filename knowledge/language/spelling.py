"""The form in which proper names are compared."""

import re
import unicodedata

from anyascii import anyascii
from joyokanji import convert

from knowledge.language.text import JAPANESE
from knowledge.memory import working_cache

TOKEN = re.compile(rf"[{JAPANESE}&]|[^\W_{JAPANESE}]+")
_SAME = {"&": "and"} | dict(
    zip(
        "ヶヵ嶋嶌舘冨邉邊齊斉渕曾埜鷗鶯檜槇眞栁﨑嵜嶽櫸籠藪壺蠣諫鰺曻濵",
        "ケカ島島館富辺辺斎斎淵曽野鴎鴬桧槙真柳崎崎岳欅篭薮壷蛎諌鯵昇浜",
        strict=True,
    )
)


def key_of(phrase: str) -> str:
    """Width, case, accents, spaces, hyphens and old forms of kanji do not count."""
    return "".join(map(token_key, TOKEN.findall(plain(phrase))))


@working_cache
def token_key(token: str) -> str:
    if token.isascii() or token in _SAME:
        return _SAME.get(token, token.lower())
    if max(token) < "\u0250":  # Ø, ł and đ have no accent to take off.
        return anyascii(token).lower()
    modern: str = convert(token, variants=True)
    return _SAME.get(modern, modern.casefold())


def plain(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)))
