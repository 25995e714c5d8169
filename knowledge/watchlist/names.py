"""Which vendors a text names, and whether it is about them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from knowledge.language.spelling import key_of
from knowledge.language.text import sentence_spans
from knowledge.watchlist.headlines import is_everyday_word, is_in_title_case, reads_as_a_company
from knowledge.watchlist.legal import COMMON_FORM, short_name
from knowledge.watchlist.phrases import Found, Phrases
from knowledge.watchlist.vendor import Vendor

_OBSERVER = r"(?:analyst|strategist|economist|researcher|trader|(?:fund|portfolio) manager|professor)s?\b"
_CITED_BEFORE = re.compile(
    rf"(?:{_OBSERVER},? (?:at|with|from|for|of)|(?:polled|surveyed|compiled) by|(?:data|figures) from)"
    r"(?:(?: [\w.-]+){0,2} (?:bank|firm|broker(?:age)?|consultancy|provider|house))? $",
    re.IGNORECASE,
)
_CITED_AFTER = re.compile(
    rf"(?: [A-Z]\w+){{0,2}}(?:['’]s)?(?: (?:chief|senior|lead|equity|market|research))* {_OBSERVER}"
    r"| (?:Stadium|Arena|Bowl|Cup|Theat(?:er|re))\b"
    r"|[^、。はが]{0,12}(?:アナリスト|エコノミスト|ストラテジスト|研究員)|スタジアム|アリーナ|ドーム"
)
# What follows the fruit, the river or the common noun, and never the company.
_NOT_A_COMPANY_AFTER = re.compile(
    r" (?:growers?|farmers?|orchards?|harvests?|crops?|trees?|pickers?|juice|pie|cider|rainforest|jungle|river|basin"
    r"|county|variant)\b|農家|農園",
    re.IGNORECASE,
)
_NOUN_AFTER = re.compile(r" (?:of|for|between)\b")
_FORM_OR_TICKER_AFTER = re.compile(r",? (?:Inc|Corp|Ltd|AG|SE|GmbH|plc)\b| [<(][A-Z.:]{3}")
_COMPANY_AFTER = re.compile(rf",? {COMMON_FORM}|['’]s\b| (?:said|says|shares)\b| ?[<(]", re.IGNORECASE)

Role = Literal["subject", "passing", "word", "unclear"]
"""The text is about the company; only cites it; uses an ordinary word that is spelled like it; or does not show."""


@dataclass(frozen=True)
class Mention:
    vendor: Vendor
    role: Role
    sentence: str
    offset: int


class Names:
    def __init__(self, vendors: Iterable[Vendor]) -> None:
        self._phrases = Phrases(
            (spelling, vendor) for vendor in vendors for spelling in {short_name(name) for name in vendor.names}
        )

    def named_in(self, text: str) -> list[Vendor]:
        """Finds vendors in what a person types, where "acme" is Acme."""
        return list(dict.fromkeys(found.owner for found in self._phrases.find(text)))

    def mentions(self, article: str) -> list[Mention]:
        """Finds vendors in edited prose, where capitals mean something, in the article's order."""
        found = [
            (hit, article[start:end], start)
            for start, end in sentence_spans(article)
            for hit in self._phrases.find(article[start:end])
        ]
        uses: dict[str, list[Found[Vendor]]] = {}
        for hit, _, _ in found:
            if not _is_unclear(hit):
                uses.setdefault(key_of(hit.written), []).append(hit)
        ordinary = {key for key, hits in uses.items() if _is_ordinary_word(hits)}
        return [
            Mention(hit.owner, "word" if key_of(hit.written) in ordinary else _role(hit), sentence, start)
            for hit, sentence, start in found
        ]


def _role(hit: Found[Vendor]) -> Role:
    if _is_lower_case_word(hit):
        return "word"
    if _CITED_BEFORE.search(hit.before[-80:]) or _CITED_AFTER.match(hit.after):
        return "passing"
    return "unclear" if _is_unclear(hit) else "subject"


def _is_unclear(hit: Found[Vendor]) -> bool:
    """An everyday word in a headline where every word has a capital."""
    return (
        is_in_title_case(f"{hit.before[-200:]}{hit.written}{hit.after[:200]}")
        and not (_is_lower_case_word(hit) or _NOT_A_COMPANY_AFTER.match(hit.after))
        and is_everyday_word(hit.written)
        and not reads_as_a_company(hit.before[-80:], hit.after)
    )


def _is_lower_case_word(hit: Found[Vendor]) -> bool:
    """Some firms spell themselves in lower case, but a "shell company" is not Shell."""
    is_one_word = hit.written.isalpha() and hit.written.isascii()
    return is_one_word and hit.written.islower() and not _FORM_OR_TICKER_AFTER.match(hit.after)


def _is_ordinary_word(hits: Sequence[Found[Vendor]]) -> bool:
    """A capital that opens a sentence proves nothing, so the word's other uses in the article decide."""
    if not hits[0].written.isalpha() or any(_is_surely_a_name(hit) for hit in hits):
        return False
    return any(
        _NOT_A_COMPANY_AFTER.match(hit.after)
        or (not hit.before and _NOUN_AFTER.match(hit.after))
        or (_is_lower_case_word(hit) and not re.match(r"\.\w", hit.after) and not hit.before.endswith(("@", "/")))
        for hit in hits
    )


def _is_surely_a_name(hit: Found[Vendor]) -> bool:
    if _is_lower_case_word(hit) or _NOT_A_COMPANY_AFTER.match(hit.after):
        return False
    amid_lower_case = re.search(r"(?:\b[a-z]+|,) $", hit.before[-30:]) and not re.match(" [A-Z]", hit.after)
    return bool(amid_lower_case or _COMPANY_AFTER.match(hit.after))
