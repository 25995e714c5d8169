"""What a page draws, from PDFium: its words, lines and fills, in the order of drawing."""

import ctypes
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise, repeat
from math import hypot
from typing import Any

import pypdfium2.raw as pdfium

from knowledge.readers.model import Look
from knowledge.readers.pdf.geometry import Box, Matrix, around, moved, placed, then

RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_BOLD = re.compile("bold|black|heavy|cmbx|-w[6-9]", re.IGNORECASE)
_THICKEST_RULE = 3
_MOST_SEGMENTS = 20_000  # More is a drawing.
_POINTER, _INT = ctypes.c_void_p, ctypes.c_int


def _quick(function: Any, result: Any, *arguments: Any) -> Any:
    """With plain addresses, which makes a call for each character affordable."""
    return ctypes.cast(function, ctypes.CFUNCTYPE(result, *arguments))


_code_of = _quick(pdfium.FPDFText_GetUnicode, ctypes.c_uint, _POINTER, _INT)
_object_of = _quick(pdfium.FPDFText_GetTextObject, _POINTER, _POINTER, _INT)
_box_of = _quick(pdfium.FPDFText_GetLooseCharBox, _INT, _POINTER, _INT, _POINTER)
_is_unnamed = _quick(pdfium.FPDFText_HasUnicodeMapError, _INT, _POINTER, _INT)
_font_of = _quick(pdfium.FPDFTextObj_GetFont, _POINTER, _POINTER)


@dataclass(slots=True)
class Ink:
    """How a stretch of text is drawn."""

    look: Look
    size: float
    baseline: float
    sideways: bool = False
    layer: int = 0
    """Later ones are drawn over earlier ones."""
    colour: int = 0
    is_doubtful: bool = False
    """It may not show: it is transparent, cut off, or in a layer that can be switched off."""
    handle: Any = None


@dataclass(slots=True)
class Word:
    glyphs: list[str]
    edges: list[float]
    """Where each glyph starts."""
    box: Box
    ink: Ink
    look: Look
    space: str = ""
    """What comes before it: " " for a space, "?" for a gap that PDFium takes for one."""

    def split(self) -> list["Word"]:
        spans = pairwise([*self.edges, self.box.right])
        return [
            Word(
                [glyph],
                [left],
                Box(left, self.box.top, right, self.box.bottom),
                self.ink,
                self.look,
                self.space * (not at),
            )
            for at, (glyph, (left, right)) in enumerate(zip(self.glyphs, spans, strict=True))
        ]


@dataclass(frozen=True, slots=True)
class Fill:
    box: Box
    layer: int
    colour: int | None = None
    """None unless it is a plain opaque rectangle."""


@dataclass
class Drawn:
    size: Box
    matrix: Matrix
    """From the file's coordinates to ours, in which most of the text is upright."""
    turns: int
    words: list[Word] = field(default_factory=list)
    rules: list[Box] = field(default_factory=list)
    fills: list[Fill] = field(default_factory=list)
    pictures: list[Box] = field(default_factory=list)
    strokes: list[Box] = field(default_factory=list)
    """Small slanted or curved ones, such as a tick."""
    frames: list[Box] = field(default_factory=list)
    """Small outlines, such as a tick box."""
    dots: list[Box] = field(default_factory=list)
    """Small filled squares and circles."""
    rings: list[Box] = field(default_factory=list)
    paths: int = 0
    unnamed: int = 0


def drawn_on(page: Any) -> Drawn:
    text = page.get_textpage()
    count = max(text.count_chars(), 0)
    turns = _turns(text, count) if count else page.get_rotation() // 90
    x0, y0, x1, y1 = page.get_bbox()
    matrix: Matrix = ((1, 0, 0, -1, -x0, y1), (0, 1, 1, 0, -y0, -x0), (-1, 0, 0, 1, x1, -y0), (0, -1, -1, 0, y1, x1))[
        turns
    ]
    drawn = Drawn(placed(matrix, x0, y0, x1, y1), matrix, turns)
    walk = _Walk(drawn)
    walk.inside(
        (pdfium.FPDFPage_GetObject(page, at) for at in range(pdfium.FPDFPage_CountObjects(page))), matrix, False
    )
    drawn.words = list(_words(_glyphs(text, count, drawn, walk.inks)))
    # PDFium puts what starts at one height in order from the left, and vertical writing goes from the right.
    if any(one.ink is other.ink and other.box.top > one.box.middle[1] for one, other in pairwise(drawn.words)):
        drawn.words.sort(key=lambda word: word.ink.layer)
    return drawn


