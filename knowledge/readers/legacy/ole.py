"""The container of DOC, XLS, PPT and MSG files, and the records of their drawings."""

import io
import struct
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import olefile

from knowledge.readers import limits
from knowledge.readers.model import Block, Content

SHAPE, SHAPE_GROUP = 0xF004, 0xF003


class Storage:
    def __init__(self, data: bytes) -> None:
        self.file = olefile.OleFileIO(io.BytesIO(data))

    def stream(self, path: str) -> bytes:
        """Empty if there is none."""
        if not self.file.exists(path):
            return b""
        limits.check_size(self.file.get_size(path))
        return bytes(self.file.openstream(path).read())

    def content(self, blocks: Iterable[Block]) -> Content:
        """With what the file's properties say."""
        name = "\x05SummaryInformation"
        said = self.file.getproperties(name, convert_time=True, no_conversion=[10]) if self.file.exists(name) else {}
        title = said.get(2, "")
        if isinstance(title, bytes):
            title = title.decode(code_page(said.get(1, 1252) & 0xFFFF), "replace")
        return Content(blocks, str(title).strip("\0"), saved=said.get(13))


def code_page(number: int) -> str:
    named = {65001: "utf-8", 1200: "utf-16-le", 10000: "mac-roman", 20127: "cp1252", 28591: "cp1252", 51932: "euc-jp"}
    known = (437, 850, 852, 866, 874, 932, 936, 949, 950, *range(1250, 1259))
    return named.get(number) or (
        "cp932" if number in (50220, 50221, 50222) else f"cp{number}" if number in known else "cp1252"
    )


def u16(data: bytes | memoryview, at: int = 0) -> int:
    return int(struct.unpack_from("<H", data, at)[0])


def u32(data: bytes | memoryview, at: int = 0) -> int:
    return int(struct.unpack_from("<I", data, at)[0])


def wide(data: bytes | memoryview) -> str:
    return bytes(data).decode("utf-16-le", "replace")


def units(data: bytes | memoryview) -> str:
    """One character for each two bytes, as these formats count them. `whole` puts surrogate pairs together again."""
    text = bytes(data).decode("utf-16-le", "surrogatepass")
    return text if 2 * len(text) == len(data) else "".join(map(chr, struct.unpack(f"<{len(data) // 2}H", data)))


def whole(text: str) -> str:
    return text if text.isascii() else text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore")


def colour_at(data: bytes | memoryview, at: int = 0) -> int:
    return int.from_bytes(data[at : at + 3], "big")


class Record(NamedTuple):
    kind: int
    instance: int
    body: memoryview
    is_container: bool

    def children(self, kind: int | None = None) -> Iterator["Record"]:
        return (child for child in records(self.body) if kind in (None, child.kind))

    def child(self, kind: int) -> "Record | None":
        return next(self.children(kind), None)

    def descendants(self, kind: int) -> Iterator["Record"]:
        for child in self.children():
            if child.kind == kind:
                yield child
            elif child.is_container:
                yield from child.descendants(kind)


def records(data: bytes | memoryview, at: int = 0) -> Iterator[Record]:
    view = memoryview(data)
    while at + 8 <= len(view):
        head, kind, size = struct.unpack_from("<HHI", view, at)
        if at + 8 + size > len(view):
            raise ValueError("A record is cut short")
        yield Record(kind, head >> 4, view[at + 8 : at + 8 + size], head & 15 == 15)
        at += 8 + size


def shape_settings(shape: Record) -> dict[int, int]:
    tables = (table for table in shape.children() if table.kind in (0xF00B, 0xF122))
    return {
        u16(table.body, 6 * at) & 0x3FFF: u32(table.body, 6 * at + 2)
        for table in tables
        for at in range(table.instance)
    }


def is_hidden_shape(shape: Record) -> bool:
    return shape_settings(shape).get(0x3BF, 0) & 0x20002 == 0x20002
