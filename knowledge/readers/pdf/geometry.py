"""Places on a page, in points from its top left corner."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

Matrix = tuple[float, float, float, float, float, float]
Item = TypeVar("Item")


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom

    def meets(self, other: "Box") -> bool:
        return (
            self.left < other.right and other.left < self.right and self.top < other.bottom and other.top < self.bottom
        )

    def grown(self, across: float, down: float) -> "Box":
        return Box(self.left - across, self.top - down, self.right + across, self.bottom + down)


def around(points: Iterable[tuple[float, float]]) -> Box:
    xs, ys = zip(*points, strict=True)
    return Box(min(xs), min(ys), max(xs), max(ys))


def moved(matrix: Matrix, x: float, y: float) -> tuple[float, float]:
    a, b, c, d, e, f = matrix
    return a * x + c * y + e, b * x + d * y + f


def placed(matrix: Matrix, x0: float, y0: float, x1: float, y1: float) -> Box:
    a, b, c, d, e, f = matrix
    x0, y0, x1, y1 = a * x0 + c * y0 + e, b * x0 + d * y0 + f, a * x1 + c * y1 + e, b * x1 + d * y1 + f
    return Box(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))


def then(first: Sequence[float], second: Matrix) -> Matrix:
    (p, q, r, s, x, y), (a, b, c, d, e, f) = first, second
    return p * a + q * c, p * b + q * d, r * a + s * c, r * b + s * d, x * a + y * c + e, x * b + y * d + f


class Bands(Generic[Item]):
    """Finds what lies at some height without looking at everything on the page."""

    _HEIGHT = 16

    def __init__(self, items: Iterable[tuple[Box, Item]]) -> None:
        self._bands: dict[int, list[tuple[Box, Item]]] = {}
        for box, item in items:
            for band in self._of(box):
                self._bands.setdefault(band, []).append((box, item))

    def at(self, box: Box) -> Iterator[Item]:
        """Those that meet the box, each once."""
        bands = self._of(box) if self._bands else range(0)
        for band in bands:
            for its, item in self._bands.get(band, ()):
                if its.meets(box) and (band == bands.start or its.top // self._HEIGHT == band):
                    yield item

    def _of(self, box: Box) -> range:
        return range(int(max(box.top, 0) // self._HEIGHT), int(min(box.bottom, 20_000) // self._HEIGHT) + 1)
