"""What English and Japanese text have in common."""

import re
import unicodedata
from typing import Literal

Language = Literal["en", "ja"]
Span = tuple[int, int]

LANGUAGE_NAMES = {"en": "English", "ja": "Japanese"}

JAPANESE = "ぁ-ゖァ-ヺー々〆㐀-䶿一-鿿\uf900-\ufaff"
_JAPANESE_CHARACTER = re.compile(f"[{JAPANESE}]")
_HIRAGANA = re.compile("[ぁ-ゖ]")
# Folding makes a raised or lowered digit a plain one, and $50¹ must not become $501.
_BESIDE_A_NUMBER = re.compile(r"(?<=\d)(?=[⁰¹²³⁴-⁹₀-₉])|(?<=\d[.,])(?=[⁰¹²³⁴-⁹])|(?<=[⁰¹²³⁴-⁹₀-₉])(?=\d)")
_LATIN_WORD = re.compile(r"[a-z]{2,}")
_LINE = re.compile(r"^.*\S", re.MULTILINE)
_LIST_ITEM = re.compile(r"[-*•] |[・●①-⑳]|[(（]?\d{1,2}(?:[.)] |[．）])|  ")
INTRODUCES = (":", "：", "とおりです。", "通りです。", "とおり。", "通り。")
_SENTENCE_END = re.compile(
    r"""
      [。！？](?![」』）。！？])
    | (?<!\b[A-Z])(?<!\be\.g)(?<!\bi\.e)(?<!\b[ap]\.m)(?<!\b(?:Mr|Ms|Dr|St|vs|No))(?<!\b(?:Mrs|Inc|Ltd))
      (?<!^\d)(?<!^\d\d)
      [.!?]["”')]*(?=\s+[^a-z\s])
    | \n
    """,
    re.VERBOSE | re.MULTILINE,
)


def fold(text: str) -> str:
    """The form in which text is compared: width and letter case do not count."""
    return plain_width(text).casefold()


def plain_width(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFKC", _BESIDE_A_NUMBER.sub("^", text))


def well_formed(text: str) -> str:
    """JSON can carry half of an emoji, which nothing can encode or store. It becomes U+FFFD."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def language_of(text: str, default: Language = "en") -> Language:
    """A Japanese name inside an English sentence leaves it English, and the reverse."""
    folded = fold(text)
    japanese = len(_JAPANESE_CHARACTER.findall(folded)) + 2 * len(_HIRAGANA.findall(folded))
    english = 2 * len(_LATIN_WORD.findall(folded))
    if not japanese and not english:
        return default
    return "ja" if japanese >= english else "en"


def sentence_spans(text: str) -> list[Span]:
    """Where each sentence or line starts and ends, without the space around it."""
    spans = []
    start = 0
    for end in [*(match.end() for match in _SENTENCE_END.finditer(text)), len(text)]:
        sentence = text[start:end]
        if sentence.strip():
            spans.append((end - len(sentence.lstrip()), start + len(sentence.rstrip())))
        start = end
    return spans


def is_list_item(line: str) -> bool:
    return bool(_LIST_ITEM.match(line))


def blocks(text: str) -> list[list[Span]]:
    """The lines that belong together: a list, or what follows a colon, with the line that introduces it."""
    found: list[list[Span]] = []
    in_list = is_introduced = False
    for line in _LINE.finditer(text):
        is_item = is_list_item(line[0])
        span = (line.end() - len(line[0].lstrip()), line.end())
        if (is_item and in_list) or is_introduced:
            found[-1].append(span)
        else:
            found.append([span])
        in_list, is_introduced = is_item, line[0].endswith(INTRODUCES)
    return found


def reading_length(text: str) -> int:
    """In English characters. A Japanese one says about as much as three."""
    return len(text) + 2 * len(_JAPANESE_CHARACTER.findall(text))


def estimate_tokens(text: str) -> int:
    japanese = len(_JAPANESE_CHARACTER.findall(text))
    return japanese + (len(text) - japanese + 3) // 4


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"
