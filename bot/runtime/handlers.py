"""What the bot does in Slack. Each module or package here defines `FEATURE`."""

import importlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bot.runtime.jobs import Job
from bot.slack.payloads import Click, Command, Posted, Submission
from knowledge.language.text import Language
from knowledge.store.database import Database
from knowledge.value import Value

if TYPE_CHECKING:
    from bot.app.context import Bot

FormErrors = dict[str, str]


class ScheduledPost(Value):
    """One slot of one schedule."""

    key: str
    """For `Delivery.post`."""
    schedule: str
    """The same for every slot of the schedule."""
    channel: str
    day: date
    currencies: tuple[str, ...] = ()


@dataclass(frozen=True)
class Feature:
    """Handlers run before Slack's three-second deadline: they enqueue a job or open a modal, and no more."""

    commands: Mapping[str, Callable[["Bot", Command], None]] = field(default_factory=dict)
    """By "/fx" or "/jibiki gaps"."""
    clicks: Mapping[str, Callable[["Bot", Click], None]] = field(default_factory=dict)
    """By the id of a button, menu or shortcut."""
    forms: Mapping[str, Callable[["Bot", Submission], FormErrors | None]] = field(default_factory=dict)
    events: Mapping[str, Callable[["Bot", dict[str, Any]], None]] = field(default_factory=dict)
    on_posted: Callable[["Bot", Posted], None] | None = None
    on_deleted: Callable[["Bot", str, str], None] | None = None
    """With the channel and the `ts`."""

    due: Callable[["Bot", datetime], Iterable[tuple[str, Job]]] | None = None
    """Asked at every tick. The job for each key runs once, however often that key is given."""
    repeating: Callable[["Bot"], None] | None = None
    """Run on every replica every few seconds, never twice at once. For work that a crash may simply drop."""
    reports: Mapping[str, Callable[["Bot", ScheduledPost], None]] = field(default_factory=dict)
    """What can be scheduled. Each runs inside a job."""
    status: Callable[["Bot", Language], Iterable[str]] | None = None
    """Plain lines for `/jibiki status`, which any member of staff can read."""

    expire: Callable[[Database, datetime], None] | None = None
    """Deletes people's words from before that moment."""
    erase: Callable[[Database, str], None] | None = None
    """Deletes what is stored about that person."""


def all_features() -> list[Feature]:
    found = sorted(Path(__file__).parents[1].glob("features/*/handlers.py"))
    names = [
        *(f"bot.features.{file.parent.name}.handlers" for file in found),
        "bot.runtime.catch_up",
        "bot.runtime.retention",
    ]
    return [importlib.import_module(name).FEATURE for name in names]
