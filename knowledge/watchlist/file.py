"""Reads a watch list from the spreadsheet that someone keeps."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from knowledge.language.spelling import key_of
from knowledge.language.text import fold
from knowledge.readers.sheets import Sheet, read_sheets
from knowledge.watchlist.columns import find_header
from knowledge.watchlist.legal import COMMON_FORM
from knowledge.watchlist.places import places_in
from knowledge.watchlist.problems import Place, Problem, Unusable
from knowledge.watchlist.spend import currency_of, money_of
from knowledge.watchlist.vendor import Criticality, Vendor

Parsed = TypeVar("Parsed")

MOST_VENDORS = 50_000
LONGEST_NAME = 200

_ENTRIES = re.compile(r"[;；|｜、／\n]|(?<!\b\w)/|/(?!\w\b)")
_COMMA = re.compile(rf"[,，](?!\s*{COMMON_FORM}\s*(?:[,，]|$))", re.IGNORECASE)
_BLANK = re.compile(r"[-–—ー?]*|#?n/?a|none|null|tbd|unknown|なし|不明|未定")
_TOTAL = re.compile(r"(?:grand |sub)?totals?:?|sum|[合小総]?計")
_CRITICALITIES: dict[Criticality, str] = {
    "high": r"(?:very )?high|h|(?:business |mission )?critical|strategic|essential|key|yes|true|[sa]|tier ?1"
    "|最?高い?|最?重要|大",
    "middle": r"middle|medium|mid|med|m|moderate|normal|standard|b|tier ?2|中|普通|通常",
    "low": r"(?:very )?low|l|minor|no[nt][- ]?critical|no|false|[cd]|tier ?[34]|低い?|小",
}


@dataclass(frozen=True)
class WatchList:
    vendors: tuple[Vendor, ...] = ()
    problems: tuple[Problem, ...] = ()
    """Cells that were left out, each with its cause. One such cell must not cost anyone the day's digest."""


def read_watch_list(path: Path, encoding: str | None = None) -> WatchList:
    """Raises `Unreadable` or `Unusable`."""
    sheets = read_sheets(path, encoding)
    problems: list[Problem] = []
    vendors: dict[str, Vendor] = {}
    for sheet in sheets:
        for vendor in _vendors(sheet, " ".join(filter(None, (path.name, sheet.name))), problems):
            key = " ".join(fold(vendor.name).split())
            vendors[key] = _joined(vendors[key], vendor) if key in vendors else vendor
            if len(vendors) > MOST_VENDORS:
                raise Unusable("too_many_vendors", path=str(path), most=MOST_VENDORS)
    if not vendors and not any(find_header(sheet.rows) for sheet in sheets):
        raise Unusable("no_name_column", path=str(path))
    if not vendors:
        problems.insert(0, Problem("no_vendor", {"file": path.name}))
    return WatchList(tuple(vendors.values()), tuple(problems))


@dataclass(frozen=True)
class _Row:
    cells: dict[str, list[tuple[str, str]]]
    """The heading and text of each filled cell, by what its column holds."""
    place: Place
    problems: list[Problem]

    def texts(self, kind: str) -> list[str]:
        return [text for _, text in self.cells.get(kind, ())]

    def entries(self, kind: str) -> tuple[str, ...]:
        entries = (entry for text in self.texts(kind) for entry in _ENTRIES.split(text))
        return _distinct(part for entry in entries for part in _COMMA.split(entry))

    def parsed(self, kind: str, parse: Callable[[str, str], Parsed]) -> Parsed | None:
        for heading, text in self.cells.get(kind, ())[:1]:
            try:
                return parse(text.rstrip(".。"), heading)
            except Unusable as error:
                self.problems.append(Problem(error.problem.code, error.problem.details | {"cell": text}, self.place))
        return None


def _vendors(sheet: Sheet, where: str, problems: list[Problem]) -> Iterator[Vendor]:
    if not (header := find_header(sheet.rows)):
        return
    top, columns = header
    headings = sheet.rows[top]
    for number, cells in enumerate(sheet.rows[top + 1 :], top + 2):
        filled = {
            kind: found
            for kind, places in columns.items()
            if (found := [(headings[at], cells[at]) for at in places if not _BLANK.fullmatch(fold(cells[at]))])
        }
        row = _Row(filled, Place(where, number), problems)
        name = " ".join("".join(row.texts("name")).split())
        is_total = "spend" in filled and _TOTAL.fullmatch(fold(name))
        is_no_vendor = filled.keys() <= {"name", "spend", "currency"} and (not key_of(name) or is_total)
        if is_no_vendor or cells == headings or name.startswith(("# ", "※")):
            continue
        if not key_of(name) or len(name) > LONGEST_NAME or name.startswith("="):  # A formula never worked out.
            problems.append(Problem("bad_name", {"most": LONGEST_NAME}, row.place))
        else:
            yield _vendor(name, row)


def _vendor(name: str, row: _Row) -> Vendor:
    sites: list[str] = []
    regions: list[str] = []
    for text in row.texts("sites"):
        entries = [entry for entry in _ENTRIES.split(text) if entry.strip()]
        for entry in entries:
            towns, around = places_in(entry, commas_qualify=len(entries) > 1)
            sites += towns
            regions += around
    (regions if sites else sites).extend(row.entries("country"))
    currency = row.parsed("currency", lambda text, _: currency_of(text))
    spend = row.parsed("spend", lambda text, heading: money_of(text, heading, currency))
    return Vendor(
        name=name,
        aliases=row.entries("aliases"),
        sites=_distinct(sites),
        regions=_distinct(regions),
        supplies=row.entries("supplies"),
        criticality=row.parsed("criticality", lambda text, _: _criticality(text)),
        currency=currency or (spend.currency if spend else None),
        spend=(spend,) if spend else (),
    )


def _criticality(written: str) -> Criticality:
    word = re.sub(r"^\d\s*[-.:]\s*(?=\D)", "", fold(written))
    for level, pattern in _CRITICALITIES.items():
        if re.fullmatch(pattern, word):
            return level
    raise Unusable("bad_criticality")


def _joined(first: Vendor, second: Vendor) -> Vendor:
    """Some lists have a row for each of a vendor's sites or products."""
    lists = ("aliases", "sites", "regions", "supplies")
    rated = [vendor for vendor in (first, second) if vendor.criticality]
    return first.model_copy(
        update={field: _distinct(getattr(first, field) + getattr(second, field)) for field in lists}
        | {
            "criticality": min(rated, key=lambda vendor: vendor.rank, default=first).criticality,
            "currency": first.currency or second.currency,
            "spend": tuple(dict.fromkeys(first.spend + second.spend)),
        }
    )


def _distinct(entries: Iterable[str]) -> tuple[str, ...]:
    distinct: dict[str, str] = {}
    for entry in entries:
        if (key := key_of(entry)) and len(entry) <= LONGEST_NAME:
            distinct.setdefault(key, " ".join(entry.split()))
    return tuple(distinct.values())
