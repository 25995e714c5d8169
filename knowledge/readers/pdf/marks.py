"""What else on a page bears on its words: links, lines that strike them out, tick boxes and form fields."""

import ctypes
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import pypdfium2.raw as pdfium

from knowledge.readers.model import PLAIN
from knowledge.readers.pdf.drawn import Drawn, Fill, Ink, Word
from knowledge.readers.pdf.geometry import Bands, Box, around, moved, placed

_IN_FRONT = 10**9
_NOT_SHOWN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW
_MAY_COVER = (
    pdfium.FPDF_ANNOT_SQUARE, pdfium.FPDF_ANNOT_CIRCLE, pdfium.FPDF_ANNOT_POLYGON, pdfium.FPDF_ANNOT_HIGHLIGHT,
    pdfium.FPDF_ANNOT_INK, pdfium.FPDF_ANNOT_STAMP, pdfium.FPDF_ANNOT_FREETEXT,
)  # fmt: skip
_TICKABLE = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
_IS_PASSWORD = 1 << 13
_FARTHEST_LABEL = 250

Field = tuple[Box, str, str]
"""Its place, its name and what it shows."""


def change(drawn: Drawn, areas: Sequence[tuple[Box, Callable[[Word], None]]]) -> None:
    """Makes each area's change to the glyphs whose middles lie in it."""
    if not areas:
        return
    bands = Bands((box, (box, make)) for box, make in areas)
    words = []
    for word in drawn.words:
        found = list(bands.at(word.box))
        is_whole = all(box.left <= word.box.left + 1 and word.box.right - 1 <= box.right for box, _ in found)
        for part in [word] if is_whole else word.split():
            for box, make in found:
                if box.holds(*part.box.middle):
                    make(part)
            words.append(part)
    drawn.words = words


def annotate(page: Any, drawn: Drawn) -> list[Field]:
    """Applies the page's annotations. Returns those that have text of their own."""
    areas: list[tuple[Box, Callable[[Word], None]]] = []
    fields: list[Field] = []
    for at in range(pdfium.FPDFPage_GetAnnotCount(page)):
        note, place = pdfium.FPDFPage_GetAnnot(page, at), pdfium.FS_RECTF()
        if not pdfium.FPDFAnnot_GetFlags(note) & _NOT_SHOWN and pdfium.FPDFAnnot_GetRect(note, place):
            box, kind = (
                placed(drawn.matrix, place.left, place.bottom, place.right, place.top),
                pdfium.FPDFAnnot_GetSubtype(note),
            )
            if kind == pdfium.FPDF_ANNOT_LINK and (url := _address(page, note)):
                areas += ((each, _restyle(url=url)) for each in _stretches(note, drawn) or [box])
            elif kind in (pdfium.FPDF_ANNOT_STRIKEOUT, pdfium.FPDF_ANNOT_REDACT):
                areas += ((each, _restyle(struck=True)) for each in _stretches(note, drawn) or [box])
            elif kind == pdfium.FPDF_ANNOT_WIDGET and page.formenv:
                fields.append((box, *_field(page.formenv.raw, note)))
            elif kind == pdfium.FPDF_ANNOT_FREETEXT:
                fields.append((box, "", _text(pdfium.FPDFAnnot_GetStringValue, note, b"Contents")))
            if kind in _MAY_COVER:
                drawn.fills.append(Fill(box, _IN_FRONT))
        pdfium.FPDFPage_CloseAnnot(note)
    change(drawn, areas)
    return [each for each in fields if each[2].strip()]


