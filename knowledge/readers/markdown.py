"""Markdown, by way of the web page that it makes."""

import re
from collections import Counter
from collections.abc import Sequence
from html import escape
from itertools import pairwise

import yaml
from lxml.html import HtmlElement
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin
from mdit_py_plugins.tasklists import tasklists_plugin

from knowledge.readers.containers import text_of
from knowledge.readers.html import page_blocks, parse
from knowledge.readers.model import Content, Paragraph
from knowledge.readers.site_tags import as_built

_parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
_parser.use(front_matter_plugin).use(footnote_plugin, inline=False).use(tasklists_plugin)
_TOML_FRONT_MATTER = re.compile(r"\A\+\+\+(\r?\n.*?\n)\+\+\+", re.DOTALL)
# The parser leaves ~~「…」~~ alone when Japanese text touches it. GitHub also strikes out ~this~.
_STILL_STRUCK = re.compile(r"~~(?=\S)([^~]{1,500})(?<=\S)~~|(?<![^\s(])~(?=[^\s/.])([^~]{1,200})(?<=[^\s(])~(?![\w/~])")
_SWALLOWS_TEXT = re.compile(
    r"<(title|textarea|xmp|iframe|noembed|noframes|plaintext|template|select|head|nav)>", re.IGNORECASE
)


def read_markdown(data: bytes) -> Content:
    markdown = _TOML_FRONT_MATTER.sub(
        lambda found: "---" + re.sub(r"(?m)^(\w+) *=", r"\1:", found[1]) + "---", text_of(data)
    )
    if markdown.startswith("---"):  # Front matter marks a page that a site is built from.
        markdown = as_built(markdown)
    notes: dict[str, object] = {}
    tokens = _parser.parse(markdown, notes)
    front = _front_matter(tokens[0].content) if tokens and tokens[0].type == "front_matter" else {}
    _prepare(tokens)
    page = parse(_parser.renderer.render(tokens, _parser.options, notes))
    for each in page.xpath("//a[@class='footnote-backref']") + [
        each for each in page.iter("ul", "ol") if _is_contents(each)
    ]:
        each.drop_tree()
    blocks = page_blocks(page, lambda _: None)
    first = next((block for block in blocks if isinstance(block, Paragraph) and block.level), None)
    if first and first.level == 1:
        first.is_title = True
    return Content(blocks, front.pop("title", ""), front, is_named=True)


def _prepare(tokens: Sequence[Token]) -> None:
    anchors: Counter[str] = Counter()
    for token, inline in pairwise(tokens):
        if token.type == "heading_open":
            words = "".join(part.content for part in inline.children or () if part.type in ("text", "code_inline"))
            token.attrSet("id", _anchor(words, anchors))
        for part in inline.children or ():
            if part.type == "html_inline" and _SWALLOWS_TEXT.fullmatch(part.content):  # As in "git commit -m <title>".
                part.type = "text"
            elif part.type == "text" and "~" in part.content:
                part.type, part.content = "html_inline", _STILL_STRUCK.sub(r"<s>\1\2</s>", escape(part.content))


def _is_contents(items: HtmlElement) -> bool:
    """A list of nothing but links into the same page."""
    return not "".join(items.xpath(".//text()[not(ancestor::a[starts-with(@href, '#')])]")).strip()


def _front_matter(text: str) -> dict[str, str]:
    try:
        fields = yaml.load(text, yaml.BaseLoader)
    except yaml.YAMLError:
        return {}
    named = fields.items() if isinstance(fields, dict) else ()
    values = ((name, value if isinstance(value, list) else [value]) for name, value in named)
    return {
        str(name).lower(): ", ".join(each for each in value[:20] if isinstance(each, str)) for name, value in values
    }


def _anchor(heading: str, used: Counter[str]) -> str:
    """The fragment that GitHub and most site generators give a heading."""
    slug = re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
    used[slug] += 1
    return slug if used[slug] == 1 else f"{slug}-{used[slug] - 1}"
