"""Other words for what a question is about, in both languages, from `glossary.txt`."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from knowledge.language.terms import stems
from knowledge.language.text import JAPANESE, Language, fold

_HAS_JAPANESE = re.compile(f"[{JAPANESE}]")


@dataclass(frozen=True)
class Subject:
    en: tuple[str, ...]
    ja: tuple[str, ...]
    """In each language, the first is the one that a handbook would use."""
    is_general: bool = False
    """Such as "deadline", which can be asked about almost anything."""

    def names(self, language: Language) -> tuple[str, ...]:
        return self.en if language == "en" else self.ja


def subjects_in(text: str) -> list[Subject]:
    """The longest name wins: "sick note" is not also "sick"."""
    rest, found = searchable(text), []
    for form, named in _by_longest_name():
        if form in rest:
            found += named
            rest = rest.replace(form, " _ ")
    return list(dict.fromkeys(found))


def mentions(subject: Subject, searchable_text: str) -> bool:
    return any(form in searchable_text for form in _forms(subject))


def searchable(text: str) -> str:
    """The English stems between spaces, then the text without spaces, so that `in` finds a name of either kind."""
    return f" {' '.join(stems(text))} \n{''.join(fold(text).split())}"


def _form(name: str) -> str:
    return name if _HAS_JAPANESE.search(name) else f" {' '.join(stems(name))} "


@lru_cache(1000)
def _forms(subject: Subject) -> list[str]:
    return [_form(name) for name in subject.en + subject.ja]


@cache
def _by_longest_name() -> list[tuple[str, list[Subject]]]:
    named: dict[str, list[Subject]] = {}
    for line in Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            en, ja = (tuple(map(str.strip, side.split(","))) for side in line.lstrip("*").split("|"))
            subject = Subject(en, ja, is_general=line.startswith("*"))
            for name in subject.en + subject.ja:
                named.setdefault(_form(name), []).append(subject)
    return sorted(named.items(), key=lambda entry: -len(entry[0]))
