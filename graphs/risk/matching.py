"""Which watched companies an article touches, by name, site or supplies, and how likely it is to harm them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from graphs.risk.by_site import Sites
from graphs.risk.by_supplies import Supplies
from graphs.risk.cues import kinds_in
from graphs.risk.harm import Passage, harm_in
from graphs.risk.match import SURE, Match, strongest
from graphs.risk.screen import OPENING
from graphs.risk.topics import MASK
from knowledge.language.spelling import plain
from knowledge.language.text import sentence_spans
from knowledge.news.article import Article
from knowledge.watchlist.names import Mention, Names
from knowledge.watchlist.vendor import Vendor

_LONG_ARTICLE = 1200
_LEAD = 400
_DOUBTFUL = 0.3
_NOT_IN_THE_LEAD = 0.8
_MOST_SENTENCES = 3
_MOST_DOUBTFUL = 20
_ARTICLES_AT_ONCE = 200


class Matcher:
    def __init__(self, companies: Sequence[Vendor]) -> None:
        self._names = Names(company for company in companies if company.name)
        self._sites = Sites(companies)
        self._supplies = Supplies(companies)

    def matches(self, articles: Sequence[Article]) -> list[list[Match]]:
        """For each article, the strongest match with each company."""
        batches = (articles[at : at + _ARTICLES_AT_ONCE] for at in range(0, len(articles), _ARTICLES_AT_ONCE))
        return [matches for batch in batches for matches in self._judged(batch)]

    def names_anyone(self, article: Article) -> bool:
        """A quick look, with no model, at whether it names a company or a site."""
        return bool(self.by_name(article) or self._sites.matches(_opening(article)))

    def by_name(self, article: Article) -> list[Match]:
        mentions: dict[str, list[Mention]] = {}
        for mention in self._names.mentions(article.body):
            if mention.role in ("subject", "unclear"):
                mentions.setdefault(mention.vendor.name, []).append(mention)
        return [_named(article, of_one) for of_one in mentions.values()]

    def candidates(self, articles: Sequence[Article]) -> list[list[Match]]:
        """Every match, with the passage that the harm model is to read."""
        openings = list(map(_opening, articles))
        return [
            _likeliest(_weighed([*self.by_name(article), *self._sites.matches(opening), *goods], opening))
            for article, opening, goods in zip(articles, openings, self._supplies.matches(openings), strict=True)
        ]

    def _judged(self, articles: Sequence[Article]) -> Iterator[list[Match]]:
        found = self.candidates(articles)
        passages = list({match.passage: None for matches in found for match in matches if match.passage})
        harms = dict(zip(passages, harm_in(passages), strict=True))
        for matches in found:
            judged = (
                replace(match, harm=harm.chance, gravity=harm.gravity, passage=None)
                for match in matches
                if match.passage and (harm := harms[match.passage])
            )
            yield strongest(match for match in judged if match.is_sure or match.is_worth_reading)


def _likeliest(matches: list[Match]) -> list[Match]:
    """News of a country is a doubtful match with every vendor there."""
    doubtful = [match for match in matches if match.certainty < SURE]
    doubtful.sort(key=lambda match: (-match.certainty, match.company.rank))
    return [*(match for match in matches if match.certainty >= SURE), *doubtful[:_MOST_DOUBTFUL]]


def _opening(article: Article) -> list[str]:
    start = article.body[:OPENING]
    return [" ".join(start[begin:end].split()) for begin, end in sentence_spans(start)]


def _named(article: Article, mentions: Sequence[Mention]) -> Match:
    first = mentions[0]
    certainty = max(mention.certainty if mention.role == "subject" else _DOUBTFUL for mention in mentions)
    if first.offset > _LEAD:
        is_an_aside = len(mentions) == 1 and len(article.body) > _LONG_ARTICLE
        certainty = _DOUBTFUL if is_an_aside else certainty * _NOT_IN_THE_LEAD
    # The text's own sentence says more than the headline, which is shown anyway.
    told = next((mention for mention in mentions if mention.sentence != article.title), first)
    return Match(first.vendor, "name", "", told.sentence, certainty, told.written, passage=_about(article, mentions))


def _about(article: Article, mentions: Sequence[Mention]) -> Passage:
    """The headline, and each sentence that names the company with the one after it, which may say "it"."""
    spans, offsets = sentence_spans(article.body), {mention.offset for mention in mentions}
    naming = [at for at, (start, _) in enumerate(spans) if start in offsets]
    read = sorted({near for at in naming for near in (at, at + 1, 2 * (at == 0)) if 0 < near < len(spans)})
    name = re.compile("|".join(map(re.escape, sorted({one.written for one in mentions}, key=len, reverse=True))))
    headline, *text = (name.sub(MASK, plain(article.body[slice(*spans[at])])) for at in (0, *read[:_MOST_SENTENCES]))
    return Passage("name", headline, " ".join(text))


def _weighed(matches: list[Match], opening: Sequence[str]) -> list[Match]:
    """Goods that run short in the very country that we buy them from are surely ours."""
    placed = {match.company.name for match in matches if match.tie == "site"}
    borne_out = [
        replace(match, certainty=min(1, match.certainty + _DOUBTFUL))
        if match.tie == "supplies" and match.company.name in placed
        else match
        for match in matches
    ]
    return _without_bystanders(borne_out, opening)


def _without_bystanders(matches: list[Match], opening: Sequence[str]) -> list[Match]:
    """A vendor's own fire is no risk to its neighbours, nor its recall to others who sell the same goods."""
    is_about_a_vendor = any(match.tie == "name" and match.certainty >= SURE for match in matches)
    if not is_about_a_vendor:
        return matches
    named = {match.company.name for match in matches if match.tie == "name"}
    is_a_disaster = bool(kinds_in(" ".join(opening[:2])) & {"quake", "storm"})
    return [
        match
        if match.tie == "name" or (match.tie == "site" and is_a_disaster and match.company.name not in named)
        else replace(match, certainty=min(match.certainty, _DOUBTFUL))
        for match in matches
    ]
