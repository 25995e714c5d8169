"""A mention shows its page's title. The connection sees pages that the audience may not, and a title can say much."""

import re
from collections.abc import Container

from knowledge.sources.connector import Context
from knowledge.sources.notion.address import page_id
from knowledge.sources.notion.api import Api, parent_of
from knowledge.sources.scratch import Scratch

_MENTION = re.compile(
    r'(?<!\\)<(mention-(?:page|database|data-source)) url="(?P<url>[^"<>]*)"[^<>/]*>(?P<title>(?:\\.|[^<\\])*)</\1>'
)


class Mentions:
    def __init__(self, context: Context, api: Api, listed: Container[str]) -> None:
        self._api, self._listed = api, listed
        self._is_inside = Scratch[bool](context)

    def as_links(self, markdown: str) -> str:
        """Only those of pages in this source."""
        return _MENTION.sub(self._link, markdown)

    def _link(self, found: re.Match[str]) -> str:
        try:
            is_shown = found["title"] and self._is_below_root(page_id(found["url"]))
        except ValueError:
            is_shown = False
        return f"[{found['title']}]({found['url']})" if is_shown else r"\[…\]"

    def _is_below_root(self, id: str) -> bool:
        """Pages and databases are blocks too."""
        climbed: list[str] = []
        while id and id not in self._listed and id not in self._is_inside and id not in climbed:
            climbed.append(id)
            id = parent_of(block) if (block := self._api.find(f"/blocks/{id}")) else ""
        is_inside = id in self._listed or bool(self._is_inside.get(id))
        for each in climbed:
            self._is_inside[each] = is_inside
        return is_inside
