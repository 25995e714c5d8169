"""Markdown as plain text, in sections."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import date
from typing import Any

import yaml
from dateutil import parser as dates
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.front_matter import front_matter_plugin

from knowledge.readers.containers import text_of
from knowledge.readers.document import Document
from knowledge.readers.html import html_lines
from knowledge.readers.outline import Outline

_parser = MarkdownIt("commonmark").enable(["table", "strikethrough"]).use(front_matter_plugin)
_TOML_FRONT_MATTER = re.compile(r"\A\+\+\+(\r?\n.*?\n)\+\+\+", re.DOTALL)


def read_markdown(data: bytes, name: str) -> Document:
    markdown = _TOML_FRONT_MATTER.sub(
        lambda found: "---" + re.sub(r"(?m)^(\w+) *=", r"\1:", found[1]) + "---", text_of(data)
    )
    blocks = SyntaxTreeNode(_parser.parse(markdown)).children
    front = _front_matter(blocks[0].content) if blocks and blocks[0].type == "front_matter" else {}
    first_heading = next((block for block in blocks if block.type == "heading"), None)
    title_heading = first_heading if first_heading and first_heading.tag == "h1" else None
    title = _inline(title_heading) if title_heading else str(front.get("title") or name)

    outline = Outline()
    anchors: Counter[str] = Counter()
    for block in blocks:
        if block.type == "heading":
            anchor = _anchor(_inline(block), anchors)
            if block is not title_heading:
                outline.heading(int(block.tag[1]), _inline(block), anchor)
        elif not _is_table_of_contents(block):
            outline.add(*_lines(block))
    return outline.document(title, _date(front.get("updated") or front.get("lastmod") or front.get("date")))


def _is_table_of_contents(block: SyntaxTreeNode) -> bool:
    """A list of nothing but links into the same page."""
    parts = [part for node in block.walk() if node.type == "inline" for part in node.children]
    visible = [part for part in parts if _inline(part).strip()]
    return (
        block.type.endswith("_list")
        and bool(visible)
        and all(str(part.attrs.get("href", "")).startswith("#") for part in visible)
    )


def _front_matter(text: str) -> dict[str, Any]:
    try:
        fields = yaml.load(text, yaml.BaseLoader)
    except yaml.YAMLError:
        return {}
    return fields if isinstance(fields, dict) else {}


def _date(written: object) -> date | None:
    try:
        return dates.parse(str(written)).date()
    except (ValueError, OverflowError):
        return None


def _anchor(heading: str, used: Counter[str]) -> str:
    """The fragment that GitHub and most site generators give a heading."""
    slug = re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
    used[slug] += 1
    return slug if used[slug] == 1 else f"{slug}-{used[slug] - 1}"


def _lines(block: SyntaxTreeNode) -> Iterator[str]:
    match block.type:
        case "paragraph" | "heading":
            yield _inline(block)
        case "fence" | "code_block":
            yield from block.content.splitlines()
        case "html_block":
            yield from html_lines(block.content)
        case "table":
            header, *rows = ([_inline(cell) for cell in row.children] for row in block.walk() if row.type == "tr")
            for row in rows:
                cells = zip(header, row, strict=False)
                yield " | ".join(f"{column}: {cell}" if column else cell for column, cell in cells if cell)
        case "bullet_list" | "ordered_list":
            for number, item in enumerate(block.children, int(block.attrs.get("start", 1))):
                first, *rest = list(_lines(item)) or [""]
                yield f"{number}. {first}" if block.type == "ordered_list" else f"- {first}"
                yield from (f"  {line}" for line in rest)
        case _:
            for child in block.children:
                yield from _lines(child)


def _inline(node: SyntaxTreeNode) -> str:
    match node.type:
        case "text" | "code_inline":
            return node.content
        case "softbreak" | "hardbreak":
            return " "
        case "html_inline":
            return " " if node.content.startswith("<br") else ""
        case "s":  # Struck-out text no longer holds.
            return ""
        case _:
            return "".join(_inline(child) for child in node.children)
