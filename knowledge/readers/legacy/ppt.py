"""PPT, from PowerPoint 97 on. Codes are from MS-PPT."""

import struct
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace

from knowledge.readers import limits
from knowledge.readers.causes import Cause
from knowledge.readers.document import Unreadable
from knowledge.readers.legacy.ole import (
    SHAPE,
    SHAPE_GROUP,
    Record,
    Storage,
    colour_at,
    is_hidden_shape,
    records,
    shape_settings,
    u16,
    u32,
    wide,
)
from knowledge.readers.legacy.ppt_text import HEADER, paragraphs
from knowledge.readers.model import Block, Cell, Content, Margins, Table
from knowledge.readers.slides import Box, Shape, slide_blocks, within

_SLIDE_LIST, _SLIDE_ENTRY, _TEXT_IN_LIST, _TEXT, _EXTRAS, _OBJECT = 4080, 1011, 3998, 0xF00D, 0xF011, 3009
_ON_EVERY_SLIDE = {4056, 4087, 4088, 4089, 4090}  # Its number, date, header and footer.
_ENCRYPTED = 0xF3D1C4DF


def read_ppt(data: bytes) -> Content:
    storage = Storage(data)
    return storage.content(list(_Deck(storage).slides()))


class _Deck:
    def __init__(self, storage: Storage) -> None:
        user, self._stream = storage.stream("Current User"), storage.stream("PowerPoint Document")
        if u32(user, 12) == _ENCRYPTED:
            raise Unreadable("password")
        self._offsets = _latest_offsets(self._stream, u32(user, 16))
        self._document = self._stored(u32(self._stream, u32(user, 16) + 24))
        self._links = {
            u32(link.body, 8): wide(text.body)
            for link in self._document.descendants(4055)
            for text in link.children(4026)
            if text.instance == 1
        }
        self._fonts = {
            font.instance: wide(font.body[:64]).partition("\0")[0] for font in self._document.descendants(4023)
        }

    def slides(self) -> Iterator[Block]:
        width, height = struct.unpack_from("<ii", next(self._document.children(1001)).body)
        listed = self._listed(0)
        limits.check_count(len(listed), limits.MOST_PAGES, "too_many_slides")
        notes = {u32(entry.body, 12): (entry, texts) for entry, texts in self._listed(2)}
        for at, (entry, texts) in enumerate(listed, 1):
            slide = self._stored(u32(entry.body))
            if any(u16(show.body, 10) & 4 for show in slide.children(1017)):
                continue
            its = notes.get(u32(next(slide.children(1007)).body, 16))
            said = (
                [block for shape in self._shapes_on(self._stored(u32(its[0].body)), its[1]) for block in shape.blocks]
                if its
                else []
            )
            yield from slide_blocks(
                at, list(self._shapes_on(slide, texts)), (width, height), said, self._background(slide)
            )
            for master, _ in self._listed(1):
                if u32(master.body, 12) == u32(next(slide.children(1007)).body, 12):
                    own = (
                        shape
                        for shape in self._stored(u32(master.body)).descendants(SHAPE)
                        if not any(each.child(3011) for each in shape.children(_EXTRAS))
                        and not is_hidden_shape(shape)
                        and shape.child(_TEXT)
                    )
                    yield Margins([block for shape in own for block in self._shape(shape, []).blocks])

    def _stored(self, name: int) -> Record:
        return next(records(self._stream, self._offsets[name]))

    def _listed(self, kind: int) -> list[tuple[Record, list[list[Record]]]]:
        """Each slide, with the texts of its placeholders."""
        found: list[tuple[Record, list[list[Record]]]] = []
        for atom in (
            atom for each in self._document.children(_SLIDE_LIST) if each.instance == kind for atom in each.children()
        ):
            if atom.kind == _SLIDE_ENTRY:
                found.append((atom, []))
            elif atom.kind == HEADER:
                found[-1][1].append([atom])
            elif found and found[-1][1]:
                found[-1][1][-1].append(atom)
        return found

    def _background(self, slide: Record) -> int | None:
        """Known only if the slide or its master is one plain colour, with nothing drawn on the master."""
        atom = next(slide.children(1007)).body
        masters = (
            self._stored(u32(entry.body)) for entry, _ in self._listed(1) if u32(entry.body, 12) == u32(atom, 12)
        )
        if (master := next(masters, None)) is None:
            return None
        drawn = [shape for group in master.descendants(SHAPE_GROUP) for shape in group.descendants(SHAPE)][1:]
        if any(not shape.child(_TEXT) or shape_settings(shape).get(0x1BF, 0) & 0x10 for shape in drawn):
            return None
        owner = master if u16(atom, 20) & 4 else slide
        return next(
            (_fill(shape_settings(shape)) for each in owner.descendants(0xF002) for shape in each.children(SHAPE)), None
        )

    def _shapes_on(self, slide: Record, texts: list[list[Record]]) -> Iterator[Shape]:
        for everything in slide.descendants(SHAPE_GROUP):
            yield from self._members(everything, texts)

    def _members(self, group: Record, texts: list[list[Record]]) -> Iterator[Shape]:
        for item in list(group.children())[1:]:
            head = item if item.kind == SHAPE else item.child(SHAPE)
            if head is None or is_hidden_shape(head):
                continue
            if item.kind == SHAPE:
                yield self._shape(item, texts)
                continue
            members = list(self._members(item, texts))
            if shape_settings(head).get(0x39F, 0) & 1:
                yield Shape(_box(head), [_table(members)], is_painted=True)
            else:
                inner = head.child(0xF009)
                yield from (replace(each, box=_placed(each.box, inner, _box(head))) for each in members)

    def _shape(self, shape: Record, texts: list[list[Record]]) -> Shape:
        atoms = [atom for text in shape.children(_TEXT) for atom in text.children()]
        if atoms and atoms[0].kind == _TEXT_IN_LIST:
            atoms = texts[u32(atoms[0].body)]
        extras, settings = shape.child(_EXTRAS), shape_settings(shape)
        numbers = (atom.body for blob in (extras.descendants(5003) if extras else ()) for atom in blob.children(4012))
        blocks = paragraphs(atoms, next(numbers, None), self._links, self._fonts)
        if len(blocks) == 1 and any(atom.kind in _ON_EVERY_SLIDE for atom in atoms):
            blocks = []
        if extras and extras.child(_OBJECT):
            blocks.append(Cause("embedded"))
        elif 0x104 in settings:
            blocks.append(Cause("pictures"))
        is_title = bool(atoms) and atoms[0].kind == HEADER and u32(atoms[0].body) in (0, 6)
        is_filled = bool(settings.get(0x1BF, 0) & 0x10)
        fill = _fill(settings) if is_filled else None
        is_rectangle = next(shape.children(0xF00A)).instance in (1, 202)
        covers = fill is not None and is_rectangle and not (extras and extras.child(4116))
        return Shape(_box(shape), blocks, is_title, fill, covers, is_filled or 0x104 in settings)


