"""What an official feed says, before it is matched with anyone."""

from collections.abc import Iterator
from contextlib import contextmanager
from csv import Error as CsvError
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, Protocol

from lxml import etree
from pydantic import AwareDatetime

from knowledge.news.download import SourceFailed
from knowledge.value import Value

Kind = Literal["quake", "tsunami", "weather", "outage", "sanction"]
State = Literal["current", "over", "withdrawn"]
Pace = Literal["hazards", "status", "lists"]


class Quake(Value):
    magnitude: float | None = None
    latitude: float | None = None
    longitude: float | None = None
    depth_km: float = 10
    greatest_mmi: float | None = None


class Area(Value):
    code: str
    """A Japanese municipality's five digits, or a prefecture's two."""
    name: str
    grade: str
    """A seismic intensity such as "5+", or a warning's name."""


class Party(Value):
    """An entry of a sanctions list."""

    names: tuple[str, ...]
    listing: str
    address: str = ""
    since: str = ""
    url: str | None = None


class Signal(Value):
    ids: tuple[str, ...]
    """Two signals that share any of these are versions of one."""
    source: str
    kind: Kind
    at: AwareDatetime
    updated: AwareDatetime
    title: str
    """In the feed's words: an epicentre, a warning's area or an incident's name."""
    url: str | None = None
    state: State = "current"
    quake: Quake | None = None
    areas: tuple[Area, ...] = ()
    vendor: str = ""
    """Whose status page or listing this is."""
    impact: Literal["minor", "major", "critical"] = "minor"
    stage: str = ""
    detail: str = ""
    parties: tuple[Party, ...] = ()


@dataclass(frozen=True)
class Reading:
    """One look at one source. What could be read counts even where the source is "not checked"."""

    source: str
    signals: tuple[Signal, ...] = ()
    parties: tuple[Party, ...] = ()
    failure: str | None = None
    absent_means: State = "current"
    """What has become of a signal that the source no longer lists."""
    covers: tuple[datetime, datetime] | None = None
    """If set, only a signal of this period can be missed."""


class Source(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def pace(self) -> Pace: ...

    def read(self, moment: datetime) -> Reading:
        """Raises `SourceFailed`."""


def staleness(made: datetime, moment: datetime, longest: timedelta) -> str | None:
    return f"it is stale, last updated {made:%Y-%m-%d %H:%M %z}" if moment - made > longest else None


@contextmanager
def expecting(form: str) -> Iterator[None]:
    """A login page or a changed format must not pass for a quiet day."""
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, CsvError, etree.LxmlError) as error:
        raise SourceFailed(f"the reply is not {form}") from error


def parse_xml(content: bytes) -> etree._Element:
    """Without namespaces, which differ between a report's head and its body."""
    root = etree.fromstring(content, etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True))
    for element in root.iter(etree.Element):
        element.tag = etree.QName(element).localname
    return root


def text_at(element: etree._Element, path: str) -> str:
    return (element.findtext(path) or "").strip()
