"""What a kind of source must do: list what is there with its version, and fetch one item."""

import re
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import ClassVar, Protocol

from knowledge.readers.causes import Cause, Code
from knowledge.readers.document import Document, Section
from knowledge.said import Said

TITLE_NOTE = "title of the source"
"""The key in `Context.memory` for what people call a source whose address is only an id."""


@dataclass(frozen=True, slots=True)
class Item:
    """A page, a file or an attachment that the source's audience may read."""

    id: str
    """Stays the same when it is renamed or moved, where the service has such a thing."""
    path: str
    """For people, and for `include` and `exclude`. It need not be unique."""
    version: str
    """While this is unchanged, the item is not fetched."""
    url: str | None = None
    format: str = ""
    """The suffix that chooses its reader, such as ".html". By default, that of `path`."""
    title: str = ""
    """Replaces the one that the reader finds."""
    dated: date | None = None
    """For a page that states no date itself."""
    within: tuple[str, ...] = ()
    """The ids of what it lies in, outermost first. If one is restricted it goes too, even if the listing fails."""
    size: int = 0
    """In bytes, if known, so that a file over the limit is never fetched."""
    changed_at: float = 0
    """Seconds since 1970. In a long sync, the latest change is indexed first."""
    is_settled: bool = field(default=True, compare=False)
    """False while another edit could leave `version` as it is. It is then fetched again next time."""

    @property
    def suffix(self) -> str:
        dot = self.path.rfind(".")
        if self.format:
            return f".{self.format.lstrip('.').lower()}"
        return self.path[dot:].lower() if dot > self.path.rfind("/") else ""


@dataclass(frozen=True, slots=True)
class Restricted:
    """Not all of the audience may read it, or that cannot be told. It is counted, and its name is never stored."""

    id: str


@dataclass(frozen=True, slots=True)
class Missing:
    """It has gone from where it was, which is how a page looks once it is hidden from the token too. It stops
    answering, with all that is in it, until it is listed again. Only a complete listing deletes it."""

    id: str


@dataclass(frozen=True, slots=True)
class Unread:
    """It is there, but is known to be unreadable without fetching it. The admins are told why."""

    id: str
    path: str
    cause: Cause


@dataclass(frozen=True, slots=True)
class Incomplete:
    """A part of the source could not be listed. The listing goes on, but nothing is deleted after it."""

    cause: Cause


Listed = Item | Restricted | Missing | Unread | Incomplete


@dataclass(frozen=True)
class Content:
    body: bytes | Path | Document
    """Bytes and files go through the reader for the item's format."""
    anchor: Callable[[Section], str] | None = None
    """The URL fragment that leads to a section, or "". By default, the one that the reader found."""
    gaps: tuple[Cause, ...] = ()
    """The parts that the service did not give."""
    said: Said | None = None
    """For a file in a channel: who shared it, and when."""


class SourceError(Exception):
    """From `items`, the listing has failed. From `fetch`, only that item has, and its old text is kept.

    After `forbidden` or `not_found` from `fetch`, that text is dropped. If `items` fails before it yields anything,
    for a cause other than an outage or the token, the audience may have lost it all, so none of it answers.
    """

    def __init__(self, code: Code, /, **details: str | int) -> None:
        super().__init__(code)
        self.cause = Cause(code, details)


class Stopped(Exception):
    """The program is shutting down."""


@dataclass(frozen=True)
class Secret:
    variable: str
    """Empty if it has no usual one, and is sent only where `token_env` says."""
    how_to_make: str
    """One or two sentences for `init` and `doctor`, with the scopes that it needs."""
    is_optional: bool = False
    is_hidden: bool = True
    """False for an email address or a file's path, which `init` may show as it is typed."""


class Memory(Protocol):
    """A source's own notes, kept between syncs. One that a complete listing neither reads nor writes is dropped."""

    def get(self, key: str, /) -> str | None: ...

    def __setitem__(self, key: str, value: str, /) -> None: ...


