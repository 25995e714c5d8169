"""Abbreviations that a text itself defines, as in "Authority to Operate (ATO)"."""

import re
from collections.abc import Iterator

from knowledge.language.glossary import Subject

_IN_BRACKETS = re.compile(r"\(([A-Z]{2,6})s?\)")
_MINOR = frozenset(("a", "an", "and", "for", "in", "of", "on", "or", "the", "to"))


def abbreviations_in(text: str) -> Iterator[Subject]:
    for found in _IN_BRACKETS.finditer(text):
        short = found[1].lower()
        before = re.findall(r"[a-z]+", text[max(found.start() - 100, 0) : found.start()].lower())
        for count in range(len(short), min(2 * len(short), len(before) + 1)):
            words = before[-count:]
            initials = ("".join(word[0] for word in words if word not in skipped) for skipped in ((), _MINOR))
            if short in initials and words[0] not in _MINOR:
                yield Subject((" ".join(words), short), ())
                break
