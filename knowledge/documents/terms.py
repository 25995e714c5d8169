"""The words that keyword search compares: stems for English, character pairs for Japanese."""

import re

from py_rust_stemmers import SnowballStemmer

from knowledge.text import JAPANESE, fold

_RUN = re.compile(rf"(?P<japanese>[{JAPANESE}]+)|[^\W_{JAPANESE}]+")
_ONLY_HIRAGANA = re.compile("[ぁ-ゖ]+")
_stemmer = SnowballStemmer("english")
_STOPWORDS = frozenset(
    re.findall(
        r"\w+",
        """a about am an and any anyone are as at be been but by can could d did do does for from get had has have how
        i if in is it its know ll m me my of on or our please re s should so t tell than that the their them then
        there these they this those to us ve was we were what when where which who whom why will with would you your""",
    )
)


def terms(text: str) -> list[str]:
    found: list[str] = []
    for run in _RUN.finditer(fold(text)):
        word = run[0]
        if run["japanese"]:
            pairs = [word[at : at + 2] for at in range(max(len(word) - 1, 1))]
            found.extend(pair for pair in pairs if not _ONLY_HIRAGANA.fullmatch(pair))
        elif word not in _STOPWORDS:
            found.append(_stemmer.stem_word(word))
    return found
