"""XML inside office files."""

from collections.abc import Iterator
from typing import IO, Any

import lxml.etree

Element = Any  # lxml has no types.

_SAFE: dict[str, Any] = {"resolve_entities": False, "huge_tree": True, "remove_comments": True, "remove_pis": True}


def parse_xml(data: bytes) -> Element:
    return lxml.etree.fromstring(data, lxml.etree.XMLParser(**_SAFE))


def stream_xml(file: IO[bytes], *tags: str) -> Iterator[Element]:
    """Each element with one of the tags, once it is whole. It is emptied afterwards."""
    for _, element in lxml.etree.iterparse(file, tag=tags, **_SAFE):
        yield element
        element.clear()


def tag_of(element: Element) -> str:
    """Without its namespace."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def attributes(element: Element | None) -> dict[str, str]:
    """Without their namespaces."""
    return {} if element is None else {name.rpartition("}")[2]: value for name, value in element.items()}


def number(written: str | None, default: int = 0) -> int:
    try:
        return int(float(written)) if written else default
    except (ValueError, OverflowError):
        return default
