"""Reads the Japan Meteorological Agency's XML reports, and sums up what a run of them says."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Literal

from lxml import etree
from pydantic import AwareDatetime

from knowledge.places.gazetteer import locate
from knowledge.signals.signal import Area, Quake, Signal, State, expecting, parse_xml, text_at
from knowledge.value import Value

GRAVE_WEATHER = re.compile("特別警報|危険警報")
_PAGE = "https://www.jma.go.jp/bosai/map.html#contents="
_PAGES = {"quake": "earthquake_map", "tsunami": "tsunami", "weather": "warning"}
_POINT = re.compile(r"([+-][\d.]+)([+-][\d.]+)([+-]\d+)?/")
# The designated cities whose code does not end in 100. A ward's code follows its city's.
_SECOND_CITIES = ("14150", "14130", "22130", "27140", "40130")
# The prefectures along each stretch of coast that is not named after one.
_COASTS = {
    "オホーツク海沿岸": "01",
    "陸奥湾": "02",
    "東京湾内湾": "12 13 14",
    "伊豆諸島": "",
    "小笠原諸島": "",
    "相模湾・三浦半島": "14",
    "佐渡": "15",
    "伊勢・三河湾": "23 24",
    "淡路島南部": "28",
    "隠岐": "32",
    "有明・八代海": "40 41 42 43",
    "壱岐・対馬": "42",
    "種子島・屋久島地方": "46",
    "奄美群島・トカラ列島": "46",
    "沖縄本島地方": "47",
    "大東島地方": "47",
    "宮古島・八重山地方": "47",
}


class Report(Value):
    kind: Literal["quake", "tsunami", "weather"]
    series: str
    """Its kind of report. Each replaces the last of its series on the same subject."""
    subject: str
    """An earthquake's id, or the office and prefecture of a warning."""
    office: str
    issued: AwareDatetime
    serial: int = 0
    is_withdrawal: bool = False
    origin: AwareDatetime | None = None
    title: str = ""
    quake: Quake | None = None
    areas: tuple[Area, ...] = ()


def read_report(content: bytes) -> Report | None:
    """None for a drill or a test."""
    with expecting("a JMA report"):
        root = parse_xml(content)
        issued = datetime.fromisoformat(text_at(root, "Control/DateTime") or text_at(root, "Head/ReportDateTime"))
        if text_at(root, "Control/Status") != "通常":
            return None
        series, serial = text_at(root, "Control/Title"), text_at(root, "Head/Serial")
        office = text_at(root, "Control/EditorialOffice")
        report = Report(
            kind="tsunami" if "津波" in series else "weather" if "警報" in series else "quake",
            series=series,
            subject=text_at(root, "Head/EventID").partition(" ")[0],
            office=office,
            issued=issued,
            serial=int(serial) if serial.isdigit() else 0,
            is_withdrawal=text_at(root, "Head/InfoType") == "取消",
            origin=text_at(root, "Body/Earthquake/OriginTime") or None,
            title=text_at(root, "Body/Earthquake/Hypocenter/Area/Name"),
        )
        if report.kind == "quake":
            return report.model_copy(update={"quake": _quake(root), "areas": tuple(_intensities(root))})
        if report.kind == "tsunami":
            return report.model_copy(update={"areas": tuple(_coasts(root))})
        towns = [item for one in root.iterfind("Body/Warning") if "（市町村等）" in one.get("type", "") for item in one]
        prefecture = text_at(towns[0], "Area/Code")[:2] if towns else ""
        title = re.sub("気象.*|[（(].*", "", text_at(root, "Head/Title"))
        changes = {"subject": f"{office}{prefecture}", "title": title, "areas": tuple(_warnings(towns))}
        return report.model_copy(update=changes)


