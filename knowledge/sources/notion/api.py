"""Requests to Notion."""

import time
from collections.abc import Generator, Iterator
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

from knowledge.sources.connector import Context, SourceError
from knowledge.sources.http import Http

TOKEN = "NOTION_TOKEN"
PER_SECOND = 3


class Refused(SourceError):
    """A list that Notion will not give at all, which is not an empty one."""

    def __init__(self) -> None:
        super().__init__("cut_short")


class Api:
    def __init__(self, context: Context) -> None:
        headers = {"Authorization": f"Bearer {context.secrets[TOKEN]}", "Notion-Version": "2026-03-11"}
        self._http = Http(context, f"{context.endpoint}/v1", headers, per_second=PER_SECOND)
        self._files = Http(context, context.endpoint)
        self._clock_ahead = 0.0
        self._may_read = False

    @property
    def now(self) -> float:
        """By Notion's clock, which dates the edits."""
        return time.time() + self._clock_ahead

    def find(self, path: str, body: object = None, **params: Any) -> Any:
        """None if it is deleted, not shared with the connection, or of a kind that this request cannot give."""
        method = "GET" if body is None else "POST"
        reply = self._http.request(method, path, params=params, body=body, accept=(400, 403, 404))
        with suppress(KeyError, ValueError):
            self._clock_ahead = parsedate_to_datetime(reply.headers["date"]).timestamp() - time.time()
        found = reply.json()
        if reply.status == 200:
            self._may_read = True
            return found
        if found.get("code") == "restricted_resource":
            if not self._may_read:
                raise SourceError("scope_missing", scope="Read content")
            return None
        if found.get("code") == "object_not_found" or (found.get("code") == "validation_error" and body is None):
            return None
        raise SourceError("service_error", status=reply.status)

    def download(self, url: str) -> bytes:
        return self._files.download(url).body

    def children(self, id: str) -> Iterator[Any]:
        return self._listing(f"/blocks/{id}/children")

    def search(self) -> Iterator[Any]:
        """Some of the pages that the connection sees. One search gives 10,000 at most, so it is run from both ends."""
        for direction in ("descending", "ascending"):
            order = {"timestamp": "last_edited_time", "direction": direction}
            if (
                yield from self._listing("/search", {"filter": {"property": "object", "value": "page"}, "sort": order})
            ):
                return

    def rows(self, data_source: str) -> Iterator[Any]:
        """A query stops at 10,000 rows, so the next starts from the last one's time. A row may come twice."""
        since = ""
        while True:
            query: dict[str, object] = {"sorts": [{"timestamp": "created_time", "direction": "ascending"}]}
            if latest := since:
                query["filter"] = {"timestamp": "created_time", "created_time": {"on_or_after": since}}
            is_whole = True
            for page in self._pages(f"/data_sources/{data_source}/query", query):
                is_whole &= not _is_cut(page)
                for row in page["results"]:
                    latest = row.get("created_time", latest)
                    yield row
            if is_whole:
                return
            if latest == since:
                raise SourceError("cut_short")
            since = latest

    def _listing(self, path: str, body: dict[str, object] | None = None) -> Generator[Any, None, bool]:
        """Returns whether that was all."""
        is_whole = True
        for page in self._pages(path, body):
            is_whole &= not _is_cut(page)
            yield from page["results"]
        return is_whole

    def _pages(self, path: str, body: dict[str, object] | None) -> Iterator[Any]:
        cursor = None
        while True:
            paging = {"page_size": 100} | ({"start_cursor": cursor} if cursor else {})
            page = self.find(path, None, **paging) if body is None else self.find(path, body | paging)
            if page is None and cursor is None:
                raise Refused
            if page is None or (page["has_more"] and page["next_cursor"] in (None, cursor)):
                raise SourceError("cut_short")
            yield page
            if not page["has_more"]:
                return
            cursor = page["next_cursor"]


def plain(rich_text: Any) -> str:
    return "".join(part["plain_text"] for part in rich_text)


def bare(id: str) -> str:
    """An id as addresses spell it."""
    return id.replace("-", "").lower()


def parent_of(found: Any) -> str:
    parent = found["parent"]
    return bare(parent.get("database_id") or parent.get("page_id") or parent.get("block_id") or "")


def _is_cut(page: Any) -> bool:
    return bool((page.get("request_status") or {}).get("type") == "incomplete")
