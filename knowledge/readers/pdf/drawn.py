"""What a page draws, from PDFium: its words, lines and fills, in the order of drawing."""

import ctypes
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from ctypes import byref
from dataclasses import dataclass, field
from itertools import pairwise, repeat
from math import hypot
from typing import Any

import pypdfium2.raw as pdfium

from knowledge.readers.model import Look
from knowledge.readers.pdf import calls
from knowledge.readers.pdf.geometry import Box, Matrix, around, moved, placed, then

RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_BOLD = re.compile("bold|black|heavy|cmbx|-w[6-9]", re.IGNORECASE)
_THICKEST_RULE = 3
_MOST_SEGMENTS = 20_000  # More is a drawing.
_NAME_SIZE = ctypes.c_ulong(200)
_OPTIONAL = "OC\0".encode("utf-16-le")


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
    slices: list[tuple[Box, int]] = field(default_factory=list)
    """Larger filled shapes that are not rectangles, with their colours."""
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
    walk.inside(map(calls.page_object, repeat(page.raw), range(pdfium.FPDFPage_CountObjects(page))), matrix, False)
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
        # PDFium writes its answers into these.
        self._floats, self._channels = (ctypes.c_float * 6)(), (ctypes.c_uint * 4)()
        self._to_floats = [byref(self._floats, 4 * at) for at in range(4)]
        self._to_channels = [byref(self._channels, 4 * at) for at in range(4)]
        self._name = ctypes.create_string_buffer(_NAME_SIZE.value)

    def inside(self, objects: Iterator[Any], outer: Matrix, is_optional: bool) -> None:
        for item in objects:
            self._layer += 1
            match calls.type_of(item):
                case pdfium.FPDF_PAGEOBJ_TEXT:
                    self._text(item, outer, is_optional)
                case pdfium.FPDF_PAGEOBJ_PATH:
                    self._path(item, outer)
                case pdfium.FPDF_PAGEOBJ_FORM:
                    inner = map(calls.form_object, repeat(item), range(calls.count_form_objects(item)))
                    self.inside(inner, self._matrix_of(item, outer), is_optional or self._is_optional(item))
                case kind:
                    self._drawn.fills.append(Fill(box := self._bounds(item, outer), self._layer))
                    self._drawn.pictures += [box] * (kind == pdfium.FPDF_PAGEOBJ_IMAGE)

    def _text(self, item: Any, outer: Matrix, is_optional: bool) -> None:
        a, b, c, d, _, baseline = self._matrix_of(item, outer)
        if b and abs(a) / 4 < abs(b) < 4 * abs(a):  # A diagonal watermark.
            return
        calls.font_size(item, self._floats)
        size = abs(self._floats[0] * (a * d - b * c) / (hypot(a, b) or 1))
        if (font := calls.font_of(item)) not in self._looks:
            pdfium.FPDFFont_GetBaseFontName(ctypes.cast(font, pdfium.FPDF_FONT), self._name, len(self._name))
            name = self._name.value.decode("latin-1")
            self._looks[font] = Look(bold=bool(_BOLD.search(name)), font=name)
        mode, (colour, alpha) = calls.render_mode(item), self._colour(item)
        look = self._looks[font]._replace(bold=True) if mode == 2 else self._looks[font]
        is_doubtful = is_optional or mode in (3, 7) or alpha < 30 or self._is_optional(item) or self._is_cut_off(item)
        self.inks[item.value] = Ink(
            look, round(size, 1), baseline, abs(b) > abs(a), self._layer, colour, is_doubtful, item
        )

    def _is_optional(self, item: Any) -> bool:
        for at in range(calls.count_marks(item)):
            calls.mark_name(calls.mark_of(item, at), self._name, _NAME_SIZE, byref(ctypes.c_ulong()))
            if self._name.raw.startswith(_OPTIONAL):
                self._name.value = b""
                return True
        return False

    def _is_cut_off(self, item: Any) -> bool:
        clip = calls.clip_of(item)
        if (last := calls.count_clips(clip) - 1) < 0 or calls.count_clip_segments(clip, last) < 3:
            return False
        x0, y0 = self._point(calls.clip_segment(clip, last, 0))
        x1, y1 = self._point(calls.clip_segment(clip, last, 2))
        calls.bounds_of(item, *self._to_floats)
        left, bottom, right, top = self._floats[:4]
        return (x0 <= left >= x1 or x0 >= right <= x1) or (y0 <= bottom >= y1 or y0 >= top <= y1)

    def _path(self, item: Any, outer: Matrix) -> None:
        drawn, (is_filled, is_stroked) = self._drawn, (ctypes.c_int(), ctypes.c_int())
        drawn.paths += 1
        calls.draw_mode(item, byref(is_filled), byref(is_stroked))
        count = calls.count_segments(item)
        self._segments += count
        if self._segments > _MOST_SEGMENTS:
            drawn.fills += [Fill(self._bounds(item, outer), self._layer)] * bool(is_filled.value)
            return
        colour, alpha = self._colour(item) if is_filled.value else (0, 0)
        for points in self._outlines(item, count, self._matrix_of(item, outer)):
            box = around(points)
            if min(box.width, box.height) < _THICKEST_RULE:
                drawn.rules += [box] * bool(is_stroked.value or alpha)
                continue
            sides = [around(pair) for pair in pairwise(points) if pair[0] != pair[1]]
            straight = [side for side in sides if min(side.width, side.height) < 0.5]
            is_small = max(box.width, box.height) < 20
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
            if alpha and not is_small and len(straight) < len(sides):
                drawn.slices.append((box, colour))
            if alpha:
                is_plain = alpha == 255 and len(straight) == len(sides) <= 4
                drawn.fills.append(Fill(box, self._layer, colour if is_plain else None))

    def _outlines(self, item: Any, count: int, matrix: Matrix) -> Iterator[list[tuple[float, float]]]:
        points: list[tuple[float, float]] = []
        for segment in map(calls.path_segment, repeat(item), range(count)):
            if points and calls.segment_type(segment) == pdfium.FPDF_SEGMENT_MOVETO:
                yield points
                points = []
            points.append(moved(matrix, *self._point(segment)))
        if points:
            yield points

    def _point(self, segment: Any) -> tuple[float, float]:
        calls.point_of(segment, self._floats, self._to_floats[1])
        return self._floats[0], self._floats[1]

    def _bounds(self, item: Any, outer: Matrix) -> Box:
        calls.bounds_of(item, *self._to_floats)
        return placed(outer, *self._floats[:4])

    def _colour(self, item: Any) -> tuple[int, int]:
        if not calls.fill_colour(item, *self._to_channels):
            return 0, 254
        red, green, blue, alpha = self._channels[:]
        return red << 16 | green << 8 | blue, alpha

    def _matrix_of(self, item: Any, outer: Matrix) -> Matrix:
        calls.matrix_of(item, self._floats)
        return then(self._floats[:], outer)


