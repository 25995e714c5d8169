"""Groups the articles that tell of one event."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from graphs.clusters import groups_within, merges_of
from graphs.risk.cues import kinds_in
from graphs.risk.event import Story
from graphs.risk.topics import troubles_in
from knowledge.language.terms import terms
from knowledge.language.text import language_of
from knowledge.news.article import Article, canonical

_CORE_OF_AN_EVENT = 0.39
_STRAYS_JOIN_EACH_OTHER = 0.33
_STRAYS_JOIN_A_CORE = 0.26
_LARGE = 3
_SHARE_OF_MEANING = 0.25
_SAME_BY_MEANING_ALONE = 0.8
_SAME_IN_TRANSLATION = 0.6
_SAME_TROUBLE = 0.4
_WEIGHT_OF_NAMES = 2
_CHARACTERS = 2000
_SHORT = 200
# As if there were this many more articles: among three, a word that two share is still rare.
_UNSEEN_ARTICLES = 50
_ROWS_AT_ONCE = 250
_MOST_AT_ONCE = 1500
_NAME_OR_NUMBER = re.compile(r"(?<=[a-z,] )[A-Z]\w+|\d[\d.,]*")


def group(stories: Sequence[Story]) -> list[list[Story]]:
    """Average-link clustering. Rare words, names and figures tell look-alike events apart; meaning joins retellings."""
    if len(stories) > _MOST_AT_ONCE:
        return [event for batch in _batches(stories) for event in group(batch)]
    if len(stories) < 2:
        return [list(stories)] if stories else []
    groups: dict[int, list[Story]] = {}
    for story, number in zip(stories, _numbered(_distances(stories)), strict=True):
        groups.setdefault(number, []).append(story)
    return list(groups.values())


def _batches(stories: Sequence[Story]) -> list[list[Story]]:
    """Every pair has a distance, so a busy day is merged in parts. One company's news stays in one part."""
    by_company: dict[str, list[Story]] = {}
    for story in stories:
        by_company.setdefault(story.matches[0].company.name if story.matches else "", []).append(story)
    batches: list[list[Story]] = [[]]
    for its in by_company.values():
        for part in (its[at : at + _MOST_AT_ONCE] for at in range(0, len(its), _MOST_AT_ONCE)):
            if len(batches[-1]) + len(part) > _MOST_AT_ONCE:
                batches.append([])
            batches[-1] += part
    return batches


def _numbered(distances: Any) -> Any:
    """Two large groups that are a little alike are two events. A lone article near a group mostly belongs to it."""
    merges = merges_of(distances)
    cores = groups_within(merges, 1 - _CORE_OF_AN_EVENT)
    sizes = np.bincount(cores)
    large = np.flatnonzero(sizes >= _LARGE)
    numbers = np.where(sizes[cores] >= _LARGE, cores, -groups_within(merges, 1 - _STRAYS_JOIN_EACH_OTHER))
    for stray in np.flatnonzero((sizes > 0) & (sizes < _LARGE)) if len(large) else ():
        means = np.bincount(cores, distances[cores == stray].mean(axis=0))[large] / sizes[large]
        if 1 - means.min() >= _STRAYS_JOIN_A_CORE:
            numbers[cores == stray] = large[means.argmin()]
    return numbers