@dataclass(frozen=True)
class Context:
    """What a connector is given, for one sync or one probe."""

    address: str
    """As `canonical` returned it."""
    secrets: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Those of its `secrets` that are set, by their usual variables."""
    endpoint: str = ""
    """Its entry in `[endpoints]`, without a closing slash."""
    label: str = ""
    """Its audience."""
    readers: tuple[str, ...] = ()
    """Groups of the service's that hold all of the audience, by the admin's word."""
    memory: Memory = field(default_factory=dict[str, str])
    folder: Path = Path()
    """Its own on this machine, which may not exist yet. Nothing must be lost if it is deleted."""
    wants: Callable[[str], bool] = lambda path: True
    """Whether `include` and `exclude` let that path in. Asking only saves requests: the sync applies them anyway."""
    excludes: Callable[[str], bool] = lambda path: False
    program: object = None
    """The `Core`, for a connector that is part of the bot."""
    stop: threading.Event = field(default_factory=threading.Event)
    on_exit: ExitStack = field(default_factory=ExitStack)

    def missing(self, place: str, ids: Collection[str]) -> Iterator[Missing]:
        """What was there the last time that all of this place's `ids` were given, and now is not."""
        before = (self.memory.get(note := f"ids in {place}") or "").split()
        yield from (Missing(id) for id in before if id not in ids)
        self.memory[note] = " ".join(sorted(ids))

    def pause(self, seconds: float) -> None:
        """Sleeps, unless the program shuts down."""
        if self.stop.wait(max(seconds, 0)):
            raise Stopped


class Connector(ABC):
    """One is made for each sync, so what it keeps in itself, such as who may read a page, is never stale."""

    service: ClassVar[str] = ""
    """Its name for people."""
    check_seconds: ClassVar[float] = 600
    """How long the bot waits between syncs."""
    has_restrictions: ClassVar[bool] = True
    """Whether a page can be taken from the audience. If so, one that has not been listed for a day stops answering."""
    paths_are_titles: ClassVar[bool] = False
    """Each part of an item's path is the title of one of the last ids in `within`, or its own. What `exclude` names
    then stays out when it is renamed."""
    permissions_note: ClassVar[str] = ""
    """What `init` and `doctor` say of permissions that the service does not expose."""

    def __init__(self, context: Context) -> None:
        self.context = context

    @classmethod
    def recognises(cls, address: str) -> bool:
        """Whether a pasted address is surely of this kind."""
        return False

    @classmethod
    def canonical(cls, address: str) -> str:
        """One spelling for each source, which names it in the index. Raises ValueError with what to paste instead."""
        return address

    @classmethod
    def secrets(cls, address: str) -> tuple[Secret, ...]:
        """The token comes first: `token_env` renames that one. No sync starts while a required one is unset."""
        return ()

    @classmethod
    def within_source(cls, address: str, pattern: str) -> str:
        """A pattern that was written from further out than the source's own top, as it is from there."""
        return pattern

    @abstractmethod
    def items(self) -> Iterator[Listed]:
        """Everything that is there, with access checked anew. Each item is fetched, if at all, before the next is
        asked for."""

    @abstractmethod
    def fetch(self, item: Item) -> Content | Restricted:
        """Raises `SourceError`, or `Unreadable` if the item will stay unreadable until its version changes."""

    def depth_in(self, address: str, item: Item) -> int:
        """How close around the item the source at that address is, or -1. The item belongs to the closest alone."""
        named = set(re.findall(r"[\w-]+", address))
        ids = (*item.within, item.id)
        return max((at for at, each in enumerate(ids) if {each, each.replace("-", "")} & named), default=-1)

    def probe(self) -> str:
        """For `doctor`: tries each kind of request that a sync makes, and says in a sentence what it reached."""
        for listed in self.items():
            if isinstance(listed, Incomplete):
                raise SourceError(listed.cause.code, **listed.cause.details)
            if isinstance(listed, Item):
                break
        return "It answers."


def path_of(*names: str) -> str:
    """Joins titles into a path. A slash in a title does not make a folder."""
    return "/".join(" ".join(name.replace("/", "∕").split()) or "Untitled" for name in names)
