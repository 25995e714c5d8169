"""Links to the headings of a Google Doc. Its DOCX export keeps each heading's id as a bookmark."""

import re
from collections.abc import Callable
from zipfile import BadZipFile

import lxml.etree

from knowledge.readers.document import Section
from knowledge.readers.limits import open_zip

_BOOKMARK = re.compile(r"_(?:heading=h\.)?([a-z0-9]+)")


def heading_anchors(docx: bytes) -> Callable[[Section], str]:
    ids: dict[str, str] = {}
    try:
        with open_zip(docx).open("word/document.xml") as part:
            for _, paragraph in lxml.etree.iterparse(part, tag="{*}p", resolve_entities=False):
                names = (name for mark in paragraph.iterfind("{*}bookmarkStart") for name in mark.values())
                if found := next(filter(None, (_BOOKMARK.fullmatch(name) for name in names)), None):
                    words = "".join("".join(each.text or "" for each in paragraph.iter("{*}t")).split())
                    ids[words] = "" if words in ids else found[1]
                paragraph.clear()
    except (BadZipFile, KeyError, lxml.etree.XMLSyntaxError):
        pass  # The reader says what is wrong with it.

    def anchor(section: Section) -> str:
        """A heading that occurs twice gives way to the one above it. The reader puts a heading's number before it."""
        spellings = ("".join(text.split()[start:]) for text in reversed(section.headings) for start in (0, 1))
        return next((f"heading=h.{ids[words]}" for words in spellings if words and ids.get(words)), "")

    return anchor
