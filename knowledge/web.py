"""Web search through Tavily."""

import textwrap
from typing import Any

import requests
from tavily import TavilyClient, errors

from knowledge.audience import PUBLIC
from knowledge.errors import JibikiError
from knowledge.evidence import Evidence

QUERY_LIMIT = 400
TIMEOUT_SECONDS = 15
# Tavily's errors share no base class.
_FAILURES = (
    errors.BadRequestError,
    errors.ForbiddenError,
    errors.InvalidAPIKeyError,
    errors.TimeoutError,
    errors.UsageLimitExceededError,
    requests.RequestException,
)


class WebUnavailable(JibikiError):
    pass


class Web:
    def __init__(self, api_key: str, base_url: str) -> None:
        if not api_key:
            # The client would fall back to its keyless mode, and questions would still leave the company.
            raise WebUnavailable("TAVILY_API_KEY is not set.")
        self._client = TavilyClient(api_key=api_key, api_base_url=base_url.rstrip("/"))

    def results(self, query: str, **options: Any) -> list[dict[str, Any]]:
        """Tavily's own results for the query, cut to fit its limit."""
        fitted = next(iter(textwrap.wrap(query, QUERY_LIMIT)), "")
        try:
            return list(self._client.search(fitted, timeout=TIMEOUT_SECONDS, **options).get("results") or [])
        except _FAILURES as error:
            raise WebUnavailable(f"Tavily failed: {type(error).__name__}") from error

    def search(self, query: str) -> list[Evidence]:
        return [
            Evidence(tool="web", label=PUBLIC, title=page.get("title") or url, url=url, text=page["content"])
            for page in self.results(query, max_results=5)
            if page.get("content") and (url := page.get("url") or "").startswith(("https://", "http://"))
        ]
