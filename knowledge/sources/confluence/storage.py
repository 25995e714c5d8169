"""Turns Confluence's storage format into the web page that a person sees, without what macros bring from elsewhere."""

import re
from collections import Counter
from collections.abc import Callable
from html import escape
from html.entities import html5
from urllib.parse import urlencode

import lxml.etree
from lxml.etree import _Element as Element

from knowledge.readers.document import Unreadable
from knowledge.sources.titled import titled_page

_ENTITY = re.compile(r"<!\[CDATA\[.*?\]\]>|&(\w+;|#\w+;)?|[\x00-\x08\x0b\x0c\x0e-\x1f]", re.DOTALL)
_NAMESPACES = " ".join(f'xmlns:{prefix}="{prefix}"' for prefix in ("ac", "ri", "at"))
_NOT_SHOWN = ("parameter", "placeholder", "task-id", "task-uuid", "task-status", "adf-attribute", "adf-parameter")
_BLOCKS = ("layout", "layout-section", "layout-cell", "rich-text-body", "adf-node", "adf-content", "caption")
_SIGNS = {"tick": "✓", "cross": "✗", "warning": "⚠", "thumbs-up": "👍", "thumbs-down": "👎", "plus": "+", "minus": "−"}
# Apps add macros that show their body to some people only.
_FOR_SOME = re.compile(r"(show|hide)-?(if|to|from|unless)|secure|restrict|visibility|conditional")
_NAMES_PEOPLE = frozenset(("user", "users", "group", "groups", "spacepermission", "usergroups"))

NameOf = Callable[[str, str], str]
"""A person's name, from the parameter that identifies them and its value."""


def as_html(storage: str, title: str, base: str, space: str, name_of: NameOf, *, is_cloud: bool) -> bytes:
    parser = lxml.etree.XMLParser(recover=True, resolve_entities=False, remove_comments=True, huge_tree=True)
    root = lxml.etree.fromstring(
        f"<div {_NAMESPACES}>{_ENTITY.sub(_for_xml, storage)}</div>".encode(errors="replace"), parser
    )
    try:
        body = _Page(title, base, space, name_of, is_cloud).inside(root)
    except RecursionError:
        raise Unreadable("too_deep") from None
    return titled_page(title, body)


def _for_xml(found: re.Match[str]) -> str:
    """XML lacks HTML's named characters."""
    if found[0].startswith(("<", "&#")):
        return found[0]
    return escape(html5.get(found[1], found[0])) if found[0].startswith("&") else " "


class _Page:
    def __init__(self, title: str, base: str, space: str, name_of: NameOf, is_cloud: bool) -> None:
        self._title, self._base, self._space = title, base, space
        self._name_of, self._is_cloud = name_of, is_cloud
        self._anchors: Counter[str] = Counter()

    def inside(self, element: Element | None) -> str:
        if element is None:
            return ""
        return escape(element.text or "") + "".join(self._element(each) + escape(each.tail or "") for each in element)

    def _element(self, element: Element) -> str:
        tag = element.tag if isinstance(element.tag, str) else "{ri}"
        if tag.startswith("{"):
            return self._own(tag.removeprefix("{ac}"), element) if tag.startswith("{ac}") else ""
        if tag == "time":
            return escape(element.get("datetime", "")) or self.inside(element)
        if re.fullmatch("h[1-6]", tag):
            inside, level = self.inside(element), min(int(tag[1]) + 1, 6)
            return f'<h{level} id="{escape(self._anchor(element))}">{inside}</h{level}>'
        attributes = "".join(f' {name}="{escape(value)}"' for name, value in element.items() if "{" not in name)
        return f"<{tag}{attributes}>" + ("" if tag in ("br", "hr", "col", "img") else f"{self.inside(element)}</{tag}>")

    def _anchor(self, heading: Element) -> str:
        words = "".join(heading.xpath(".//text()[not(ancestor::*[local-name() = 'parameter'])]")).strip()
        if self._is_cloud:
            anchor = re.sub(r"\s", "-", words)
        else:
            anchor = re.sub(r"\s", "", f"{self._title}-{words}")
            anchor = anchor if re.match("[A-Za-z]", anchor) else f"id-{anchor}"
        self._anchors[anchor] += 1
        return anchor if self._anchors[anchor] == 1 else f"{anchor}.{self._anchors[anchor] - 1}"

    def _own(self, name: str, element: Element) -> str:
        match name:
            case "structured-macro" | "macro":
                return self._macro(element)
            case "link":
                return self._link(element)
            case "image":
                return f'<img alt="">{self.inside(element)}'
            case "emoticon":
                emoji = element.get("{ac}emoji-fallback", "")
                return escape(_SIGNS.get(element.get("{ac}name")) or ("" if emoji.startswith(":") else emoji))
            case "task-list":
                return f'<ul class="inline-task-list">{self.inside(element)}</ul>'
            case "task":
                state = "checked" if element.findtext("{ac}task-status") == "complete" else ""
                return f'<li class="{state}">{self.inside(element)}</li>'
            case "adf-extension":  # It holds its content twice.
                fallback = element.find("{ac}adf-fallback")
                return self.inside(element if fallback is None else fallback)
        if name in _NOT_SHOWN:
            return ""
        return f"<div>{self.inside(element)}</div>" if name in _BLOCKS else self.inside(element)

    def _macro(self, macro: Element) -> str:
        name = macro.get("{ac}name", "").lower()
        given = {each.get("{ac}name", "").lower(): each for each in macro.iterfind("{ac}parameter")}
        texts = {key: escape(each.text or "") for key, each in given.items()}
        if name == "profile":
            return "".join(self._person(each) for each in macro.iterfind(".//{ri}user"))
        if _FOR_SOME.search(name) or not _NAMES_PEOPLE.isdisjoint(given) or texts.get("hidden") == "true":
            return ""
        if name in ("status", "jira"):
            return f" {texts.get('title') or texts.get('key', '')} "
        if (plain := macro.findtext("{ac}plain-text-body")) is not None:
            body = plain if name == "html" else f"<pre>{escape(plain)}</pre>"
        elif not (body := self.inside(macro.find("{ac}rich-text-body"))):
            return ""
        label = f"<p><strong>{texts['title']}</strong></p>" if texts.get("title") else ""
        return f"<div>{label}{body}</div>"

    def _link(self, link: Element) -> str:
        words = self.inside(link.find("{ac}link-body")) or escape(link.findtext("{ac}plain-text-link-body") or "")
        if (person := link.find("{ri}user")) is not None:
            return words or self._person(person)
        target = link.find("{ri}*")
        named = {} if target is None else {name.removeprefix("{ri}"): value for name, value in target.items()}
        title, key = named.get("content-title"), named.get("space-key")
        words = words or escape(title or named.get("filename") or key or link.get("{ac}anchor", ""))
        if title and target.tag == "{ri}page":
            address = f"{self._base}/pages/viewpage.action?" + urlencode(
                {"spaceKey": key or self._space, "title": title}
            )
            return f'<a href="{escape(address)}">{words}</a>'
        return words

    def _person(self, person: Element) -> str:
        for attribute, parameter in (("account-id", "accountId"), ("userkey", "key"), ("username", "username")):
            if id := person.get(f"{{ri}}{attribute}"):
                return escape(self._name_of(parameter, id) or "[…]")
        return "[…]"
