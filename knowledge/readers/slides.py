"""What a person sees of a slide's shapes, in any format."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from knowledge.readers.inline import lines_of
from knowledge.readers.model import Block, Paragraph, Span

Box = tuple[float, float, float, float]
"""Left, top, right and bottom."""
_MOST_COMPARED = 500


@dataclass(frozen=True)
class Shape:
    box: Box | None
    blocks: Sequence[Block]
    is_title: bool = False
    fill: int | None = None
    """Its colour, if it is a plain opaque rectangle."""
    covers: bool = False
    """It is an opaque rectangle."""
    is_painted: bool = False
    """It has a fill of any kind, or is a picture."""


def slide_blocks(
    number: int, shapes: Sequence[Shape], size: tuple[float, float], notes: Sequence[Block], background: int | None
) -> list[Block]:
    """`shapes` go from the back to the front. `background` is None unless it is one known colour."""
    seen = [
        _against(shape, shapes[:at][-_MOST_COMPARED:], background)
        for at, shape in enumerate(shapes)
        if shape.blocks and _is_in_view(shape, shapes[at + 1 : at + _MOST_COMPARED], size)
    ]
    title = next((shape for shape in seen if shape.is_title), None)
    words = [p.inlines for p in title.blocks if isinstance(p, Paragraph) and lines_of(p.inlines)] if title else []
    body = [*(block for shape in _in_order([s for s in seen if s is not title]) for block in shape.blocks)]
    said = [block for block in notes if isinstance(block, Paragraph) and lines_of(block.inlines)]
    body += (replace(block, marker="(Notes)") for block in said)
    if not words and all(isinstance(block, Paragraph) and not lines_of(block.inlines) for block in body):
        return []
    named = [inline for inlines in words for inline in (*inlines, Span("\v"))]
    return [Paragraph([Span(f"Slide {number}: " if words else f"Slide {number}"), *named], level=1), *body]


def _is_in_view(shape: Shape, in_front: Sequence[Shape], size: tuple[float, float]) -> bool:
    if not (box := shape.box):
        return True
    is_on_slide = box[0] < size[0] and box[1] < size[1] and box[2] >= 0 and box[3] >= 0
    return is_on_slide and not any(other.covers and other.box and _holds(other.box, box) for other in in_front)


def _against(shape: Shape, behind: Sequence[Shape], background: int | None) -> Shape:
    """Tells its text what colour lies behind it."""
    under = [other for other in behind if other.is_painted and _overlap(other.box, shape.box)]
    if shape.is_painted:
        background = shape.fill
    elif under:
        background = under[-1].fill if under[-1].box and shape.box and _holds(under[-1].box, shape.box) else None

    def told(block: Block) -> Block:
        if not isinstance(block, Paragraph):
            return block
        runs = [
            i if i.look.background is not None else i._replace(look=i.look._replace(background=background))
            for i in block.inlines
        ]
        return replace(block, inlines=runs)

    return shape if background is None else replace(shape, blocks=[*map(told, shape.blocks)])


def _in_order(shapes: Sequence[Shape]) -> Iterator[Shape]:
    """From the top down, except that text in columns stays under its own heading."""
    bands: list[list[Shape]] = []
    for shape in sorted(shapes, key=lambda shape: _box(shape)[1]):
        _, top, _, bottom = _box(bands[-1][0]) if bands else (0, 0, 0, 0)
        if bands and _box(shape)[1] - top <= min(bottom - top, _box(shape)[3] - _box(shape)[1]) / 4:
            bands[-1].append(shape)
        else:
            bands.append([shape])
    for width, alike in groupby((sorted(band, key=lambda shape: _box(shape)[0]) for band in bands), len):
        rows = list(alike)
        heights = [_box(row[0])[3] - _box(row[0])[1] for row in rows]
        # Rows of cards, each a low heading over a taller text.
        has_cards = len(rows) % 2 == 0 and all(1.5 * a < b for a, b in zip(heights[::2], heights[1::2], strict=True))
        for some in [rows[at : at + 2] for at in range(0, len(rows), 2)] if has_cards else [rows]:
            yield from (shape for line in _by_column_or_row(some, width) for shape in line)


def _by_column_or_row(rows: Sequence[Sequence[Shape]], width: int) -> Sequence[Sequence[Shape]]:
    columns = list(zip(*rows, strict=True))
    is_aligned = all(_box(a)[0] < _box(b)[2] and _box(b)[0] < _box(a)[2] for a, *rest in columns for b in rest)
    widths = [_box(shape)[2] - _box(shape)[0] for shape in rows[0]]
    is_in_columns = is_aligned and max(widths) < 1.2 * min(widths) and (width > 2 or len(rows) == 2) and len(rows) < 4
    return columns if is_in_columns else rows


def _box(shape: Shape) -> Box:
    return shape.box or (0, 0, 0, 0)


def _holds(outer: Box, inner: Box) -> bool:
    slack = (inner[2] - inner[0]) / 100
    return all(outer[at] <= inner[at] + slack and outer[at + 2] >= inner[at + 2] - slack for at in (0, 1))


def _overlap(one: Box | None, other: Box | None) -> bool:
    return not one or not other or all(one[at] < other[at + 2] and other[at] < one[at + 2] for at in (0, 1))


def within(box: Box, inner: Box, outer: Box) -> Box:
    """From a group's own coordinates, in which it fills `inner`, to those in which it fills `outer`."""

    def along(at: int, value: float) -> float:
        return outer[at] + (value - inner[at]) * (outer[at + 2] - outer[at]) / (inner[at + 2] - inner[at] or 1)

    return along(0, box[0]), along(1, box[1]), along(0, box[2]), along(1, box[3])
