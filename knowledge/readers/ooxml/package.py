"""The parts of a DOCX, XLSX or PPTX file, and how they refer to each other."""

import posixpath
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self
from urllib.parse import unquote
from zipfile import ZipFile

from knowledge.readers import limits
from knowledge.readers.model import Block, Content, rgb
from knowledge.readers.xml import Element, attributes, parse_xml, tag_of

_STRICT = {
    b"http://purl.oclc.org/ooxml/wordprocessingml/main": b"http://schemas.openxmlformats.org/wordprocessingml/2006/main",
}


@dataclass(frozen=True)
class Part:
    archive: ZipFile
    path: str = ""

    @classmethod
    def main(cls, data: bytes, root: str) -> Self:
        """Raises unless the file's main part has that root element."""
        (main,) = cls(limits.open_zip(data)).related("officeDocument")
        if tag_of(main.xml) != root:
            raise ValueError(f"Not a {root}")
        return main

    @property
    def data(self) -> bytes:
        limits.check_size(self.archive.getinfo(self.path).file_size)
        return self.archive.read(self.path)

    @cached_property
    def xml(self) -> Element:
        data = self.data
        for strict, usual in _STRICT.items():
            data = data.replace(strict, usual, 1)
        return parse_xml(data)

    def related(self, kind: str) -> Iterator[Self]:
        named = (name for name, link in self._links.items() if link["Type"].endswith(f"/{kind}"))
        return filter(None, map(self.part, named))

    def first(self, kind: str) -> Element | None:
        return next((part.xml for part in self.related(kind)), None)

    def part(self, name: str | None) -> Self | None:
        """None if it is missing, or outside the file."""
        link = self._links.get(name or "")
        if not link or link.get("TargetMode") == "External":
            return None
        path = posixpath.normpath(posixpath.join("/", posixpath.dirname(self.path), link["Target"]))[1:]
        found = next((each for each in (path, unquote(path)) if each in self.archive.NameToInfo), None)
        return type(self)(self.archive, found) if found else None

    def address(self, name: str | None) -> str:
        link = self._links.get(name or "", {})
        return link["Target"] if link.get("TargetMode") == "External" else ""

    def theme(self) -> dict[str, int | None]:
        theme = self.first("theme")
        colours = () if theme is None else theme.iterfind(".//{*}clrScheme/*/*")
        return {tag_of(colour.getparent()): rgb(colour.get("lastClr") or colour.get("val")) for colour in colours}

    def content(self, blocks: Iterable[Block]) -> Content:
        """With what the file's properties say."""
        package = Part(self.archive)
        core, custom = package.first("core-properties"), package.first("custom-properties")
        fields = {} if core is None else {tag_of(field): field.text or "" for field in core}
        stated = {} if custom is None else {field.get("name", ""): "".join(field.itertext()) for field in custom}
        return Content(
            blocks,
            fields.get("title", ""),
            stated | {"version": fields.get("version") or stated.get("version", "")},
            fields.get("modified"),
        )

    @cached_property
    def _links(self) -> dict[str, dict[str, str]]:
        folder, name = posixpath.split(self.path)
        path = posixpath.join(folder, "_rels", f"{name}.rels")
        links = Part(self.archive, path).xml if path in self.archive.NameToInfo else ()
        return {link.get("Id"): attributes(link) for link in links}


def chosen(element: Element) -> Iterator[Element]:
    """The children. Where there is a newer and an older form of the same thing, the newer."""
    for child in element:
        if tag_of(child) != "AlternateContent":
            yield child
        elif len(child):
            yield from chosen(child[0])
