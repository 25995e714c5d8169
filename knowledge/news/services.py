"""The news search services: GDELT, NewsAPI and Tavily."""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_incrementing

from knowledge.language.moments import moment_of
from knowledge.news.article import Article
from knowledge.news.download import SourceFailed, download
from knowledge.news.feeds import plain_text
from knowledge.news.searching import Limits, QueryRefused, is_latin
from knowledge.store.schema import now
from knowledge.web import QUERY_LIMIT, Web, WebUnavailable

GDELT_LIMITS = Limits(query_length=200, calls=200, pause_seconds=5.5, full_page=250)


@dataclass(frozen=True)
class Gdelt:
    base_url: str
    limits: Limits = field(default_factory=lambda: GDELT_LIMITS)
    name = "gdelt"

    def terms(self, spellings: Sequence[str]) -> list[str]:
        """It searches English translations, and refuses a phrase of under five letters or a word of under three."""
        names = [name for name in spellings if is_latin(name)] or spellings
        return [
            f'"{name}"' if len(name) > 4 or not is_latin(name) else name if _is_word(name) else f'"{name} said"'
            for name in names
        ]

    def ask(self, query: str, since: datetime) -> list[Article]:
        patiently = Retrying(
            retry=retry_if_exception(lambda error: getattr(error, "status", None) == 429),
            wait=wait_incrementing(self.limits.pause_seconds, self.limits.pause_seconds),
            stop=stop_after_attempt(3),
            reraise=True,
        )
        return [
            Article.of(_untokenised(_text(row, "title")), None, _text(row, "url"), moment_of(row.get("seendate")))
            for row in patiently(self._rows, query, since)
        ]

    def _rows(self, query: str, since: datetime) -> list[dict[str, Any]]:
        hours = math.ceil((now() - since).total_seconds() / 3600)
        wanted = {"query": query, "mode": "artlist", "format": "json", "sort": "datedesc", "timespan": f"{hours}h"}
        content, _ = download(f"{self.base_url.rstrip('/')}/api/v2/doc/doc", wanted | {"maxrecords": "250"})
        reply = content.decode(errors="replace").strip()
        if reply.startswith("Please limit requests"):
            raise SourceFailed("HTTP 429", 429)
        if reply[:1].isalpha():  # Its errors are a sentence, with status 200.
            raise QueryRefused(f"it said: {' '.join(reply.split())[:100]}")
        # It leaves backslashes in headlines unescaped.
        return _articles_in(re.sub(r'(\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})|\\', lambda found: found[1] or "", reply))


@dataclass(frozen=True)
class NewsApi:
    base_url: str
    key: str | None = field(repr=False)
    name = "newsapi"
    limits = Limits(query_length=500, calls=90, full_page=100)

    def terms(self, spellings: Sequence[str]) -> list[str]:
        return [f'"{name}"' for name in spellings]

    def ask(self, query: str, since: datetime) -> list[Article]:
        if not self.key:
            raise SourceFailed("NEWSAPI_KEY is not set")
        wanted = {"q": query, "from": f"{since.astimezone(UTC):%Y-%m-%dT%H:%M:%S}", "sortBy": "publishedAt"}
        url = f"{self.base_url.rstrip('/')}/v2/everything"
        content, _ = download(url, wanted | {"pageSize": "100"}, {"X-Api-Key": self.key})
        return [
            Article.of(
                _text(row, "title"),
                plain_text(_text(row, "description") or re.sub(r"\s*\[\+\d+ chars\]$", "", _text(row, "content"))),
                _text(row, "url"),
                moment_of(row.get("publishedAt")),
            )
            for row in _articles_in(content.decode(errors="replace"))
            if row.get("title") != "[Removed]"
        ]


@dataclass(frozen=True)
class TavilyNews:
    web: Web | None
    name = "tavily"
    limits = Limits(query_length=QUERY_LIMIT, calls=90, pause_seconds=0.6)

    def terms(self, spellings: Sequence[str]) -> list[str]:
        return [f'"{name}"' for name in spellings]

    def ask(self, query: str, since: datetime) -> list[Article]:
        if not self.web:
            raise SourceFailed("TAVILY_API_KEY is not set")
        try:
            rows = self.web.results(query, topic="news", max_results=20, start_date=since.date().isoformat())
        except WebUnavailable as error:
            raise SourceFailed(str(error)) from error
        return [
            Article.of(
                _text(row, "title"), _text(row, "content"), _text(row, "url"), moment_of(row.get("published_date"))
            )
            for row in rows
        ]


def _articles_in(reply: str) -> list[dict[str, Any]]:
    try:
        parsed = json.loads(reply, strict=False)
    except ValueError as error:
        raise SourceFailed("the reply is not JSON") from error
    match parsed:
        case {"articles": list(rows)}:
            return [row for row in rows if isinstance(row, dict)]
        case dict() if not parsed:
            return []
    raise SourceFailed("the reply holds no list of articles")


def _text(row: dict[str, Any], name: str) -> str:
    return value if isinstance(value := row.get(name), str) else ""


def _is_word(name: str) -> bool:
    return len(name) > 2 and name.isalnum() and name not in ("AND", "NOT")


def _untokenised(title: str) -> str:
    """GDELT puts spaces around punctuation: "Acme , Globex cut 1 , 200 jobs"."""
    return re.sub(r" ([,.:;?!%])(?= |$)", r"\1", re.sub(r"(?<=\d) (?:(,) (?=\d{3}\b)|(\.) (?=\d))", r"\1\2", title))
