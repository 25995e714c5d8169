"""A chart as the figures that it draws."""

from collections.abc import Iterable, Sequence

from knowledge.readers.model import Block, plain


def series_line(name: str, labels: Iterable[str], values: Sequence[str]) -> Block:
    named = [*labels, *[""] * len(values)]
    points = (f"{label}: {value}" if label else value for label, value in zip(named, values, strict=False) if value)
    return plain(" | ".join(filter(None, [name, *points])))