def signals_in(reports: Iterable[Report], source: str) -> Iterator[Signal]:
    subjects = defaultdict(list)
    for report in sorted(reports, key=lambda one: (one.issued, one.is_withdrawal, one.serial)):
        subjects[report.kind, report.subject].append(report)
    for (kind, subject), run in subjects.items():
        if kind != "quake":
            yield from _spells(run, source)
            continue
        last = next((report for report in reversed(run) if not report.is_withdrawal), run[-1])
        state: State = "withdrawn" if run[-1].is_withdrawal else "current"
        made = _signal(last, source, (f"jma:{subject}",), last.origin or last.issued)
        yield made.model_copy(update={"state": state, "updated": run[-1].issued})


def _spells(run: list[Report], source: str) -> Iterator[Signal]:
    """One signal from the first warning until all are lifted. Old and new kinds of report repeat each other."""
    in_force: dict[str, tuple[Area, ...]] = {}
    spell: Signal | None = None
    for report in run:
        in_force[report.series] = () if report.is_withdrawal else report.areas
        areas = tuple(dict.fromkeys(area for listed in in_force.values() for area in listed))
        if areas:
            name = f"jma:{report.kind}:{report.subject}:{report.issued.timestamp():.0f}"
            ids, began = ((*spell.ids, name), spell.at) if spell else ((name,), report.origin or report.issued)
            spell = _signal(report, source, ids, began).model_copy(update={"areas": areas})
        elif spell:
            yield spell.model_copy(
                update={"state": "withdrawn" if report.is_withdrawal else "over", "updated": report.issued}
            )
            spell = None
    if spell:
        yield spell


def _signal(report: Report, source: str, ids: tuple[str, ...], at: datetime) -> Signal:
    return Signal(
        ids=ids,
        source=source,
        kind=report.kind,
        at=at,
        updated=report.issued,
        title=report.title,
        url=_PAGE + _PAGES[report.kind],
        quake=report.quake,
        areas=report.areas,
    )


def _quake(root: etree._Element) -> Quake:
    written = text_at(root, "Body/Earthquake/Magnitude")  # "NaN" for the very greatest, at first.
    magnitude = float(written) if written[:1].isdigit() else None
    if not (point := _POINT.match(text_at(root, "Body/Earthquake/Hypocenter/Area/Coordinate"))):
        return Quake(magnitude=magnitude)
    depth = abs(int(point[3] or 10_000)) / 1000
    return Quake(magnitude=magnitude, latitude=float(point[1]), longitude=float(point[2]), depth_km=depth)


def _intensities(root: etree._Element) -> Iterator[Area]:
    for city in root.iterfind("Body/Intensity/Observation/Pref/Area/City"):
        grade = text_at(city, "MaxInt")
        # A town whose meters have gone silent is thought to have had 5 lower or more.
        if "未入電" in text_at(city, "Condition") and grade < "5":
            grade = "5-"
        if grade:
            yield Area(code=_municipality(text_at(city, "Code")), name=text_at(city, "Name"), grade=grade)


def _coasts(root: etree._Element) -> Iterator[Area]:
    for item in root.iterfind("Body/Tsunami/Forecast/Item"):
        name, grade = text_at(item, "Area/Name"), text_at(item, "Category/Kind/Name").partition("：")[0]
        if grade in ("津波警報", "大津波警報"):
            named = re.match("北海道|.{2,3}?[都府県]", name)
            place = locate(named[0]) if named else None
            for code in _COASTS.get(name, place.code[:2] if place else "").split():
                yield Area(code=code, name=name, grade=grade)


def _warnings(towns: Iterable[etree._Element]) -> Iterator[Area]:
    for town in towns:
        for kind in town.iterfind("Kind"):
            grade = re.sub(r"^レベル\d", "", unicodedata.normalize("NFKC", text_at(kind, "Name")))
            if GRAVE_WEATHER.search(grade) and text_at(kind, "Status") != "解除":
                yield Area(code=_municipality(text_at(town, "Area/Code")), name=text_at(town, "Area/Name"), grade=grade)


def _municipality(written: str) -> str:
    """A ward counts as its city, as it does in the gazetteer. Tokyo's wards are towns of their own."""
    code = written[:5]
    if code[2:3] != "1" or code.startswith("13"):
        return code
    return next((city for city in _SECOND_CITIES if city[:2] == code[:2] and city <= code), f"{code[:2]}100")
