"""Fits a long watch list into few queries, and sends them within a service's limits."""

import re
import time
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from knowledge.news.article import Article
from knowledge.news.download import SourceFailed
from knowledge.watchlist.legal import short_name
from knowledge.watchlist.places import spellings
from knowledge.watchlist.vendor import Vendor

_DISRUPTIONS = "(earthquake OR typhoon OR hurricane OR flood OR strike OR blackout)"
_JAPANESE_DISRUPTIONS = "(地震 OR 台風 OR 豪雨 OR 洪水 OR 停電)"
_FAILURES_BEFORE_GIVING_UP = 3
_MOST_SPLITS = 10


class QueryRefused(SourceFailed):
    """The service is up, but does not take this query."""


@dataclass(frozen=True)
class Limits:
    query_length: int
    calls: int
    """The most queries to send in one run."""
    pause_seconds: float = 0
    full_page: int | None = None
    """A reply of this many articles has left others out."""


class Service(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def limits(self) -> Limits: ...

    def terms(self, spellings: Sequence[str]) -> list[str]:
        """How to search for one vendor or site, which has these spellings."""

    def ask(self, query: str, since: datetime) -> list[Article]: ...


@dataclass(frozen=True)
class _Query:
    any_of: tuple[str, ...]
    and_also: str

    def __str__(self) -> str:
        terms = f"({' OR '.join(self.any_of)})" if len(self.any_of) > 1 else self.any_of[0]
        return f"{terms} {self.and_also}".strip()

    def halves(self) -> list["_Query"]:
        middle = len(self.any_of) // 2
        return [_Query(self.any_of[:middle], self.and_also), _Query(self.any_of[middle:], self.and_also)]


@dataclass(frozen=True)
class Search:
    service: Service

    @property
    def name(self) -> str:
        return self.service.name

    def read(self, vendors: Sequence[Vendor], since: datetime) -> Iterator[Article]:
        """Yields all that it can get, and then fails if any query went unanswered.

        A query that is refused or crowded is split, so that one odd or famous name does not hide the others.
        """
        limits = self.service.limits
        waiting = deque(self._queries(sorted(vendors, key=lambda vendor: vendor.rank)))
        failure: SourceFailed | None = None
        calls = splits = failures_in_a_row = 0
        while waiting and calls < limits.calls and failures_in_a_row < _FAILURES_BEFORE_GIVING_UP:
            time.sleep(limits.pause_seconds if calls else 0)
            query = waiting.popleft()
            calls += 1
            may_split = len(query.any_of) > 1 and splits < _MOST_SPLITS and calls + len(waiting) + 2 <= limits.calls
            try:
                articles = self.service.ask(str(query), since)
            except SourceFailed as error:
                failures_in_a_row += 1
                if not (isinstance(error, QueryRefused) and may_split):
                    failure = error
                    continue
            else:
                failures_in_a_row = 0
                yield from articles
                if len(articles) != limits.full_page or not may_split:
                    continue
            splits += 1
            waiting.extend(query.halves())
        if failure or waiting:
            raise failure or SourceFailed(f"{len(waiting)} searches were refused, or past its limit of {limits.calls}")

    def _queries(self, vendors: Sequence[Vendor]) -> Iterator[_Query]:
        names = self._terms([short_name(name) for name in vendor.names] for vendor in vendors)
        sites = self._terms(spellings(site) for vendor in vendors for site in vendor.sites)
        # One language at a time: a service may take no Japanese, and Japanese articles lack the English words.
        for terms, english, japanese in ((names, "", ""), (sites, _DISRUPTIONS, _JAPANESE_DISRUPTIONS)):
            yield from self._batches([term for term in terms if is_latin(term)], english)
            yield from self._batches([term for term in terms if not is_latin(term)], japanese)

    def _terms(self, things: Iterable[Sequence[str]]) -> list[str]:
        # Quotes, brackets and colons in a name would be read as operators.
        words = ([" ".join(re.findall(r"\w[\w&'.-]*|&", name))[:80] for name in names] for names in things)
        return list(dict.fromkeys(term for names in words for term in self.service.terms(list(filter(None, names)))))

    def _batches(self, terms: Sequence[str], and_also: str) -> Iterator[_Query]:
        batch: tuple[str, ...] = ()
        for term in terms:
            if batch and len(str(_Query((*batch, term), and_also))) > self.service.limits.query_length:
                yield _Query(batch, and_also)
                batch = ()
            batch += (term,)
        if batch:
            yield _Query(batch, and_also)


def is_latin(text: str) -> bool:
    return max(text) < "\u0250"
