"""Matches katakana with the English that it spells, by their consonants: テスラ and Tesla are both `tsr`."""

import re

from knowledge.language.text import fold
from knowledge.memory import working_cache

_FEWEST_CONSONANTS = 3
_ROWS = {
    "k": "カキクケコガギグゲゴ",
    "s": "サシスセソザジズゼゾチツヂヅ",
    "t": "タテトダデド",
    "n": "ナニヌネノン",
    "f": "ハヒフヘホ",
    "b": "バビブベボヴ",
    "p": "パピプペポ",
    "m": "マミムメモ",
    "r": "ラリルレロ",
}
_KANA = {kana: consonant for consonant, row in _ROWS.items() for kana in row}
# In order. Sounds that Japanese does not tell apart, or that English spells in several ways, become one letter.
_SPELLINGS = [
    (re.compile(spelling), sound)
    for spelling, sound in {
        r"(?<=[aeiou])gh|^k(?=n)|(?<=w)h": "",
        r"ph": "f",
        r"ch(?=r)|(?<=s)ch|ck|q": "k",
        r"t?ch|sh|th|ts|t(?=i[ao]|ure)|c(?=[eiy])|d?g(?=[ey]|ion)|[zj]": "s",
        r"x": "ks",
        r"[cg]": "k",
        r"h(?=[aeiouy])": "f",
        r"m(?=[bp])": "n",
        r"d": "t",
        r"v": "b",
    }.items()
]


def katakana_sounds(text: str) -> list[str]:
    words = re.findall("[ァ-ヺー]+", fold(text))
    return [key for word in words for key in _keys("".join(_KANA.get(kana, "") for kana in word))]


def english_sounds(text: str) -> list[str]:
    return [key for word in re.findall("[a-z]{4,}", fold(text)) for key in _of_word(word)]


@working_cache
def _of_word(word: str) -> list[str]:
    for spelling, sound in _SPELLINGS:
        word = spelling.sub(sound, word)
    # An r that ends a syllable is heard in ノルマン but not in パスワード. Nor is a plural's s, mostly.
    forms = {word, re.sub("r(?![aeiouy])|s$", "", word), word.removesuffix("s")}
    return sorted({key for form in forms for key in _keys(re.sub("[aeiouywh]", "", form).replace("l", "r"))})


def _keys(consonants: str) -> list[str]:
    single = re.sub(r"(.)\1+", r"\1", consonants)
    # The mark keeps a sound from being taken for a word.
    return [f"ヽ{single}"] if len(single) >= _FEWEST_CONSONANTS else []
