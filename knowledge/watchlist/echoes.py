"""Finds a name that the news writes in the other script: Nexalio for ネクサリオ, or the reverse."""

import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from typing import Generic

from anyascii import anyascii

from knowledge.language.sounds import english_sounds, katakana_sounds
from knowledge.language.spelling import plain
from knowledge.memory import working_cache
from knowledge.watchlist.headlines import is_everyday_word
from knowledge.watchlist.phrases import Found, Owner

_KANA = re.compile("[ァ-ヺ][ァ-ヺー・]{2,}")
_LATIN = re.compile(r"\b[A-Z][a-z]{3,}\b(?=( [A-Z][a-z]+\b)?)")
_FEWEST_LETTERS = 5
# In order. What Japanese does not tell apart, or adds to say a foreign word.
_BLURS = [
    (re.compile(spelling), sound)
    for spelling, sound in {
        "[^a-z]": "",
        "ng$": "n",
        "e[iy]": "e",
        "x": "ks",
        "ph|f": "h",
        "t?s?ch|sh|ts|c(?=[eiy])|[zj]": "s",
        "th": "t",
        "[cq]": "k",
        "(?<=[aeiou])r(?![aeiouy])": "",
        "l": "r",
        "v": "b",
        "y": "i",
        "[uw]|(?<=[td])o(?![aeiou])|e$": "",
        r"(.)\1+": r"\1",
    }.items()
]


class Echoes(Generic[Owner]):
    """The consonants find the few names that could be meant, and the vowels choose among them."""

    def __init__(self, names: Iterable[tuple[str, Owner]], least_likeness: float = 0.74) -> None:
        self._least = least_likeness
        self._owners: dict[tuple[bool, str], list[tuple[str, Owner]]] = {}
        for name, owner in names:
            is_kana = bool(_KANA.fullmatch(name))
            if is_kana or re.fullmatch("[A-Za-z' -]+", name := anyascii(name) if max(name) < "\u2000" else name):
                for key in _keys(name):
                    self._owners.setdefault((is_kana, key), []).append((_blurred(name), owner))

    def find(self, sentence: str) -> Iterator[Found[Owner]]:
        text = plain(sentence)
        spans = [(run.start(), run.start() + len(run[0].rstrip("・"))) for run in _KANA.finditer(text)]
        spans += [part.span() for part in re.finditer("(?<![ァ-ヺー・])[ァ-ヺー]{4,}(?=・)", text)]
        for word in _LATIN.finditer(text):
            spans += [(word.start(), word.end(1))] if word[1] else []
            spans += [] if is_everyday_word(word[0]) else [word.span()]
        for start, end in spans:
            written = text[start:end]
            near = (one for key in _keys(written) for one in self._owners.get((written.isascii(), key), ()))
            alike = (
                owner for name, owner in near if SequenceMatcher(None, name, _blurred(written)).ratio() >= self._least
            )
            for owner in dict.fromkeys(alike):
                yield Found(owner, text[:start], written, text[end:])


@working_cache
def _keys(name: str) -> frozenset[str]:
    joined = re.sub("[ ・'-]", "", name).lower()
    if len(anyascii(joined)) < _FEWEST_LETTERS:
        return frozenset()
    # English spelling is not the only one: "th" can be t, "ch" k, "g" hard and "w" v.
    foreign = joined.replace("th", "t").replace("ch", "k").replace("ge", "ke").replace("gi", "ki").replace("w", "v")
    spellings = f"{joined} {foreign} {joined.replace('th', 't')} {joined.replace('j', 'y')}"
    return frozenset([*katakana_sounds(joined), *english_sounds(spellings), _blurred(name)])


@working_cache
def _blurred(name: str) -> str:
    # The transliteration writes ティ as "tei" and ファ as "fua".
    name = anyascii(re.sub("ー|ッ", "", name).replace("ティ", "ti").replace("ディ", "di")).lower()
    for spelling, sound in _BLURS:
        name = spelling.sub(sound, name)
    return name
