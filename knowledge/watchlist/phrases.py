"""Finds any of thousands of names in a sentence, in one pass."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from knowledge.language.spelling import TOKEN, key_of, plain, token_key

Owner = TypeVar("Owner")

_INSIDE_A_NAME = re.compile(r"[ \-‐–.'’・/!+*]{0,3}")
_KATAKANA = re.compile("[ァ-ヺー]")
_KATAKANA_SUFFIX = re.compile("グループ|ホールディングス|ジャパン")


@dataclass(frozen=True)
class Found(Generic[Owner]):
    owner: Owner
    before: str
    written: str
    after: str


class Phrases(Generic[Owner]):
    """Width, case, accents, spaces and hyphens do not count: "JP Morgan" is "JPMorgan"."""

    def __init__(self, phrases: Iterable[tuple[str, Owner]]) -> None:
        self._owners: dict[str, list[Owner]] = {}
        for phrase, owner in phrases:
            self._owners.setdefault(key_of(phrase), []).append(owner)
        self._beginnings = {key[:end] for key in self._owners for end in range(1, len(key) + 1)}

    def find(self, sentence: str) -> Iterator[Found[Owner]]:
        """Whole words only. Of two phrases that overlap, the one that starts first and then the longer wins."""
        text = plain(sentence)
        tokens = list(TOKEN.finditer(text))
        taken = 0
        for first, token in enumerate(tokens):
            if token.start() >= taken and (longest := self._longest(text, tokens, first)):
                key, taken = longest
                for owner in self._owners[key]:
                    yield Found(owner, text[: token.start()], text[token.start() : taken], text[taken:])

    def _longest(self, text: str, tokens: list[re.Match[str]], first: int) -> tuple[str, int] | None:
        key, longest = "", None
        for at in range(first, len(tokens)):
            key += token_key(tokens[at][0])
            if key not in self._beginnings:
                break
            if at > first and not _INSIDE_A_NAME.fullmatch(text, tokens[at - 1].end(), tokens[at].start()):
                break
            if key in self._owners and _stands_alone(text, tokens[first].start(), tokens[at].end()):
                longest = key, tokens[at].end()
        return longest


def _stands_alone(text: str, start: int, end: int) -> bool:
    """Japanese has no spaces, but アクメ is not in アクメディア, nor 京都 in 東京都."""
    before, after = text[start - 1 : start], text[end : end + 1]
    if (_KATAKANA.match(before) and _KATAKANA.match(text, start)) or before + text[start : start + 2] == "東京都":
        return False
    return not (_KATAKANA.match(text, end - 1) and _KATAKANA.match(after)) or bool(_KATAKANA_SUFFIX.match(text, end))