def _distances(stories: Sequence[Story]) -> Any:
    """The distance of every pair."""
    articles = [story.article for story in stories]
    words = _Sparse(_word_weights(articles))
    vectors = np.array([story.vector for story in stories])
    is_short = np.array([len(article.body) < _SHORT for article in articles])
    language = np.array([language_of(article.body[:_SHORT]) for article in articles])
    pages = _sets([canonical(article.url)] if article.url else [] for article in articles)
    vendors = _sets(story.tied_by("name") for story in stories)
    sure_vendors = _sets(map(_surely_named, stories))
    sites = _sets(story.tied_by("site") for story in stories)
    kinds = _sets(kinds_in(f"{article.title} {article.lead}") for article in articles)
    troubles = _sets(set(troubles_in(article.body[:_SHORT])) - {"open_ended"} for article in articles)
    distances = np.zeros((len(stories), len(stories)))
    for start in range(0, len(stories), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        meaning = vectors[rows] @ vectors.T
        alike = (1 - _SHARE_OF_MEANING) * words.products(rows) + _SHARE_OF_MEANING * meaning
        # Headlines share few words, and translations none.
        is_translation = language[rows, None] != language
        same = (is_short[rows, None] | is_short | is_translation) & (meaning >= _SAME_BY_MEANING_ALONE)
        same |= is_translation & (vendors.products(rows) > 0) & (meaning >= _SAME_IN_TRANSLATION)
        same |= (sure_vendors.products(rows) > 0) & (
            (is_translation & (kinds.products(rows) > 0)) | ((troubles.products(rows) > 0) & (meaning >= _SAME_TROUBLE))
        )
        alike = np.maximum(alike, same * (_CORE_OF_AN_EVENT + 0.01))
        alike[(pages.products(rows) > 0) & (meaning > 0.5)] = 1
        # Acme's fire is neither Globex's fire nor Acme's data breach, however alike the wording.
        alike[vendors.differ(rows) | sites.differ(rows) | kinds.differ(rows)] = 0
        for at, row in enumerate(alike, start):
            distances[at, at + 1 :] = distances[at + 1 :, at] = np.clip(1 - row[at + 1 :], 0, 1)
    return distances


def _surely_named(story: Story) -> set[str]:
    """What joins a reported event is seldom shown, so it takes more than a name that a namesake may bear."""
    in_doubt = {match.company.name for match in story.matches if story.is_remembered and match.certainty < 1}
    return story.tied_by("name") - in_doubt


def _word_weights(articles: Sequence[Article]) -> Iterator[dict[str, float]]:
    """TF-IDF, of unit length."""
    shared: dict[str, str] = {}  # One copy of each term, however many articles use it.
    counts = [Counter(shared.setdefault(term, term) for term in terms(each.body[:_CHARACTERS])) for each in articles]
    spread = Counter(term for count in counts for term in count)
    for article, count in zip(articles, counts, strict=True):
        names = set(terms(" ".join(_NAME_OR_NUMBER.findall(article.text[:_CHARACTERS]))))
        row = {
            term: (1 + math.log(times))
            * math.log((len(articles) + _UNSEEN_ARTICLES) / spread[term])
            * (_WEIGHT_OF_NAMES if term in names else 1)
            for term, times in count.items()
        }
        length = math.hypot(*row.values())
        yield {term: weight / length for term, weight in row.items()}


def _sets(members: Iterable[Iterable[str]]) -> "_Sparse":
    return _Sparse(dict.fromkeys(row, 1.0) for row in members)


class _Sparse:
    """Rows of weights by key. Most keys are in few rows, so each column lists only those."""

    def __init__(self, rows: Iterable[Mapping[str, float]]) -> None:
        numbers: dict[str, int] = {}
        self._rows = [
            (np.array([numbers.setdefault(key, len(numbers)) for key in row], int), np.array([*row.values()], "f4"))
            for row in rows
        ]
        lengths = np.array([len(columns) for columns, _ in self._rows])
        self.has_any = lengths > 0
        columns, weights = map(np.concatenate, zip(*self._rows, strict=True))
        by_column = np.argsort(columns, kind="stable")
        self._holders, self._weights = np.repeat(np.arange(len(lengths)), lengths)[by_column], weights[by_column]
        self._starts = np.searchsorted(columns[by_column], np.arange(len(numbers) + 1))

    def products(self, rows: slice) -> Any:
        """Of each of these rows with every row."""
        found = np.zeros((len(self._rows[rows]), len(self._rows)), np.float32)
        for sums, (columns, weights) in zip(found, self._rows[rows], strict=True):
            for start, end, weight in zip(self._starts[columns], self._starts[columns + 1], weights, strict=True):
                sums[self._holders[start:end]] += weight * self._weights[start:end]
        return found

    def differ(self, rows: slice) -> Any:
        """True where both rows have keys, and none in common."""
        return self.has_any[rows, None] & self.has_any & (self.products(rows) == 0)
