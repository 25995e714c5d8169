"""Which vendors a text names, and whether it is about them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from knowledge.language.spelling import key_of
from knowledge.language.terms import is_content, terms
from knowledge.language.text import sentence_spans
from knowledge.watchlist.echoes import Echoes
from knowledge.watchlist.forms import Form, forms_of
from knowledge.watchlist.headlines import is_a_word, is_everyday_word, is_in_title_case, reads_as_a_company
from knowledge.watchlist.legal import COMMON_FORM, short_name
from knowledge.watchlist.namesakes import is_a_namesake
from knowledge.watchlist.phrases import Found, Phrases
from knowledge.watchlist.vendor import Vendor

_OBSERVER = r"(?:analyst|strategist|economist|researcher|trader|(?:fund|portfolio) manager|professor)s?\b"
_CITED_BEFORE = re.compile(
    rf"(?:{_OBSERVER},? (?:at|with|from|for|of)|(?:polled|surveyed|compiled) by|(?:data|figures) from"
    r"|(?:report|study|survey|research|analysis) (?:by|from)"
    r"|(?:customers|clients) (?:includ(?:e|ing)|such as)(?: [^.;]{1,50}(?:,| and))?)"
    r"(?:(?: [\w.-]+){0,2} (?:bank|firm|broker(?:age)?|consultancy|provider|house))? $"
    r"|(?:得意先|販売先|納入先|顧客|代理人)に?は[^。]{0,20}$",
    re.IGNORECASE,
)
_CITED_AFTER = re.compile(
    rf"(?: [A-Z]\w+){{0,2}}(?:['’]s)?(?: (?:chief|senior|lead|equity|market|research))* {_OBSERVER}"
    r"| (?:Stadium|Arena|Bowl|Cup|Theat(?:er|re))\b"
    r"| as (?:a )?(?:new )?(?:client|customer)\b"
    r"|[^、。はが]{0,12}(?:アナリスト|エコノミスト|ストラテジスト|研究員|調査担当|コンサルタント)"
    r"|の調[査べ](?:によ|で)|調べ|スタジアム|アリーナ|ドーム"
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
_A_FIRM = re.compile(r"\b(?:company|firm|\w*maker|supplier|customers)\b|同社|大手|メーカー|会社|工場|取引先|顧客")
_HEARD_IN_THE_FIRST = 600

Role = Literal["subject", "passing", "word", "unclear"]
"""The text is about the company; only cites it; uses a word or a namesake that is spelled like it; or does not show."""


@dataclass(frozen=True)
class Mention:
    vendor: Vendor
    role: Role
    sentence: str
    offset: int
    written: str
    certainty: float
    """Less than 1 for a short or vague form, unless the article bears it out."""


@dataclass(frozen=True)
class _Name:
    vendor: Vendor
    form: Form
    is_heard: bool = False
    """It was found by its sound, in the other script."""


class Names:
    def __init__(self, vendors: Iterable[Vendor]) -> None:
        self._vendors = list(vendors)

    @cached_property
    def _typed(self) -> Phrases[Vendor]:
        return Phrases((name.form.text, name.vendor) for name in self._names if _is_safe_in_any_case(name.form))

    @cached_property
    def _names(self) -> list[_Name]:
        """One vendor's whole name is never taken as short for another's."""
        names = [_Name(vendor, form) for vendor in self._vendors for form in forms_of(vendor)]
        whole = {key_of(name.form.text) for name in names if name.form.kind == "whole"}
        return [name for name in names if name.form.kind == "whole" or key_of(name.form.text) not in whole]

    @cached_property
    def _beginnings(self) -> list[_Name]:
        # A name that ends in katakana has no gap to show where its short form ends.
        beginnings = [
            _Name(name.vendor, Form(text[:end], "short", is_vague=True))
            for name in self._names
            if name.form.kind == "whole" and (kana := re.search("[ァ-ヺー]{4,}$", text := name.form.text))
            for end in range(max(4, kana.start() + 2), len(text) - 1)
        ]
        known = {key_of(name.form.text) for name in self._names}
        return [name for name in beginnings if name.form.text not in known]

    @cached_property
    def _spelt(self) -> Phrases[_Name]:
        return Phrases((name.form.text, name) for name in (*self._names, *self._beginnings))

    @cached_property
    def _heard(self) -> Echoes[_Name]:
        names = [name for name in self._names if not (name.form.is_vague and name.form.text.isascii())]
        names += self._beginnings
        return Echoes((name.form.text, replace(name, is_heard=True)) for name in names)

    def named_in(self, text: str) -> list[Vendor]:
        """Finds vendors in what a person types, where "acme" is Acme."""
        return list(dict.fromkeys(found.owner for found in self._typed.find(text)))

    def mentions(self, article: str) -> list[Mention]:
        """Finds vendors in edited prose, where capitals mean something, in the article's order."""
        found = [
            (hit, article[start:end], start)
            for start, end in sentence_spans(article)
            for hit in self._hits(article[start:end], by_sound=start < _HEARD_IN_THE_FIRST)
        ]
        uses: dict[str, list[Found[_Name]]] = {}
        for hit, _, _ in found:
            uses.setdefault(key_of(hit.written), []).append(hit)
        in_full = {hit.owner.vendor.name for hit, _, _ in found if _is_beyond_doubt(hit.owner)}
        others = {key for key, hits in uses.items() if _is_something_else(hits, in_full)}
        mentions = []
        for hit, sentence, start in found:
            vendor, key = hit.owner.vendor, key_of(hit.written)
            role: Role = "word" if key in others or _is_a_namesake(hit) else _role(hit)
            certainty = 1 if vendor.name in in_full else _certainty(hit, uses[key], in_full, article)
            mentions.append(Mention(vendor, role, sentence, start, hit.written, certainty))
        return mentions

    def _hits(self, sentence: str, by_sound: bool) -> list[Found[_Name]]:
        hits = list(self._spelt.find(sentence))
        for heard in self._heard.find(sentence) if by_sound else ():
            if not any(len(hit.before) <= len(heard.before) < len(hit.before + hit.written) for hit in hits):
                hits.append(heard)
        return hits