def _turns(text: Any, count: int) -> int:
    matrix, found = pdfium.FS_MATRIX(), Counter[int]()
    for at in range(0, count, count // 40 + 1):
        if not pdfium.FPDFText_IsGenerated(text, at) and pdfium.FPDFText_GetMatrix(text, at, matrix):
            found[(0 if matrix.a > 0 else 2) if abs(matrix.a) >= abs(matrix.b) else (1 if matrix.b > 0 else 3)] += 1
    return max(found, key=found.__getitem__, default=0)


class _Walk:
    def __init__(self, drawn: Drawn) -> None:
        self.inks: dict[int | None, Ink] = {}
        self._drawn = drawn
        self._layer = 0
        self._segments = 0
        self._looks: dict[int, Look] = {}
        self._floats = [ctypes.c_float() for _ in range(4)]
        self._channels = [ctypes.c_uint() for _ in range(4)]
        self._matrix = pdfium.FS_MATRIX()

    def inside(self, objects: Iterator[Any], outer: Matrix, is_optional: bool) -> None:
        for item in objects:
            self._layer += 1
            match pdfium.FPDFPageObj_GetType(item):
                case pdfium.FPDF_PAGEOBJ_TEXT:
                    self._text(item, outer, is_optional)
                case pdfium.FPDF_PAGEOBJ_PATH:
                    self._path(item, outer)
                case pdfium.FPDF_PAGEOBJ_FORM:
                    inner = (
                        pdfium.FPDFFormObj_GetObject(item, at) for at in range(pdfium.FPDFFormObj_CountObjects(item))
                    )
                    self.inside(inner, self._matrix_of(item, outer), is_optional or _is_optional(item))
                case kind:
                    self._drawn.fills.append(Fill(box := self._bounds(item, outer), self._layer))
                    self._drawn.pictures += [box] * (kind == pdfium.FPDF_PAGEOBJ_IMAGE)

    def _text(self, item: Any, outer: Matrix, is_optional: bool) -> None:
        a, b, c, d, _, baseline = self._matrix_of(item, outer)
        level, upright = sorted((abs(a), abs(b)))
        if level > upright / 4:  # A diagonal watermark.
            return
        pdfium.FPDFTextObj_GetFontSize(item, self._floats[0])
        size = abs(self._floats[0].value) * (abs(a * d - b * c) / (hypot(a, b) or 1))
        address = ctypes.addressof(item.contents)
        if (font := _font_of(address)) not in self._looks:
            name = ctypes.create_string_buffer(200)
            pdfium.FPDFFont_GetBaseFontName(ctypes.cast(font, pdfium.FPDF_FONT), name, len(name))
            self._looks[font] = Look(
                bold=bool(_BOLD.search(name.value.decode("latin-1"))), font=name.value.decode("latin-1")
            )
        mode, (colour, alpha) = pdfium.FPDFTextObj_GetTextRenderMode(item), self._colour(item)
        look = self._looks[font]._replace(bold=True) if mode == 2 else self._looks[font]
        is_doubtful = is_optional or mode in (3, 7) or alpha < 30 or _is_optional(item) or self._is_cut_off(item, outer)
        self.inks[address] = Ink(
            look, round(size, 1), baseline, abs(b) > abs(a), self._layer, colour, is_doubtful, item
        )

    def _is_cut_off(self, item: Any, outer: Matrix) -> bool:
        clip = pdfium.FPDFPageObj_GetClipPath(item)
        if (last := pdfium.FPDFClipPath_CountPaths(clip) - 1) < 0 or pdfium.FPDFClipPath_CountPathSegments(
            clip, last
        ) < 3:
            return False
        one, other = (self._point(pdfium.FPDFClipPath_GetPathSegment(clip, last, at)) for at in (0, 2))
        return not placed(outer, *one, *other).meets(self._bounds(item, outer))

    def _path(self, item: Any, outer: Matrix) -> None:
        drawn, (is_filled, is_stroked) = self._drawn, (ctypes.c_int(), ctypes.c_int())
        drawn.paths += 1
        pdfium.FPDFPath_GetDrawMode(item, is_filled, is_stroked)
        count = pdfium.FPDFPath_CountSegments(item)
        self._segments += count
        if self._segments > _MOST_SEGMENTS:
            drawn.fills += [Fill(self._bounds(item, outer), self._layer)] * bool(is_filled.value)
            return
        colour, alpha = self._colour(item) if is_filled.value else (0, 0)
        for points in self._outlines(item, count, self._matrix_of(item, outer)):
            box = around(points)
            sides = [around(pair) for pair in pairwise(points) if pair[0] != pair[1]]
            straight = [side for side in sides if min(side.width, side.height) < 0.5]
            is_small = max(box.width, box.height) < 20
            if min(box.width, box.height) < _THICKEST_RULE:
                drawn.rules += [box] * bool(is_stroked.value or alpha)
                continue
            if is_stroked.value and len(sides) != 12:
                drawn.rules += (side for side in straight if max(side.width, side.height) > _THICKEST_RULE)
            # The points that steer the curves of a circle, or of a round corner, lie along straight sides too.
            is_regular = len(straight) == len(sides) >= 4
            is_hollow = is_stroked.value and (not alpha or colour > 0xE0E0E0)
            if is_small and is_regular:
                (drawn.frames if is_hollow else drawn.dots).append(box)
            elif is_small:
                drawn.strokes.append(box)
            if is_stroked.value and not alpha and len(sides) == 12 and box.width < 200 and box.height < 50:
                drawn.rings.append(box)
            if alpha:
                is_plain = alpha == 255 and len(straight) == len(sides) <= 4
                drawn.fills.append(Fill(box, self._layer, colour if is_plain else None))

    def _outlines(self, item: Any, count: int, matrix: Matrix) -> Iterator[list[tuple[float, float]]]:
        points: list[tuple[float, float]] = []
        for segment in (pdfium.FPDFPath_GetPathSegment(item, at) for at in range(count)):
            if points and pdfium.FPDFPathSegment_GetType(segment) == pdfium.FPDF_SEGMENT_MOVETO:
                yield points
                points = []
            points.append(moved(matrix, *self._point(segment)))
        if points:
            yield points

    def _point(self, segment: Any) -> tuple[float, float]:
        x, y = self._floats[:2]
        pdfium.FPDFPathSegment_GetPoint(segment, x, y)
        return x.value, y.value

    def _bounds(self, item: Any, outer: Matrix) -> Box:
        pdfium.FPDFPageObj_GetBounds(item, *self._floats)
        return placed(outer, *(each.value for each in self._floats))

    def _colour(self, item: Any) -> tuple[int, int]:
        if not pdfium.FPDFPageObj_GetFillColor(item, *self._channels):
            return 0, 254
        red, green, blue, alpha = self._channels
        return red.value << 16 | green.value << 8 | blue.value, alpha.value

    def _matrix_of(self, item: Any, outer: Matrix) -> Matrix:
        pdfium.FPDFPageObj_GetMatrix(item, own := self._matrix)
        return then((own.a, own.b, own.c, own.d, own.e, own.f), outer)


def _is_optional(item: Any) -> bool:
    for at in range(pdfium.FPDFPageObj_CountMarks(item)):
        name, length = (ctypes.c_ushort * 4)(), ctypes.c_ulong()
        pdfium.FPDFPageObjMark_GetName(pdfium.FPDFPageObj_GetMark(item, at), name, 8, length)
        if bytes(name) == "OC\0\0".encode("utf-16-le"):
            return True
    return False


Glyph = tuple[str, float, float, float, float, Ink | None]
"""Its text, left, top, right and bottom. A space has no ink."""


def _glyphs(text: Any, count: int, drawn: Drawn, inks: dict[int | None, Ink]) -> list[Glyph]:
    address, every = ctypes.addressof(text.raw.contents), range(count)
    stored = (ctypes.c_float * (4 * count))()
    start = ctypes.addressof(stored)
    sum(map(_box_of, repeat(address), every, range(start, start + 16 * count, 16)))
    values = stored[:]
    lefts, tops, rights, bottoms = (values[side::4] for side in range(4))
    a, b, c, d, e, f = drawn.matrix
    xs, ys = ((lefts, rights), (bottoms, tops)) if a else ((bottoms, tops), (lefts, rights))
    lefts, rights = ([(a or c) * x + e for x in side] for side in xs[:: int(a or c)])
    tops, bottoms = ([(b or d) * y + f for y in side] for side in ys[:: int(b or d)])
    characters = [chr(code) if code < 0x110000 else "\ufffd" for code in map(_code_of, repeat(address), every)]
    its_inks = list(map(inks.get, map(_object_of, repeat(address), every)))
    one_of_each = [*dict(zip(characters, every, strict=True)).values(), *every[::16]]
    has_unnamed = 1 in map(_is_unnamed, repeat(address), one_of_each)
    for at, is_unnamed in enumerate(map(_is_unnamed, repeat(address), every) if has_unnamed else ()):
        if (
            is_unnamed == 1
            and (ink := its_inks[at])
            and not re.search("(?i)ding|symbol|^cm|[+]cm", ink.look.font)
            and characters[at] != " "
        ):
            characters[at] = "\ufffd"
            drawn.unnamed += 1
    for found in re.finditer("[\\s\x02\xad\ufffe]", "".join(characters)):
        at = found.start()
        if not found[0].isspace():  # A hyphen at the end of a line.
            characters[at] = "-"
        else:
            characters[at] = "" if found[0] in "\r\n" else "?" if pdfium.FPDFText_IsGenerated(text, at) else " "
            its_inks[at] = None
    glyphs = [
        g for g in zip(characters, lefts, tops, rights, bottoms, its_inks, strict=True) if g[5] or g[0] in (" ", "?")
    ]
    return _from_the_left(glyphs) if RIGHT_TO_LEFT.search("".join(characters)) else glyphs


def _from_the_left(glyphs: list[Glyph]) -> list[Glyph]:
    """Writers draw Hebrew and Arabic in either direction. Only the places can be trusted."""
    lines: list[list[Glyph]] = []
    for glyph in (each for each in glyphs if each[5] or each[0] == " "):
        last = lines[-1][-1] if lines else None
        if last and last[1:] == glyph[1:]:  # One glyph for several letters, which PDFium turns round with the rest.
            lines[-1][-1] = (glyph[0] + last[0] if RIGHT_TO_LEFT.match(glyph[0]) else last[0] + glyph[0], *last[1:])
        elif last and last[2] < glyph[4] - 2 and glyph[2] < last[4] - 2 and abs(last[4] - glyph[4]) < 6:
            lines[-1].append(glyph)
        else:
            lines.append([glyph])
    return [glyph for line in lines for glyph in sorted(line, key=lambda each: each[1] + each[3])]


def _words(glyphs: list[Glyph]) -> Iterator[Word]:
    texts: list[str] = []
    edges: list[float] = []
    held: Ink | None = None
    word_top = word_right = word_bottom = 0.0
    space = next_space = ""
    for text, left, top, right, bottom, ink in glyphs:
        if ink is None:
            next_space = next_space if next_space == " " else text
        elif (
            ink is held
            and not next_space
            and edges[-1] <= left < word_right + 0.15 * ink.size
            and abs(top - word_top) < ink.size / 2
        ):
            texts.append(text)
            edges.append(left)
            word_right = right
        else:
            if held:
                yield Word(texts, edges, Box(edges[0], word_top, word_right, word_bottom), held, held.look, space)
            texts, edges, held, space, next_space = [text], [left], ink, next_space, ""
            word_top, word_right, word_bottom = top, right, bottom
    if held:
        yield Word(texts, edges, Box(edges[0], word_top, word_right, word_bottom), held, held.look, space)
