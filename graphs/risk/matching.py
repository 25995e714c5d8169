"""Which watched companies an article touches: by name, by site, or by what they supply."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from graphs.risk.cues import AREA_TROUBLE, MARKET_TROUBLE, kinds_in
from graphs.risk.digest import Tie
from graphs.risk.screen import OPENING
from knowledge.language.terms import terms
from knowledge.language.text import sentence_spans
from knowledge.news.article import Article
from knowledge.watchlist.names import Mention, Names
from knowledge.watchlist.phrases import Phrases
from knowledge.watchlist.places import spellings
from knowledge.watchlist.vendor import Vendor

_LONG_ARTICLE = 1200
_LEAD = 400
# "TOKYO (Reuters) -" says where the reporter sat.
_DATELINE = re.compile(
    r"^[A-Z][A-Z ./]{2,30}(?:,[\w ,.]{0,25})?(?:\([\w ]+\))? ?(?:[-–—]+ |[–—:])|^【[^】]*】|^［[^］]*］"
)


@dataclass(frozen=True)
class Match:
    company: Vendor
    tie: Tie
    through: str
    sentence: str
    is_sure: bool = True
    """A match that is not sure is reported only when a chat model confirms it."""


class Matcher:
    def __init__(self, companies: Sequence[Vendor]) -> None:
        self._names = Names(company for company in companies if company.name)
        self._places = Phrases(
            (spelling, (company, place))
            for company in companies
            for place in company.sites + company.regions
            for spelling in spellings(place)
        )
        self._goods: dict[str, list[tuple[Vendor, str, frozenset[str]]]] = {}
        for company in companies:
            for goods in company.supplies:
                for term in (words := frozenset(terms(goods))):
                    self._goods.setdefault(term, []).append((company, goods, words))

    def matches(self, article: Article) -> list[Match]:
        """The strongest match for each company."""
        start = article.body[:OPENING]
        sentences = [start[begin:end] for begin, end in sentence_spans(start)]
        found = [*self._by_name(article), *self._by_site(sentences), *self._by_goods(sentences)]
        return strongest(found)

    def _by_name(self, article: Article) -> Iterator[Match]:
        mentions: dict[Vendor, list[Mention]] = {}
        for mention in self._names.mentions(article.body):
            if mention.role == "subject":
                mentions.setdefault(mention.vendor, []).append(mention)
            elif mention.role == "unclear":
                yield Match(mention.vendor, "name", "", mention.sentence, is_sure=False)
        for company, (first, *others) in mentions.items():
            # The text's own sentence says more than the headline, which is shown anyway.
            told = next((mention for mention in (first, *others) if mention.sentence != article.title), first)
            is_an_aside = not others and first.offset > _LEAD and len(article.body) > _LONG_ARTICLE
            yield Match(company, "name", "", told.sentence, is_sure=not is_an_aside)

    def _by_site(self, sentences: Sequence[str]) -> Iterator[Match]:
        """A disaster reaches every site in a town. Another firm's fire there may or may not."""
        top = " ".join(sentences[:2])
        hits_the_area = bool(AREA_TROUBLE.search(top))
        if not (hits_the_area or MARKET_TROUBLE.search(top) or kinds_in(top) & {"fire", "walkout"}):
            return
        found = [
            (*hit.owner, sentence)
            for sentence in sentences
            for hit in self._places.find(_DATELINE.sub("", sentence))
            if not hit.written.islower()
        ]
        names_a_site = any(place in company.sites for company, place, _ in found)
        for company, place, sentence in found:
            if place in company.sites and (hits_the_area or sentence == sentences[0]):
                yield Match(company, "site", place, sentence, is_sure=hits_the_area)
            elif not names_a_site and sentence == sentences[0]:
                yield Match(company, "site", place, sentence, is_sure=False)

    def _by_goods(self, sentences: Sequence[str]) -> Iterator[Match]:
        for at, sentence in enumerate(sentences[:3]):
            if MARKET_TROUBLE.search(sentence):
                words = dict.fromkeys(terms(sentence))
                for company, goods, needed in (entry for word in words for entry in self._goods.get(word, ())):
                    if (is_whole := needed <= words.keys()) or at == 0:
                        yield Match(company, "supplies", goods, sentence, is_sure=is_whole)


def strongest(matches: Sequence[Match]) -> list[Match]:
    """One match for each company. A sure match is preferred, and then one by name."""
    best: dict[Vendor, Match] = {}
    for match in sorted(matches, key=lambda match: (not match.is_sure, match.tie != "name", match.company.rank)):
        best.setdefault(match.company, match)
    return list(best.values())