def strike_out(drawn: Drawn) -> None:
    """A line that runs through the middle of words, and not much further. A table's rule goes on beyond them."""
    middles = {
        level + step
        for level in {round(word.ink.baseline - 0.35 * word.ink.size) for word in drawn.words}
        for step in (-2, -1, 0, 1, 2)
    }
    has_wide = any(len(word.glyphs) == 1 and word.glyphs[0] >= "\u3000" for word in drawn.words)
    has_large = any(word.ink.size > 14 for word in drawn.words)
    likely = [
        rule
        for rule in drawn.rules
        if (
            round(rule.middle[1]) in middles or (has_large and rule.width < drawn.size.width / 2)
            if rule.width > rule.height
            else has_wide
        )
    ]
    if not likely:
        return
    bands = Bands((word.box, word) for word in drawn.words)
    areas, struck = [], set()
    for rule in likely:
        x, y = rule.middle
        near = list(bands.at(rule.grown(0.1, 0.1)))
        if rule.width > rule.height:
            hit = [w for w in near if not w.ink.sideways and 0.15 < (w.ink.baseline - y) / (w.ink.size or 1) < 0.55]
            spans, ends = [(w.box.left, w.box.right) for w in hit], (rule.left, rule.right)
        else:
            hit = [
                w
                for w in near
                if len(w.glyphs) == 1 and not w.glyphs[0].isascii() and abs(w.box.middle[0] - x) < w.box.width / 5
            ]
            spans, ends = [(w.box.top, w.box.bottom) for w in hit], (rule.top, rule.bottom)
        if hit and min(spans)[0] - ends[0] < hit[0].ink.size > ends[1] - max(end for _, end in spans):
            struck.add(rule)
            reach = 0.6 * hit[0].ink.size
            areas.append(
                (rule.grown(0, reach) if rule.width > rule.height else rule.grown(reach / 2, 0), _restyle(struck=True))
            )
    drawn.rules = [rule for rule in drawn.rules if rule not in struck]
    change(drawn, areas)


def drawn_ticks(drawn: Drawn) -> list[Field]:
    """Small squares beside words, as a form has once it is printed."""
    # A browser fills the box that is ticked, and draws the tick on it.
    filled = [
        box
        for box in (*drawn.dots, *drawn.strokes)[:500]
        if any(
            box.holds(*each[:2]) and box.holds(*each[2:]) and 0.4 < each.width / box.width < 0.85
            for each in drawn.strokes[:500]
        )
    ]
    squares = [
        box
        for box in dict.fromkeys([*filled, *drawn.frames])
        if 5 < box.width < 17 and abs(box.width - box.height) < 1.5
    ]
    if not squares or len(squares) > 1000:
        return []
    words, strokes = Bands((word.box, word) for word in drawn.words), Bands((box, box) for box in drawn.strokes)
    dots = Bands((box, box) for box in drawn.dots)
    found: list[Field] = []
    for square in squares:
        inside = [word for word in words.at(square) if square.holds(*word.box.middle)]
        is_new = not any(other.holds(*square.middle) for other, *_ in found)
        if is_new and all("".join(word.glyphs) in "xX×✓✔✗✘✕レ4835" for word in inside):
            is_ticked = inside or any(square.holds(*stroke.middle) for stroke in strokes.at(square))
            is_ticked = is_ticked or any(dot.width < 0.85 * square.width for dot in dots.at(square))
            for word in inside:
                word.look = word.look._replace(hidden=True)
            found.append((square, "", "☒" if is_ticked else "☐"))
            drawn.rules = [
                rule
                for rule in drawn.rules
                if not square.grown(1, 1).holds(*rule[:2]) or not square.grown(1, 1).holds(*rule[2:])
            ]
    return found


def mark_circled(drawn: Drawn) -> None:
    """A Japanese form is answered by drawing a ring round one of the choices."""
    for ring in drawn.rings[:100]:
        inside = [
            part
            for word in drawn.words
            if word.box.meets(ring)
            for part in word.split()
            if ring.holds(*part.box.middle)
        ]
        if inside and ring.height < 3 * inside[0].ink.size:
            change(drawn, [(ring, lambda _: None)])
            first = next(word for word in drawn.words if ring.holds(*word.box.middle))
            first.glyphs[0] = f"◉{first.glyphs[0]}"


