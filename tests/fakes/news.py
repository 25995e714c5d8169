"""Loopback news: a site with a feed and pages, GDELT and NewsAPI."""

import json
import re
import time
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from xml.sax.saxutils import escape

from tests.fakes.server import LoopbackServer, Response


def html(text, status=200):
    return Response(text.encode(), status, {"Content-Type": "text/html; charset=utf-8"})


class FakeSite(LoopbackServer):
    """`pages` maps a path to its Response, and may also replace /feed."""

    def __init__(self):
        super().__init__()
        self.feed = f"{self.url}/feed"
        self.entries = []
        self.pages = {}

    def publish(self, title, text="", url=None, days_ago=0):
        published = format_datetime(datetime.now(UTC) - timedelta(days=days_ago))
        fields = {"title": title, "description": escape(text), "link": url or f"{self.url}/{len(self.entries)}"}
        self.entries.append("".join(f"<{name}>{escape(value)}</{name}>" for name, value in fields.items()))
        self.entries[-1] += f"<pubDate>{published}</pubDate>"

    def handle(self, request):
        if request.path in self.pages:
            return self.pages[request.path]
        if request.path != "/feed":
            return html("Not found", 404)
        items = "".join(f"<item>{entry}</item>" for entry in self.entries)
        feed = f'<?xml version="1.0"?><rss version="2.0"><channel><title>News</title>{items}</channel></rss>'
        return Response(feed.encode(), headers={"Content-Type": "application/rss+xml"})


class _Search(LoopbackServer):
    """Finds the `articles` whose title has one of the query's first terms. `failure` replaces every reply."""

    def __init__(self):
        super().__init__()
        self.articles = []
        self.failure = None

    def found(self, query, most):
        terms = re.match(r"\(([^)]*)\)|(\"[^\"]*\"|\S+)", query)
        wanted = [term.strip('"').lower() for term in (terms[1] or terms[2]).split(" OR ")]
        return [row for row in self.articles if any(term in row["title"].lower() for term in wanted)][:most]


class FakeGdelt(_Search):
    pause_seconds = 0.01

    def __init__(self):
        super().__init__()
        self._last_call = 0

    @property
    def queries(self):
        return [request.query["query"] for request in self.requests]

    def handle(self, request):
        wanted, query = request.query, request.query["query"]
        since_last, self._last_call = time.monotonic() - self._last_call, time.monotonic()
        if self.failure:
            return self.failure
        if since_last < self.pause_seconds:
            return html("Please limit requests to one every 5 seconds.", 429)
        if request.path != "/api/v2/doc/doc" or (wanted["mode"], wanted["format"]) != ("artlist", "json"):
            return html("<html>Not found</html>", 404)
        if len(query) > 200 or int(wanted["maxrecords"]) > 250:
            return html("Your query was too short or too long.")
        if any(len(phrase) < 5 and phrase.isascii() for phrase in query.split('"')[1::2]):
            return html("The specified phrase is too short.")
        if any(" OR " not in group for group in re.findall(r"\(([^)]*)\)", query)):
            return html("Parentheses may only be used around OR'd statements.")
        seen = f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}"
        rows = [{"seendate": seen} | row for row in self.found(query, int(wanted["maxrecords"]))]
        return Response(json.dumps({"articles": rows} if rows else {}).encode())


class FakeNewsApi(_Search):
    key = "newsapi-test"

    @property
    def queries(self):
        return [request.query["q"] for request in self.requests]

    def handle(self, request):
        def error(status, code):
            return Response({"status": "error", "code": code, "message": code}, status)

        size = int(request.query.get("pageSize", 100))
        if request.headers.get("x-api-key") != self.key:
            return error(401, "apiKeyInvalid")
        if len(self.requests) > 100:
            return error(429, "rateLimited")
        if request.path != "/v2/everything" or len(request.query["q"]) > 500 or size > 100:
            return error(400, "parameterInvalid")
        rows = self.found(request.query["q"], size)
        return self.failure or {"status": "ok", "totalResults": len(rows), "articles": rows}
