"""Which vendors' goods an article is about, in the watch list's language or the other."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from graphs.risk.harm import Passage, embedded, market_trouble_in
from graphs.risk.match import SURE, Match
from graphs.risk.topics import touches
from knowledge.language.terms import terms
from knowledge.language.text import language_of
from knowledge.models.encoders import Vectors
from knowledge.watchlist.headlines import is_a_word
from knowledge.watchlist.vendor import Vendor

_SENTENCES = 3
_MAY_BE_THE_MARKET = 0.15
_IS_THE_MARKET = 0.35
_CHARACTERS = 300
_SAME_THING = 0.82
_RELATED = 0.62
_CLEAR_OF_NONSENSE = 0.1
_NONSENSE = ("blorp", "kesano", "vrt", "mandarel", "ヌポラ", "ザミケル", "ダスフィナー")
_NEARLY_AS_NEAR = 0.1
_IN_A_LIST = re.compile(r" and | & |・|、|および|及び")
_JAPANESE_NOUN = re.compile("[一-鿿ァ-ヺーA-Za-z]{2,}|[一-鿿]")
_ALL_ITS_WORDS, _TRANSLATED, _MOST_OF_ITS_WORDS, _ONE_OF_ITS_WORDS = 0.95, 0.8, 0.7, 0.2


class Supplies:
    def __init__(self, companies: Sequence[Vendor]) -> None:
        self._sellers: dict[str, list[tuple[Vendor, str]]] = defaultdict(list)
        for company in companies:
            for listed in company.supplies:
                for goods in filter(terms, _IN_A_LIST.split(listed)):
                    self._sellers[goods].append((company, listed))
        self._by_term: dict[str, list[tuple[str, frozenset[str]]]] = defaultdict(list)
        for goods in self._sellers:
            for term in (needed := frozenset(terms(goods))):
                self._by_term[term].append((goods, needed))

    def matches(self, openings: Sequence[Sequence[str]]) -> list[list[Match]]:
        """For each article, given as its headline and first sentences."""
        if not self._sellers:
            return [[] for _ in openings]
        starts = [one[:_SENTENCES] for one in openings]
        passages = {
            at: Passage("supplies", one[0], " ".join(one[1:])[:_CHARACTERS])
            for at, one in enumerate(starts)
            if touches(" ".join(one), "shortage", "dearer", "trade")
        }
        markets = dict(zip(passages, market_trouble_in(list(passages.values())), strict=True))
        return [
            list(self._matches(one, passages[at], markets[at])) if markets.get(at, 0) >= _MAY_BE_THE_MARKET else []
            for at, one in enumerate(starts)
        ]

    def _matches(self, sentences: Sequence[str], passage: Passage, market: float) -> Iterator[Match]:
        """One firm's trouble can mention any goods, so a match is only as certain as that the news is of a market."""
        translated = self._by_meaning(sentences[:2]) if market >= _IS_THE_MARKET else ()
        for goods, sentence, certainty, written in (*self._by_words(sentences), *translated):
            for company, listed in self._sellers[goods]:
                sure = certainty * min(1, 0.4 + market)
                yield Match(company, "supplies", listed, sentence, sure, written, passage=passage)

    def _by_words(self, sentences: Sequence[str]) -> Iterator[tuple[str, str, float, str]]:
        for at, sentence in enumerate(sentences):
            words = dict.fromkeys(terms(sentence))
            for goods, needed in dict.fromkeys(entry for word in words for entry in self._by_term.get(word, ())):
                share = len(needed & words.keys()) / len(needed)
                if share == 1 or (len(goods) == 1 and goods in sentence):
                    yield goods, sentence, _ALL_ITS_WORDS if at < 2 else _MOST_OF_ITS_WORDS, ""
                elif at == 0:
                    is_its_kind = goods.isascii() and terms(goods)[-1] in words
                    certainty = _MOST_OF_ITS_WORDS if share > 0.6 else SURE if is_its_kind else _ONE_OF_ITS_WORDS
                    yield goods, sentence, certainty, ""

    def _by_meaning(self, sentences: Sequence[str]) -> Iterator[tuple[str, str, float, str]]:
        phrases = {phrase: sentence for sentence in reversed(sentences) for phrase in _phrases(sentence[:120])}
        if not phrases:
            return
        written, names = list(phrases), list(self._names)
        vectors = np.array(embedded(written))
        # The embedder puts all the words that it does not know close together.
        unknown = np.maximum.outer(self._unknown(self._vectors), self._unknown(vectors))
        nearness = self._vectors @ vectors.T
        nearness[(nearness - unknown < _CLEAR_OF_NONSENSE) | (nearness < _RELATED)] = 0
        # Within one language, words that differ mostly mean things that differ.
        nearness[np.equal.outer([name.isascii() for name in names], [phrase.isascii() for phrase in written])] = 0
        best = nearness.max(axis=1)
        for at in np.flatnonzero((best > 0) & (best >= best.max() - _NEARLY_AS_NEAR)):
            phrase = written[nearness[at].argmax()]
            for goods in self._names[names[at]]:
                certainty = _TRANSLATED if goods == names[at] else _MOST_OF_ITS_WORDS
                yield goods, phrases[phrase], certainty if best[at] >= _SAME_THING else _ONE_OF_ITS_WORDS, phrase

    @cached_property
    def _names(self) -> dict[str, list[str]]:
        """The goods by their names, and by their last words: "helium" for "liquid helium"."""
        names: dict[str, list[str]] = defaultdict(list)
        for goods in self._sellers:
            for name in {goods, goods.split()[-1]}:
                names[name].append(goods)
        return names

    @cached_property
    def _vectors(self) -> Vectors:
        return np.array(embedded(list(self._names)))

    @cached_property
    def _nonsense(self) -> Vectors:
        return np.array(embedded(_NONSENSE))

    def _unknown(self, vectors: Vectors) -> Vectors:
        nearest: Vectors = (vectors @ self._nonsense.T).max(axis=1)
        return nearest


def _phrases(sentence: str) -> list[str]:
    """What could be the name of some goods."""
    if language_of(sentence) == "ja":
        nouns = _JAPANESE_NOUN.findall(sentence)
        # 半導体不足 is 半導体 and what befell it.
        return [*nouns, *(noun[:-2] for noun in nouns if len(noun) > 3 and re.search("[一-鿿]{2}$", noun))]
    words = [
        word if len(word) > 2 and terms(word) and is_a_word(word) else ""
        for word in re.findall(r"[a-z][a-z-]+|[,.:;]", sentence.lower())
    ]
    runs = (words[at : at + size] for size in (1, 2) for at in range(len(words) - size + 1))
    return [" ".join(run) for run in runs if all(run)]