def _latest_offsets(stream: bytes, edit: int) -> dict[int, int]:
    """Each save may add new versions of slides and leave the old ones in the file."""
    offsets: dict[int, int] = {}
    seen = set()
    while edit and edit not in seen:
        seen.add(edit)
        directory, at = next(records(stream, u32(stream, edit + 20))).body, 0
        while at < len(directory):
            count, first = divmod(u32(directory, at), 1 << 20)
            for step in range(count):
                offsets.setdefault(first + step, u32(directory, at + 4 + 4 * step))
            at += 4 + 4 * count
        edit = u32(stream, edit + 16)
    return offsets


def _fill(settings: dict[int, int]) -> int | None:
    colour = settings.get(0x181, 0xFFFFFF).to_bytes(4, "little")
    is_plain = not settings.get(0x180) and settings.get(0x182, 0x10000) == 0x10000 and not colour[3] & 0x19
    return colour_at(colour) if is_plain else None


def _box(shape: Record) -> Box | None:
    anchor = shape.child(0xF00F) or shape.child(0xF010)
    if anchor is None:
        return None
    a, b, right, bottom = struct.unpack_from("<4h" if len(anchor.body) == 8 else "<4i", anchor.body)
    return (a, b, right, bottom) if anchor.kind == 0xF00F else (b, a, right, bottom)


def _placed(box: Box | None, inner: Record | None, outer: Box | None) -> Box | None:
    return within(box, struct.unpack_from("<4i", inner.body), outer) if box and inner and outer else outer


def _table(members: list[Shape]) -> Table:
    """A table is a group of boxes and lines."""
    boxes = [
        (shape.box, shape)
        for shape in members
        if shape.box and shape.box[0] < shape.box[2] and shape.box[1] < shape.box[3]
    ]
    lefts, tops = (sorted({box[side] for box, _ in boxes}) for side in (0, 1))
    cells = {}
    for (left, top, right, bottom), shape in boxes:
        r, c = bisect_left(tops, top), bisect_left(lefts, left)
        is_set_off = r == 0 and shape.fill not in {other.fill for box, other in boxes[-len(lefts) :] if box[1] != top}
        cells[r, c] = Cell(
            shape.blocks,
            max(bisect_left(tops, bottom - 2) - r, 1),
            max(bisect_left(lefts, right - 2) - c, 1),
            is_set_off,
        )
    return Table(cells)