def _is_safe_in_any_case(form: Form) -> bool:
    return form.kind == "whole" or not (form.is_vague or all(map(is_a_word, form.text.split())))


def _is_beyond_doubt(name: _Name) -> bool:
    return name.form.kind == "whole" and not name.form.is_vague and not name.is_heard


def _is_a_namesake(hit: Found[_Name]) -> bool:
    name = hit.owner
    if _is_beyond_doubt(name) or (hit.written.isascii() and (name.form.kind == "whole" or name.is_heard)):
        return False
    if name.is_heard and name.form.kind == "short" and re.match("[一-鿿]{2}[、はがのでに ]", hit.after):
        return False  # The rest of its name may be translated, as ハンビット製鋼 is for Hanbit Steel.
    return hit.written.islower() or is_a_namesake(hit.before, hit.written, hit.after, name.vendor.names)


def _is_something_else(hits: Sequence[Found[_Name]], in_full: set[str]) -> bool:
    """After "Anna Lindqvist", a bare "Lindqvist" is she."""
    is_whole = hits[0].owner.form.kind == "whole" and len(hits[0].written) > 2
    if not is_whole and hits[0].owner.vendor.name not in in_full and any(map(_is_a_namesake, hits)):
        return True
    clear = [hit for hit in hits if not _is_unclear(hit)]
    return bool(clear) and _is_ordinary_word(clear)


def _certainty(hit: Found[_Name], uses: Sequence[Found[_Name]], in_full: set[str], article: str) -> float:
    vendor, form = hit.owner.vendor, hit.owner.form
    own_words = " ".join([*vendor.supplies, *vendor.sites, *map(short_name, vendor.names)])
    known = set(filter(is_content, terms(own_words))) - set(terms(hit.written))
    is_borne_out = not known.isdisjoint(terms(article[:_HEARD_IN_THE_FIRST]))
    sharing = {use.owner.vendor.name for use in uses}
    if form.kind == "short" and len(sharing) > 1:
        return 0.7 if is_borne_out and sharing.isdisjoint(in_full) else 0.3
    is_a_firm = is_borne_out or bool(_A_FIRM.search(article[:_HEARD_IN_THE_FIRST]))
    if is_a_word(hit.written) and not is_borne_out and not any(map(_is_used_as_a_name, uses)):
        return 0.6 if is_a_firm else 0.4 if is_everyday_word(hit.written) else 0.5
    if hit.owner.is_heard:
        return 0.85 if is_a_firm or len(uses) > 1 else 0.7 if _is_used_as_a_name(hit) else 0.5
    if form.is_vague and hit.written.isupper() and not is_a_firm:
        return 0.5
    if is_borne_out or not form.is_vague:
        return 0.95
    is_a_firm = is_a_firm or any(map(_is_used_as_a_name, uses))
    return (0.9 if is_a_firm else 0.7) - 0.15 * (form.kind == "short" and form.text.isascii())


def _is_used_as_a_name(hit: Found[_Name]) -> bool:
    if not hit.written.isascii():
        return bool(re.match("、|社|は.*(?:発表|明らか)", hit.after))
    return _is_surely_a_name(hit) or reads_as_a_company(hit.before[-80:], hit.after)


def _role(hit: Found[_Name]) -> Role:
    if _is_lower_case_word(hit):
        return "word"
    if _CITED_BEFORE.search(hit.before[-80:]) or _CITED_AFTER.match(hit.after):
        return "passing"
    return "unclear" if _is_unclear(hit) else "subject"


def _is_unclear(hit: Found[_Name]) -> bool:
    """An everyday word in a headline where every word has a capital."""
    return (
        is_in_title_case(f"{hit.before[-200:]}{hit.written}{hit.after[:200]}")
        and not (_is_lower_case_word(hit) or _NOT_A_COMPANY_AFTER.match(hit.after))
        and is_everyday_word(hit.written)
        and not reads_as_a_company(hit.before[-80:], hit.after)
    )


def _is_lower_case_word(hit: Found[_Name]) -> bool:
    """Some firms spell themselves in lower case, but a "shell company" is not Shell."""
    is_one_word = hit.written.isalpha() and hit.written.isascii()
    return is_one_word and hit.written.islower() and not _FORM_OR_TICKER_AFTER.match(hit.after)


def _is_ordinary_word(hits: Sequence[Found[_Name]]) -> bool:
    """A capital that opens a sentence proves nothing, so the word's other uses in the article decide."""
    if not hits[0].written.isalpha() or any(_is_surely_a_name(hit) for hit in hits):
        return False
    return any(
        _NOT_A_COMPANY_AFTER.match(hit.after)
        or (not hit.before and _NOUN_AFTER.match(hit.after))
        or (_is_lower_case_word(hit) and not re.match(r"\.\w", hit.after) and not hit.before.endswith(("@", "/")))
        for hit in hits
    )


def _is_surely_a_name(hit: Found[_Name]) -> bool:
    if _is_lower_case_word(hit) or _NOT_A_COMPANY_AFTER.match(hit.after):
        return False
    amid_lower_case = re.search(r"(?:\b[a-z]+|,) $", hit.before[-30:]) and not re.match(" [A-Z]", hit.after)
    return bool(amid_lower_case or _COMPANY_AFTER.match(hit.after))
