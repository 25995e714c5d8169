"""Finds out each page's title, parent and time, in as few requests as is safe."""

import time
from typing import Any
from zlib import crc32

from knowledge.sources.connector import Context, SourceError
from knowledge.sources.notion.api import Api, bare
from knowledge.sources.notion.blocks import Parts
from knowledge.sources.once import once
from knowledge.sources.scratch import Scratch

ASKED_ONE_BY_ONE = 300
"""Past so many pages, search speaks for those that have no sub-pages, a hundred to a request."""
SEARCH_TRUSTED_SECONDS = 4 * 3600
"""Search lags, so each of those is also asked for itself this often."""


class Finder:
    """For one listing."""

    def __init__(self, context: Context, api: Api) -> None:
        self._context, self._api = context, api
        self._started, self._last_started = time.time(), float(context.memory.get("started") or 0)
        self._asked = 0

    def finish(self) -> None:
        self._context.memory["started"] = str(self._started)

    def page(self, id: str) -> Any:
        self._asked += 1
        if self._asked > ASKED_ONE_BY_ONE:
            known = Parts.from_note(self._context.memory.get(id))
            found = None if known.below or self._is_due(id) else self._searched.get(id)
            if found and found["last_edited_time"] >= known.edited:
                return found
        return self._api.find(f"/pages/{id}")

    def _is_due(self, id: str) -> bool:
        """Each page has its own moment in the period, so that every sync takes its share."""
        then, now = (
            (each + crc32(id.encode())) // SEARCH_TRUSTED_SECONDS for each in (self._last_started, self._started)
        )
        return bool(self._last_started) and then != now

    @once
    def _searched(self) -> Scratch[Any]:
        """Search is not complete, so it never decides what is there."""
        pages = Scratch[Any](self._context)
        try:
            for page in self._api.search():
                if "properties" in page and page["parent"]["type"] in ("page_id", "block_id"):
                    pages[bare(page["id"])] = page
        except SourceError as error:
            if error.cause.code not in ("service_error", "cut_short"):
                raise
        return pages
