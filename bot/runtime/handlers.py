"""What a feature does in the running bot."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from prometheus_client.core import Metric

from bot.app.context import Bot
from bot.app.features import parts
from bot.runtime.jobs import Job
from bot.slack.blocks import Block
from bot.slack.listeners import Listeners
from knowledge.language.text import Language
from knowledge.store.database import Database


@dataclass(frozen=True)
class Handlers(Listeners[Bot]):
    """In a feature's `handlers.py`. Importing that module must define all of the feature's jobs."""

    before_serving: Callable[[Bot], None] | None = None
    on_history: Callable[[Bot, str, Mapping[str, bool]], None] | None = None
    """After downtime: a channel, and an unbroken run of its messages outside threads. By `ts`, whether each stands."""
    due: Callable[[Bot, datetime], Iterable[tuple[str, Job]]] | None = None
    """Asked at every tick. The job for each key runs once, however often that key is given."""
    repeating: Callable[[Bot], None] | None = None
    """Run on every replica every few seconds, never twice at once. For work that a crash may simply drop."""

    help: str | None = None
    """The key of its line in `/jibiki help`."""
    status: Callable[[Bot, Language], Iterable[str]] | None = None
    """Plain lines for `/jibiki status`, which any member of staff can read."""
    home: Callable[[Bot, str, Language], Iterable[Block]] | None = None
    """Its part of that person's App Home."""
    gauges: Callable[[Bot], Iterable[Metric]] | None = None

    expire: Callable[[Database, datetime], None] | None = None
    """Deletes people's words from before that moment."""
    erase: Callable[[Database, str], str | None] | None = None
    """Deletes what is stored about that person, and may say what that was."""
    around_erase: Callable[[Database, str], Callable[[], None]] | None = None
    """Sees the rows before any feature deletes them. What it returns is called when they are gone."""


def all_handlers() -> Sequence[Handlers]:
    return parts("handlers", Handlers)
