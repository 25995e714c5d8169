"""The pages of a space, where each lies, and whether it or anything above it is restricted."""

from collections.abc import Iterator
from datetime import datetime
from itertools import pairwise
from typing import Any, NamedTuple

from knowledge.sources.confluence.api import Api, quoted
from knowledge.sources.confluence.space import Space
from knowledge.sources.connector import Context
from knowledge.sources.scratch import Scratch

# Asking for the ancestors' restrictions too would fail a whole batch for one draft among them.
_PAGE_DETAILS = "version,ancestors,restrictions.read.restrictions.user,restrictions.read.restrictions.group"
_ATTACHMENT_DETAILS = "version,container"
_DEEPEST = 250
_UNKNOWN = "?"


class Entry(NamedTuple):
    id: str
    type: str
    """page, blogpost or attachment."""
    title: str
    version: int
    changed: datetime | None
    link: str
    parent: str | None
    size: int = 0
    download: str = ""


class Tree:
    def __init__(self, context: Context, api: Api, space: Space) -> None:
        self._api, self._space = api, space
        self.entries = Scratch[Entry](context)
        self._parents = Scratch[str](context)
        """Empty for what is at the top."""
        self._types = Scratch[str](context)
        self._titles = Scratch[str](context)
        self._is_open = Scratch[bool](context)
        """By its own restriction alone."""

    def search_pages(self) -> Iterator[list[str]]:
        """Gives each that has a restriction of its own as it is met: the ids of its ancestors, then its own."""
        # Only search gives restrictions in bulk.
        for found in self._api.search(f"space={quoted(self._space.key)} and type in (page,blogpost)", _PAGE_DETAILS):
            self._note(found)
            if self._is_open.get(found["id"]) is False:
                yield [*(ancestor["id"] for ancestor in found.get("ancestors", ())), found["id"]]

    def list_pages(self) -> None:
        if self._api.is_cloud:  # Search lags, and its ancestors may leave folders out.
            for found in self._api.listing(f"/api/v2/spaces/{self._space.id}/pages", status="current"):
                self._note_from_v2(found, "page")

    def list_attachments(self) -> None:
        for found in self._api.search(f"space={quoted(self._space.key)} and type=attachment", _ATTACHMENT_DETAILS):
            self._note(found)

    def look_again(self, type: str, id: str) -> None:
        """For one that is no longer listed. An index that is being rebuilt hides what is still there, and so does a
        deletion that shifts the pages of a listing."""
        if found := self._find(type, id):
            self._note_from_v2(found, type) if self._api.is_cloud else self._note(found)

    def _find(self, type: str, id: str) -> Any:
        """None unless it is current, and in this space."""
        if self._api.is_cloud:
            found = self._api.find(f"/api/v2/{type}s/{id}")
            is_here = found and found.get("spaceId", self._space.id) == self._space.id
        else:
            details = _ATTACHMENT_DETAILS if type == "attachment" else _PAGE_DETAILS
            found = self._api.find(f"/rest/api/content/{id}", expand=f"{details},space")
            is_here = found and found["space"]["key"] == self._space.key
        return found if is_here and found["status"] == "current" else None

    def may_be_root(self, id: str) -> bool:
        for type in ("page", "blogpost"):
            if id not in self.entries:
                self.look_again(type, id)
        if id not in self.entries and self._api.is_cloud and (folder := self._find("folder", id)):
            self._types[id], self._titles[id] = "folder", folder["title"]
        elif id not in self.entries:
            return False
        chain = self.chain(id)
        return bool(chain and all(map(self.is_open, chain)))

    def _note(self, found: Any) -> None:
        id, above = found["id"], found.get("ancestors")
        for ancestor in above or ():
            if ancestor.get("title"):
                self._titles[ancestor["id"]] = ancestor["title"]
        if (is_open := _has_no_restriction(found.get("restrictions", {}).get("read", {}))) is not None:
            self._is_open[id] = is_open
        if found["status"] != "current" or (self._api.is_cloud and found["type"] == "page"):
            return
        parent = found.get("container", {}).get("id") if found["type"] == "attachment" else None
        if found["type"] == "blogpost":
            self._parents[id] = ""
        elif found["type"] == "page" and above is not None:
            self._link([*(ancestor["id"] for ancestor in above), id])
        links, size = found["_links"], found.get("extensions", {}).get("fileSize", 0)
        self._add(found, found["type"], parent, size, links.get("download", ""))

    def _note_from_v2(self, found: Any, type: str) -> None:
        if found["status"] != "current":
            return
        if type != "attachment":
            self._parents[found["id"]] = parent = found.get("parentId") or ""
            self._types[parent] = found.get("parentType") or "page"
        self._add(found, type, found.get("pageId") or found.get("blogPostId"), found.get("fileSize", 0))

    def _add(self, found: Any, type: str, parent: str | None, size: int, download: str = "") -> None:
        id, version = found["id"], found["version"]
        when = version.get("when") or version.get("createdAt")
        changed, link = datetime.fromisoformat(when) if when else None, self._api.base + found["_links"]["webui"]
        self.entries[id] = Entry(id, type, found["title"], version["number"], changed, link, parent, size, download)
        if type != "attachment":
            self._titles[id] = found["title"] or "Untitled"

    def _link(self, chain: list[str]) -> None:
        for parent, child in zip(["", *chain], chain, strict=False):
            self._parents[child] = parent

    def chain(self, id: str) -> list[str] | None:
        """From the top of the space down to the page. None if that cannot be told."""
        chain = [id]
        while len(chain) < _DEEPEST:
            if chain[0] not in self._parents:
                self._ask_for_ancestors(chain[0])
            if (parent := self._parents.get(chain[0])) in ("", _UNKNOWN, None):
                return chain if parent == "" else None
            chain.insert(0, str(parent))
        return None

    def _ask_for_ancestors(self, id: str) -> None:
        """Of what is no current page: a folder, a whiteboard, a draft or an archived page. A reply can stop short of
        the top, so only an empty one marks that."""
        type = self._types.get(id) if self._api.is_cloud else None
        if not (found := type and self._api.find(f"/api/v2/{type}s/{id}/ancestors", limit=_DEEPEST)):
            self._parents[id] = _UNKNOWN
            return
        above = found["results"]
        self._parents[id] = above[-1]["id"] if above else ""
        for each in above:
            self._types[each["id"]] = each["type"]
        for parent, child in pairwise(above):
            if child["id"] not in self._parents:
                self._parents[child["id"]] = parent["id"]

    def is_open(self, id: str, *, anew: bool = False) -> bool:
        """By its own restriction. False if that cannot be read."""
        if anew or (is_open := self._is_open.get(id)) is None:
            found = self._api.find(
                f"/rest/api/content/{id}/restriction/byOperation/read", expand="restrictions.user,restrictions.group"
            )
            if not found:
                self._api.confirm_account()
            self._is_open[id] = is_open = bool(found and _has_no_restriction(found))
        return is_open

    def title(self, id: str) -> str:
        """Empty if it cannot be told. Then neither can whether `exclude` names it."""
        if id not in self._titles:
            type = self._types.get(id)
            found = self._api.find(f"/api/v2/{type}s/{id}") if type in ("page", "folder") else None
            self._titles[id] = found["title"] if found else ""
        return self._titles.get(id) or ""


def _has_no_restriction(read: Any) -> bool | None:
    """None if either list was not given."""
    lists = [read.get("restrictions", {}).get(kind, {}) for kind in ("user", "group")]
    if any(each.get("results") or each.get("size") for each in lists):
        return False
    return True if all("results" in each for each in lists) else None
