"""Reads every source at once. One that fails is named, and costs nothing that the others found."""

import logging
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from typing import Protocol

from knowledge.news.article import Article, canonical
from knowledge.news.download import SourceFailed
from knowledge.watchlist.vendor import Vendor

log = logging.getLogger(__name__)


class NewsSource(Protocol):
    @property
    def name(self) -> str: ...

    def read(self, vendors: Sequence[Vendor], since: datetime) -> Iterable[Article]:
        """May raise SourceFailed after yielding some."""


def collect(
    sources: Sequence[NewsSource], vendors: Sequence[Vendor], since: datetime
) -> tuple[list[Article], list[str]]:
    """The articles, each page once, and the names of the sources that could not be checked in full."""

    def read(source: NewsSource) -> tuple[list[Article], bool]:
        articles = []
        try:
            for article in source.read(vendors, since):
                articles.append(article)
        except Exception as error:  # The edge of one source: nothing that a stranger sends may stop the others.
            cause = error if isinstance(error, SourceFailed) else f"its reply made no sense ({type(error).__name__})"
            log.warning("Could not check %s: %s.", source.name, cause)
            return articles, False
        return articles, True

    with ThreadPoolExecutor(8, thread_name_prefix="news") as pool:
        results = list(pool.map(read, sources))
    pages: dict[tuple[str, str], Article] = {}
    for article in (article for articles, _ in results for article in articles if article.body):
        page = (canonical(article.url), article.title) if article.url else (article.id, "")
        pages[page] = max(pages.get(page, article), article, key=lambda version: len(version.text))
    unchecked = [source.name for source, (_, checked) in zip(sources, results, strict=True) if not checked]
    return list(pages.values()), unchecked
