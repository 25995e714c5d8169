"""Finds the words that do not show: under a box, in the colour of the paper, or off the page.

Where there is any doubt, the page is drawn with and without them. A word that changes no pixel is not seen.
"""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from knowledge.readers.inline import look_alike
from knowledge.readers.model import WHITE
from knowledge.readers.pdf import calls
from knowledge.readers.pdf.drawn import Drawn, Fill, Word
from knowledge.readers.pdf.geometry import Bands, Box, around

if TYPE_CHECKING:
    from PIL.Image import Image

_SCALE = 2
_LONGEST_SIDE = 3000  # Pixels.
_FAINTEST = 12  # Of 255.
_SMALLEST_SIZE = 1.5


def leave_out_unseen(page: Any, drawn: Drawn) -> None:
    drawn.words = [word for word in drawn.words if word.box.meets(drawn.size) and word.ink.size >= _SMALLEST_SIZE]
    doubtful = list(_doubtful(drawn))
    if not doubtful:
        return
    area = around(corner for word in doubtful for corner in (word.box[:2], word.box[2:])).grown(2, 2)
    view = _View(page, drawn, area)
    shown = view.draw()
    handles = list({id(word.ink): word.ink.handle for word in doubtful}.values())
    for is_active in (False, True):
        for handle in handles:
            calls.set_active(handle, is_active)
        if not is_active:
            changed = _difference(shown, view.draw())
    unseen = {id(word) for word in doubtful if not view.varies(changed, word.box, from_nothing=True)}
    # OCR lays invisible words over a scan. They are seen wherever the picture is not blotted out.
    is_scan = 2 * len(unseen) > len(drawn.words) and any(
        box.width * box.height > drawn.size.width * drawn.size.height / 4 for box in drawn.pictures
    )
    suspects = {id(word) for word in doubtful}

    def seen_of(word: Word) -> Iterator[Word]:
        if is_scan and id(word) in unseen:
            yield from [word] * view.varies(shown, _core(word.box))
        elif id(word) not in unseen:
            glyphs = word.split()
            seen = [
                each
                for each in glyphs
                if view.varies(changed, each.box.grown(-each.box.width / 6, 0), from_nothing=True)
            ]
            # A thin glyph may fall between pixels, so only a stretch of them counts as covered.
            yield from seen if len(glyphs) - len(seen) > sum(glyph in ".,:;'`il|" for glyph in word.glyphs) else [word]

    drawn.words = [kept for word in drawn.words for kept in (seen_of(word) if id(word) in suspects else [word])]


def _doubtful(drawn: Drawn) -> Iterator[Word]:
    fills = Bands((fill.box, fill) for fill in drawn.fills)
    # Most pages have only dark text on light fills that were drawn before it, and nothing need be looked up.
    last_layer = max((fill.layer for fill in drawn.fills), default=0)
    colours = {fill.colour for fill in drawn.fills} | {WHITE}
    clear = {
        colour
        for colour in {word.ink.colour for word in drawn.words}
        if len(colours) < 50 and all(other is not None and not look_alike(colour, other) for other in colours)
    }
    for word in drawn.words:
        ink = word.ink
        is_clear = ink.layer > last_layer and ink.colour in clear and not ink.is_doubtful
        if not is_clear and _is_doubtful(word, list(fills.at(_core(word.box)))):
            yield word


def _is_doubtful(word: Word, near: Sequence[Fill]) -> bool:
    ink = word.ink
    if not near:
        return ink.is_doubtful or look_alike(ink.colour, WHITE)
    nearest = max(near, key=lambda fill: fill.layer)
    if ink.is_doubtful or nearest.layer > ink.layer:
        return True
    if nearest.colour is None:
        return ink.colour != 0 or nearest.box.height < 4 * word.box.height
    return look_alike(ink.colour, nearest.colour) or (
        look_alike(ink.colour, WHITE) and not nearest.box.holds(*word.box.middle)
    )


def _core(box: Box) -> Box:
    return box.grown(-min(box.width / 4, 1), -box.height / 4)


def _difference(one: "Image", other: "Image") -> "Image":
    from PIL import ImageChops

    return ImageChops.difference(one, other)


class _View:
    def __init__(self, page: Any, drawn: Drawn, area: Box) -> None:
        self._page, self._drawn = page, drawn
        self._area = Box(
            max(area.left, 0), max(area.top, 0), min(area.right, drawn.size.right), min(area.bottom, drawn.size.bottom)
        )
        self._scale = min(_SCALE, _LONGEST_SIDE / max(self._area.width, self._area.height))

    def draw(self) -> "Image":
        area, size = self._area, self._drawn.size
        margins = area.left, size.bottom - area.bottom, size.right - area.right, area.top
        turn = (90 * self._drawn.turns - self._page.get_rotation()) % 360
        picture: Image = self._page.render(self._scale, turn, margins, may_draw_forms=False).to_pil()
        return picture

    def varies(self, picture: "Image", box: Box, *, from_nothing: bool = False) -> bool:
        """Whether the box holds more than one colour; or, `from_nothing`, any but black."""
        left, right = (round((x - self._area.left) * self._scale) for x in (box.left, box.right))
        top, bottom = (
            round((y - self._area.top) * self._scale) for y in (box.top + box.height / 8, box.bottom - box.height / 10)
        )
        left, top = min(max(left, 0), picture.width - 1), min(max(top, 0), picture.height - 1)
        ranges: Any = picture.crop(
            (left, top, max(min(right, picture.width), left + 1), max(min(bottom, picture.height), top + 1))
        ).getextrema()
        return any(high - (0 if from_nothing else low) > _FAINTEST for low, high in ranges[:3])
