"""The text of a shape in a PowerPoint 97 file. Codes are from MS-PPT."""

import struct
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from knowledge.readers.legacy.ole import Record, colour_at, u16, u32, units, whole
from knowledge.readers.model import PLAIN, Block, Look, Paragraph, Span
from knowledge.readers.numbering import SlideNumbering
from knowledge.readers.symbols import bullet

HEADER, _WIDE, _NARROW, _STYLES, _LINK, _LINK_RANGE = 3999, 4000, 4008, 4001, 4082, 4063
_WITH_BULLETS = (1, 7, 8)  # Kinds of text that the master gives bullets.

# The bits that announce each field, and its size, in the order of the fields.
_PARAGRAPH_FIELDS = (
    (0xF, 2), (0x80, 2), (0x10, 2), (0x40, 2), (0x20, 4), (0x800, 2), (0x1000, 2), (0x2000, 2), (0x4000, 2),
    (0x100, 2), (0x400, 2), (0x8000, 2), (0x100000, 0), (0x10000, 2), (0xE0000, 2), (0x200000, 2),
)  # fmt: skip
_TEXT_FIELDS = (
    (0xFFFF, 2), (0x10000, 2), (0x200000, 2), (0x400000, 2), (0x800000, 2), (0x20000, 2), (0x40000, 4), (0x80000, 2),
)  # fmt: skip
_NUMBER_FIELDS = ((0x800000, 2), (0x2000000, 2), (0x1000000, 4))
_LANGUAGE_FIELDS = ((1, 2), (2, 2), (4, 2), (0x40, 2), (0x20, 4))
_SCHEMES = dict(
    enumerate(
        """alphaLcPeriod alphaUcPeriod arabicParenR arabicPeriod romanLcParenBoth romanLcParenR romanLcPeriod
        romanUcPeriod alphaLcParenBoth alphaLcParenR alphaUcParenBoth alphaUcParenR arabicParenBoth arabicPlain
        romanUcParenBoth romanUcParenR ea1Plain ea1Period circleNum circleNum circleNum""".split()  # noqa: SIM905
    )
) | {26: "ea1Plain", 27: "ea1Period", 28: "arabicDbPlain", 29: "arabicDbPeriod"}


def paragraphs(
    atoms: Sequence[Record], numbers: memoryview | None, links: Mapping[int, str], fonts: Mapping[int, str]
) -> list[Block]:
    """`numbers` is the later addition that holds automatic numbering."""
    held = {atom.kind: atom.body for atom in atoms}
    text = units(held[_WIDE]) if _WIDE in held else bytes(held.get(_NARROW, b"")).decode("latin-1")
    of_paragraphs, of_text = _styles(held.get(_STYLES), len(text))
    paragraph_starts, run_starts = [start for start, *_ in of_paragraphs], [start for start, *_ in of_text]
    linked = list(_links(atoms, links))
    cuts = sorted({*run_starts, *(edge for start, end, _ in linked for edge in (start, end))})
    schemes, numbering = list(_schemes(numbers)), SlideNumbering()
    blocks: list[Block] = []
    start = 0
    for line in text.split("\r"):
        end = start + len(line)
        spans = []
        for first, last in pairwise([start, *cuts[bisect_right(cuts, start) : bisect_right(cuts, end - 1)], end]):
            look = _look(*of_text[bisect_right(run_starts, first) - 1][1:], fonts)
            url = next((url for a, b, url in linked if a <= first < b), "")
            spans.append(Span(whole(text[first:last]), look._replace(url=url)))
        _, depth, mask, fields = of_paragraphs[bisect_right(paragraph_starts, start) - 1]
        has_bullet = fields[0xF] & 1 if mask & 1 else HEADER in held and u32(held[HEADER]) in _WITH_BULLETS
        at = of_text[bisect_right(run_starts, start) - 1][2].get(0xFFFF, 0) >> 10 & 15
        scheme, first_number = schemes[at] if has_bullet and at < len(schemes) else (None, 1)
        if line.strip():
            sign = bullet(chr(fields.get(0x80, 45)), fonts.get(fields.get(0x10, -1), "")) if has_bullet else ""
            marker = numbering.next(depth, scheme, first_number) or sign
            blocks.append(Paragraph(spans, marker, depth if marker else 0))
        start = end + 1
    return blocks


def _fields(held: memoryview, at: int, layout: Sequence[tuple[int, int]]) -> tuple[int, dict[int, int], int]:
    """A mask and the fields that it announces, and where they end."""
    mask, found = u32(held, at), {}
    at += 4
    for bits, size in layout:
        if mask & bits:
            size = size or 2 + 4 * u16(held, at)
            found[bits] = int.from_bytes(held[at : at + min(size, 4)], "little")
            at += size
    return mask, found, at


def _styles(
    held: memoryview | None, length: int
) -> tuple[list[tuple[int, int, int, dict[int, int]]], list[tuple[int, int, dict[int, int]]]]:
    of_paragraphs: list[tuple[int, int, int, dict[int, int]]] = [(0, 0, 0, {})]
    of_text: list[tuple[int, int, dict[int, int]]] = [(0, 0, {})]
    at = start = 0
    while held and start <= length and at + 10 <= len(held):
        count, depth = struct.unpack_from("<IH", held, at)
        mask, fields, at = _fields(held, at + 6, _PARAGRAPH_FIELDS)
        of_paragraphs.append((start, depth, mask, fields))
        start += count
    start = 0
    while held and start <= length and at + 8 <= len(held):
        count = u32(held, at)
        mask, fields, at = _fields(held, at + 4, _TEXT_FIELDS)
        of_text.append((start, mask, fields))
        start += count
    return of_paragraphs, of_text


def _look(mask: int, fields: dict[int, int], fonts: Mapping[int, str]) -> Look:
    flags, rise = fields.get(0xFFFF, 0) & mask, fields.get(0x80000, 0)
    colour = fields.get(0x40000, 0).to_bytes(4, "little")
    return PLAIN._replace(
        struck=bool(fields.get(0xFFFF, 0) & 0x100),  # Only LibreOffice writes this.
        script="" if not rise else "super" if rise < 0x8000 else "sub",
        bold=bool(flags & 1),
        colour=colour_at(colour) if colour[3] == 0xFE else None,
        size=fields.get(0x20000),
        font=fonts.get(fields.get(0x10000, -1), ""),
    )


def _links(atoms: Sequence[Record], links: Mapping[int, str]) -> Iterator[tuple[int, int, str]]:
    for link, place in pairwise(atoms):
        if link.kind == _LINK and place.kind == _LINK_RANGE and (target := link.child(4083)):
            yield u32(place.body), u32(place.body, 4), links.get(u32(target.body, 4), "")


def _schemes(held: memoryview | None) -> Iterator[tuple[str | None, int]]:
    at = 0
    while held and at + 12 <= len(held):
        _, fields, at = _fields(held, at, _NUMBER_FIELDS)
        at = _fields(held, _fields(held, at, [(0x100000, 4)])[2], _LANGUAGE_FIELDS)[2]
        scheme = fields.get(0x1000000, 0x10003)
        yield _SCHEMES.get(scheme & 0xFFFF, "arabicPeriod") if fields.get(0x2000000) else None, scheme >> 16