Glyph = tuple[str, float, float, float, float, Ink | None]
"""Its text, left, top, right and bottom. A space has no ink."""


def _glyphs(text: Any, count: int, drawn: Drawn, inks: dict[int | None, Ink]) -> Iterable[Glyph]:
    page, every = repeat(ctypes.cast(text.raw, calls.Handle)), range(count)
    stored = (ctypes.c_float * (4 * count))()
    sum(map(calls.box_of, page, every, map(byref, repeat(stored), range(0, 16 * count, 16))))
    values: Any = memoryview(stored).cast("B").cast("f")
    lefts, tops, rights, bottoms = (values[side::4].tolist() for side in range(4))
    a, b, c, d, e, f = drawn.matrix
    xs, ys = ((lefts, rights), (bottoms, tops)) if a else ((bottoms, tops), (lefts, rights))
    lefts, rights = (_along(side, a or c, e) for side in xs[:: int(a or c)])
    tops, bottoms = (_along(side, b or d, f) for side in ys[:: int(b or d)])
    characters = _characters(text, count)
    its_inks = list(map(inks.get, map(calls.object_of, page, every)))
    one_of_each = [*dict(zip(characters, every, strict=True)).values(), *every[::16]]
    has_unnamed = 1 in map(calls.is_unnamed, page, one_of_each)
    for at, is_unnamed in enumerate(map(calls.is_unnamed, page, every) if has_unnamed else ()):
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
            characters[at] = "" if found[0] in "\r\n" else "?" if calls.is_generated(text.raw, at) else " "
            its_inks[at] = None
    glyphs = zip(characters, lefts, tops, rights, bottoms, its_inks, strict=True)
    return _from_the_left(glyphs) if RIGHT_TO_LEFT.search("".join(characters)) else glyphs


def _along(places: list[float], direction: float, start: float) -> list[float]:
    if direction < 0:
        return [start - place for place in places]
    return [start + place for place in places] if start else places


def _characters(text: Any, count: int) -> list[str]:
    """In one call, unless that leaves some out or joins two, so that they no longer match their places."""
    held = (ctypes.c_ushort * (2 * count + 1))()
    length = pdfium.FPDFText_GetText(text, 0, count, held) - 1
    whole = bytes(held)[: 2 * length].decode("utf-16-le", "surrogatepass")
    if len(whole) == length == count and "\ufffe" not in whole:
        return list(whole)
    codes = map(calls.code_of, repeat(text.raw), range(count))
    return [chr(code) if code < 0x110000 else "\ufffd" for code in codes]


def _from_the_left(glyphs: Iterable[Glyph]) -> list[Glyph]:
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


def _words(glyphs: Iterable[Glyph]) -> Iterator[Word]:
    texts: list[str] = []
    edges: list[float] = []
    held: Ink | None = None
    word_top = word_right = word_bottom = 0.0
    space = next_space = ""
    for text, left, top, right, bottom, ink in glyphs:
        if ink is None:
            next_space = text if text == " " or (text == "?" and not next_space) else next_space
        elif (
            ink is held
            and not next_space
            and edges[-1] <= left < word_right + 0.15 * ink.size
            and (top == word_top or abs(top - word_top) < ink.size / 2)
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