def fill_in(drawn: Drawn, fields: Sequence[Field]) -> None:
    """Puts each value among the words, beside its label."""
    for box, name, value in sorted(fields, key=lambda each: each[0].left):
        x, y = box.middle
        level = [
            (at, word)
            for at, word in enumerate(drawn.words)
            if box.top < word.box.middle[1] < box.bottom or word.box.top < y < word.box.bottom
        ]
        before = max(
            (each for each in level if each[1].box.middle[0] < x), key=lambda each: each[1].box.right, default=None
        )
        after = min(
            (each for each in level if each[1].box.middle[0] >= x), key=lambda each: each[1].box.left, default=None
        )
        if beside := before or after:
            at, ink = beside[0] + (beside is before), beside[1].ink
            place = Box(box.left, beside[1].box.top, box.right, beside[1].box.bottom)
        else:
            above = [
                (word.box.top, at)
                for at, word in enumerate(drawn.words)
                if word.box.top < y and word.box.left < box.right
            ]
            at, ink, place = (
                max(above, default=(0, -1))[1] + 1,
                Ink(PLAIN, drawn.words[-1].ink.size if drawn.words else 10, box.bottom),
                box,
            )
            value = f"{name}: {value}" if name else value
        drawn.words.insert(at, Word([" ".join(value.split())], [place.left], place, ink, PLAIN, " "))
        if after and at + 1 < len(drawn.words):
            drawn.words[at + 1].space = " "


def _restyle(**changes: Any) -> Callable[[Word], None]:
    def make(word: Word) -> None:
        word.look = word.look._replace(**changes)

    return make


def _stretches(note: Any, drawn: Drawn) -> list[Box]:
    def corners() -> Iterator[Box]:
        for at in range(pdfium.FPDFAnnot_CountAttachmentPoints(note)):
            pdfium.FPDFAnnot_GetAttachmentPoints(note, at, quad := pdfium.FS_QUADPOINTSF())
            yield around(moved(drawn.matrix, getattr(quad, f"x{n}"), getattr(quad, f"y{n}")) for n in "1234")

    return list(corners())


def _address(page: Any, note: Any) -> str:
    action, held = pdfium.FPDFLink_GetAction(pdfium.FPDFAnnot_GetLink(note)), ctypes.create_string_buffer(4000)
    pdfium.FPDFAction_GetURIPath(page.pdf, action, held, len(held))
    return held.value.decode(errors="replace")


def _field(form: Any, note: Any) -> tuple[str, str]:
    name = _text(pdfium.FPDFAnnot_GetFormFieldAlternateName, form, note) or _text(
        pdfium.FPDFAnnot_GetFormFieldName, form, note
    )
    value = _text(pdfium.FPDFAnnot_GetFormFieldValue, form, note) or _text(pdfium.FPDFAnnot_GetStringValue, note, b"V")
    kind = pdfium.FPDFAnnot_GetFormFieldType(form, note)
    if kind in _TICKABLE:
        return name, "☐" if (_text(pdfium.FPDFAnnot_GetStringValue, note, b"AS") or value) in ("", "Off") else "☒"
    if kind in (pdfium.FPDF_FORMFIELD_COMBOBOX, pdfium.FPDF_FORMFIELD_LISTBOX):
        chosen = (
            at
            for at in range(pdfium.FPDFAnnot_GetOptionCount(form, note))
            if pdfium.FPDFAnnot_IsOptionSelected(form, note, at)
        )
        return name, ", ".join(_text(pdfium.FPDFAnnot_GetOptionLabel, form, note, at) for at in chosen) or value
    return name, "" if kind >= 0 and pdfium.FPDFAnnot_GetFormFieldFlags(form, note) & _IS_PASSWORD else value


def _text(get: Any, *arguments: Any) -> str:
    held = (ctypes.c_ushort * (get(*arguments, None, 0) // 2 + 1))()
    get(*arguments, held, 2 * len(held))
    return bytes(held).decode("utf-16-le", "replace").rstrip("\0")
