from collections.abc import Iterable, Sequence
from typing import Protocol, TypeVar

Item = TypeVar("Item")


class Progress(Protocol):
    """Wraps a slow loop, so that the caller can show how far it is."""

    def __call__(self, items: Sequence[Item], description: str) -> Iterable[Item]: ...


def silently(items: Sequence[Item], description: str) -> Iterable[Item]:
    return items
