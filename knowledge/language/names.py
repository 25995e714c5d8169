"""Finds the names of people, places, teams and products, and tells whether a text has one in either language."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from babel import Locale

from knowledge.language.dates import MONTH_NAME, WEEKDAYS
from knowledge.language.sounds import english_sounds, katakana_sounds
from knowledge.language.terms import stems, terms
from knowledge.language.text import fold

_CAPITALISED = re.compile(r"(?<![A-Za-z0-9'’])(?![A-Z](?:[ァ-ヺ]|-[a-z]))[A-Z][A-Za-z]*(?![A-Za-z0-9])")
_OPENS_A_SENTENCE = re.compile(r"(?:^|[.!?:;\n|—–]|\s-)[\s\"“‘'(*_•-]*$|[\"“‘(]$")
_JAPANESE = re.compile(
    r"([一-鿿ァ-ヺー]{2,8}?)(?:さん|氏(?!名)|銀行|支店|支社|営業所|工場|ビル(?![ァ-ヺー])|株式会社|部(?![一-鿿])|課(?![一-鿿]))|株式会社([一-鿿ァ-ヺー]{2,8})"
)
_SHORT_FORMS = (
    "St",
    "Rd",
    "Ave",
    "Blvd",
    "Bldg",
    "Dept",
    "Rm",
    "Fl",
    "Inc",
    "Ltd",
    "Corp",
    "Co",
    "Ext",
    "Sec",
    "Art",
    "Ops",
)
_NO_NAME = re.compile(
    rf"{MONTH_NAME}|(?:{'|'.join(WEEKDAYS)})s?|mon|tue|wed|thu|fri|sat|sun|i|ok|am|pm|mr|ms|mrs|dr|slack|english|yes|no"
    "|manager|supervisor|director|team|department|office|reception|policy|form|portal|desk|note|step|section|article"
)


@dataclass(frozen=True)
class Known:
    kind: str
    name: str


def known_names(text: str) -> dict[Known, str]:
    """Those in `names.txt` and in Babel, each as it is written."""
    spellings, pattern = _known()
    return {spellings[match[0]]: match[0] for match in pattern.finditer(text)}


def mentions(text: str, known: Known) -> bool:
    """Also in lower case, as in "the finance team"."""
    written = [spelling for spelling, each in _known()[0].items() if each == known and spelling.istitle()]
    return known in known_names(text) or any(has_name(text, spelling) for spelling in written)


def written_names(text: str, *, opening_too: bool = False) -> list[str]:
    """Words that look like names: by a capital inside a sentence, or by a Japanese ending such as さん."""
    latin = [
        match[0]
        for match in _CAPITALISED.finditer(text)
        if not _NO_NAME.fullmatch(match[0].lower()) and (terms(match[0]) or len(match[0]) == 1)
        if opening_too
        or not match[0].istitle()
        or not _OPENS_A_SENTENCE.search(
            text[max(match.start() - 8, 0) : match.start()] if match.start() > 8 else text[: match.start()]
        )
    ]
    return list(dict.fromkeys(latin + [match[1] or match[2] for match in _JAPANESE.finditer(text)]))


def has_name(text: str, name: str) -> bool:
    """In any letter case or inflection, spelt out if it is initials, or in katakana."""
    if not name.isascii():
        sounds = set(katakana_sounds(name))
        return fold(name) in fold(text) or bool(sounds and sounds & set(english_sounds(text)))
    if (is_there := re.search(rf"(?<![A-Za-z]){re.escape(name)}(?![A-Za-z])", text)) or len(name) == 1:
        return bool(is_there)
    if re.fullmatch("[A-Z]+s?", name):
        words = [word for word in re.findall("[a-z]+", fold(text)) if word not in ("of", "and", "the", "for")]
        if name.removesuffix("s").lower() in [*words, "".join(words)] or name.removesuffix("s").lower() in "".join(
            word[0] for word in words
        ):
            return True
    # WiFi is Wi-Fi, a Mac is a MacBook, and InfoSec is Information Security.
    parts = re.findall(r"[A-Z][a-z]{2,}(?=[A-Z])|(?<=[a-z])[A-Z][a-z]{2,}", text)
    if name.startswith(tuple(parts)) or re.search(rf"\b{re.escape(name)}\b", re.sub("[-.]", "", text), re.IGNORECASE):
        return True
    if any(_is_short_for(*sorted((name, word), key=len)) for word in re.findall("[A-Z][a-z]+", text)):
        return True
    return set(stems(name)) <= set(stems(text)) or bool(set(english_sounds(name)) & set(katakana_sounds(text)))


def _is_short_for(short: str, long: str) -> bool:
    return short in _SHORT_FORMS and bool(re.match(".*".join(short), long))


@cache
def _known() -> tuple[dict[str, Known], re.Pattern[str]]:
    english, japanese = Locale("en"), Locale("ja")
    things = [
        ("city", [zone.rpartition("/")[2].replace("_", " "), names["city"]])
        for zone, names in japanese.time_zones.items()
        if "city" in names and "/" in zone and not zone.startswith(("Etc", "Antarctica", "Indian", "America/North_"))
    ]
    things += [
        ("country", [name, japanese.territories[code]])
        for code, name in english.territories.items()
        if code.isalpha() and code in japanese.territories
    ]
    kind = ""
    for line in Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            kind = line.strip("[]")
        elif line and not line.startswith("#"):
            things += [(kind, [name.replace("_", " ") for name in re.split("[ ,]", each)]) for each in line.split("; ")]
    spellings = {name: Known(kind, names[0]) for kind, names in things for name in names}
    # Singapore is a city when it is set beside one.
    spellings |= {name: Known("city", known.name) for name, known in spellings.items() if known.name == "Singapore"}
    longest_first = sorted(spellings, key=len, reverse=True)
    latin, katakana, rest = (
        "|".join(
            re.escape(name)
            for name in longest_first
            if script == (name.isascii(), bool(re.fullmatch("[ァ-ヺー]+", name)))
        )
        for script in ((True, False), (False, True), (False, False))
    )
    return spellings, re.compile(
        rf"(?<![A-Za-z])(?:{latin})(?![A-Za-z])|{rest}|(?<![ァ-ヺー])(?:{katakana})(?=オフィス|チーム|[^ァ-ヺー]|$)"
    )
