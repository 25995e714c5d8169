"""What a page's blocks tell that its Markdown does not: where its sub-pages, files and headings are."""

import json
import re
from dataclasses import dataclass, field
from typing import Any, Self
from urllib.parse import unquote, urlsplit

from knowledge.sources.notion.api import Api, Refused, bare, plain

IN_MARKDOWN = ""
"""In place of the id of a file's block."""

_TEXT = ("paragraph", "bulleted_list_item", "numbered_list_item", "to_do", "quote")
_HOLD_NO_PAGES = ("table", "unsupported", "child_page", "child_database")
_NESTED_PART = re.compile(r"^\t+<(page|database|file|pdf|unknown)\b", re.MULTILINE)
_LINK_BELOW = re.compile(r'^\t*<(page|database) url="[^"?#]*([0-9a-f]{32})["?#}]', re.MULTILINE)
_SIGNED_FILE = re.compile(r'^\t*<(?:file|pdf) src="(http[^"]+[sS]ignature=[^"]+)"', re.MULTILINE)
_COPY = re.compile(r"^(\t*)<synced_block_reference\b.*?^\1</synced_block_reference>", re.MULTILINE | re.DOTALL)
_ANY_PART = re.compile(r"^\t*(#|<(page|database|file|pdf|unknown)\b)", re.MULTILINE)


@dataclass
class Parts:
    edited: str = ""
    """The page's time when these were read, or none if it could still change within that minute."""
    below: list[tuple[str, str]] = field(default_factory=list)
    """The kind, page or database, and the id."""
    holders: list[str] = field(default_factory=list)
    """The toggles, columns and the like that hold those."""
    files: list[tuple[str, str, str]] = field(default_factory=list)
    """The block's id, the file's name and its version."""
    headings: list[tuple[str, str]] = field(default_factory=list)
    """The text and the block's id. They are not kept between syncs."""

    def as_note(self) -> str:
        return json.dumps([self.edited, self.below, self.holders, self.files])

    @classmethod
    def from_note(cls, note: str | None) -> Self:
        return cls(*json.loads(note or "[]"))


def read_parts(api: Api, page: str, markdown: str | None, *, is_row: bool) -> Parts:
    """Each block with children costs a request, so the Markdown is asked whether a list or a row hides anything."""
    parts = Parts()
    if is_row and markdown is not None and not _ANY_PART.search(markdown):
        return parts
    closed = _HOLD_NO_PAGES + (() if markdown is None or _NESTED_PART.search(markdown) else _TEXT)
    lists, holders, is_whole = [api.children(page)], [page], True
    while lists:
        try:
            block = next(lists[-1], None)
        except Refused:  # One block of a kind that the API does not know can do this.
            block, is_whole = None, False
        if not block:
            del lists[-1], holders[-1]
            continue
        id, kind = bare(block["id"]), block.get("type", "unsupported")
        own = block.get(kind) or {}
        if kind in ("child_page", "child_database"):
            parts.below.append((kind.removeprefix("child_"), id))
            parts.holders += (each for each in holders[1:] if each not in parts.holders)
        elif kind in ("file", "pdf") and "file" in own:
            parts.files.append((id, *name_and_version(own)))
        elif kind.startswith("heading_"):
            parts.headings.append((plain(own["rich_text"]), id))
        if block.get("has_children") and kind not in closed and not own.get("synced_from"):
            lists.append(api.children(id))
            holders.append(id)
    if not is_whole:
        _add_from_markdown(parts, markdown_of(api, page) if markdown is None else markdown)
    return parts


def _add_from_markdown(parts: Parts, markdown: str) -> None:
    known = {id for _, id in parts.below} | {stored_at for *_, stored_at in parts.files}
    parts.below += (each for each in _LINK_BELOW.findall(_COPY.sub("", markdown)) if each[1] not in known)
    files = map(name_and_version, files_in(markdown))
    parts.files += ((IN_MARKDOWN, name, stored_at) for name, stored_at in files if stored_at not in known)


def markdown_of(api: Api, page: str) -> str:
    if not (found := api.find(f"/pages/{page}/markdown")):
        raise Refused
    return str(found["markdown"])


def files_in(markdown: str) -> list[Any]:
    """Those that were uploaded, whose addresses are signed."""
    return [{"file": {"url": url}} for url in _SIGNED_FILE.findall(_COPY.sub("", markdown))]


def name_and_version(file: Any) -> tuple[str, str]:
    """The signature in its address is new each time, but the path changes only with the file."""
    path = unquote(urlsplit(file["file"]["url"]).path)
    stored = path.rpartition("/")[2]
    name = file.get("name") or stored
    return name if name.rpartition(".")[2] == stored.rpartition(".")[2] else stored, path


def whole_markdown(api: Api, id: str, reply: Any, parts: Parts) -> str:
    """Fills in the blocks that were cut from a long page. A sub-page's text must not become this page's."""
    markdown: str = reply["markdown"]
    waiting, asked = list(reply.get("unknown_block_ids", ())), {id, *(below for _, below in parts.below)}
    for block in map(bare, waiting):
        if block in asked:
            continue
        asked.add(block)
        if not (found := api.find(f"/pages/{block}/markdown")):
            continue
        waiting += found.get("unknown_block_ids", ())
        if place := re.search(rf'^(\t*)<unknown url="[^"]*{block}"[^>]*>', markdown, re.MULTILINE):
            lines = "\n".join(place[1] + line for line in found["markdown"].split("\n"))
            markdown = markdown[: place.start()] + lines + markdown[place.end() :]
        else:
            markdown += "\n" + found["markdown"]
    return markdown
