"""Results go to stdout; progress and logs go to stderr."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import Any

from rich.console import Console

from knowledge.progress import Item

# No markup, so that text from a document stays text.
out = Console(markup=False, highlight=False, emoji=False)
err = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def progress_bar(items: Sequence[Item], description: str) -> Iterable[Item]:
    if not (items and err.is_terminal):
        return items
    from rich.progress import track

    return track(items, description, console=err, transient=True)


def print_json(value: Any) -> None:
    print(json.dumps(value, ensure_ascii=False, default=str), flush=True)


def printable(text: str) -> str:
    """Without the control codes by which a document or a model could command the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text)
