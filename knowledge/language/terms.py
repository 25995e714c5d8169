"""The words that keyword search compares: stems for English, character pairs for Japanese."""

import re
import unicodedata

from py_rust_stemmers import SnowballStemmer

from knowledge.language.text import JAPANESE, fold

_RUN = re.compile(rf"(?P<japanese>[{JAPANESE}]+)|[^\W_{JAPANESE}]+")
_ONLY_HIRAGANA = re.compile("[ぁ-ゖ]+")
_LONGEST = 100  # Postgres refuses a term of 2 kB.
_stemmer = SnowballStemmer("english")
_STOPWORDS = frozenset(
    re.findall(
        r"\w+",
        """a about am an and any anyone are as at be been but by can could d did do does for from get had has have how
        i if in is it its know ll m me my of on or our please re s should so t tell than that the their them then
        there these they this those to us ve was we were what when where which who whom why will with would you your""",
    )
)
# Names that are spelt like a pronoun. No pronoun follows an article, so "the it policy" needs no capitals.
_ACRONYM = re.compile(r"(?<![A-Za-z])(IT|US|WHO|(?:(?<=\b[Tt]he )|(?<=\b[Oo]ur ))(?:it|us))(?![A-Za-z])")


def fold_keeping_acronyms(text: str) -> str:
    """As `fold`, but "IT" stays apart from "it". In a sentence that is all capitals, they mean nothing."""
    parts = _ACRONYM.split(unicodedata.normalize("NFKC", text))
    if len(parts) > 1 and text.isupper() and not _STOPWORDS.isdisjoint(_words(" ".join(parts[::2]))):
        return fold(text)
    return "".join(part.upper() if at % 2 else part.casefold() for at, part in enumerate(parts))


def _words(text: str) -> list[str]:
    return [run[0] for run in _RUN.finditer(fold(text))]


def terms(text: str) -> list[str]:
    found: list[str] = []
    for run in _RUN.finditer(fold_keeping_acronyms(text)):
        word = run[0]
        if run["japanese"]:
            pairs = [word[at : at + 2] for at in range(max(len(word) - 1, 1))]
            found.extend(pair for pair in pairs if not _ONLY_HIRAGANA.fullmatch(pair))
        elif word not in _STOPWORDS:
            found.append(_stemmer.stem_word(word[:_LONGEST].lower()))
    return found


def is_content(term: str) -> bool:
    """False for a pair with hiragana or 何 in it, which is mostly grammar, and for the sound of a word."""
    return not re.search("[ぁ-ゖ何誰ヽ]", term)


def stems(text: str) -> list[str]:
    """Of every word that is not Japanese, the commonest included."""
    return [_stemmer.stem_word(run[0][:_LONGEST]) for run in _RUN.finditer(fold(text)) if not run["japanese"]]
