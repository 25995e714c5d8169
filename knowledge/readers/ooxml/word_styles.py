"""A Word file's styles and lists, from which its text takes its look and its numbers."""

import re
from collections import defaultdict
from functools import cache

from knowledge.readers.model import BLACK, PATTERNED, WHITE, Look, Script, rgb
from knowledge.readers.numbering import Counter, Level
from knowledge.readers.ooxml.package import Part
from knowledge.readers.xml import Element, attributes, number, tag_of

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
Settings = dict[str, Element]
"""The children of a `pPr` or an `rPr`, by tag."""

_HIGHLIGHTS = {"black": BLACK, "white": WHITE, "yellow": 0xFFFF00, "red": 0xFF0000}
_SCRIPTS: dict[str, Script] = {"superscript": "super", "subscript": "sub"}


def value(element: Element | None, path: str = ".") -> str:
    found = None if element is None else element.find(path)
    return "" if found is None else str(found.get(f"{W}val", ""))


def is_on(element: Element | None) -> bool:
    return element is not None and element.get(f"{W}val") not in ("0", "false", "off")


def settings_in(element: Element | None) -> Settings:
    found = {} if element is None else {tag_of(child): child for child in element}
    return found | settings_in(found["numPr"]) if "numPr" in found else found


def shading(element: Element | None, otherwise: int | None) -> int | None:
    if element is None or element.get(f"{W}val") == "nil":
        return otherwise
    if element.get(f"{W}val", "clear") != "clear":
        return rgb(element.get(f"{W}color")) if element.get(f"{W}val") == "solid" else PATTERNED
    return otherwise if (fill := rgb(element.get(f"{W}fill"))) is None else fill


def look_of(settings: Settings, background: int | None) -> Look:
    if not settings:
        return Look(background=background)
    named = {tag: element.get(f"{W}val", "") for tag, element in settings.items()}
    # Text is also raised by hand.
    raised: Script = "super" if number(named.get("position")) >= 5 else ""
    highlight = named.get("highlight", "none")
    colour = rgb(named.get("color"))
    return Look(
        hidden=is_on(settings.get("vanish")),
        struck=is_on(settings.get("strike")) or is_on(settings.get("dstrike")),
        script=_SCRIPTS.get(named.get("vertAlign", ""), raised),
        bold=is_on(settings.get("b")),
        colour=BLACK if colour is None and highlight == "black" else colour,
        background=shading(settings.get("shd"), background) if highlight == "none" else _HIGHLIGHTS.get(highlight),
        size=number(named["sz"], 20) / 2 if "sz" in named else None,
        font=settings["rFonts"].get(f"{W}ascii", "") if "rFonts" in settings else "",
    )


class Styles:
    def __init__(self, main: Part) -> None:
        styles = main.first("styles")
        self._styles = {} if styles is None else {s.get(f"{W}styleId"): s for s in styles.iterfind(f"{W}style")}
        self.settings = cache(self._settings)
        self.name = cache(lambda style: value(self._styles.get(style), f"{W}name").lower() or style.lower())

    def chain(self, style: str) -> list[Element]:
        """The style, after those that it is based on."""
        found: list[Element] = []
        while (element := self._styles.get(style)) is not None and element not in found and len(found) < 50:
            found.append(element)
            style = value(element, f"{W}basedOn")
        return found[::-1]

    def heading_level(self, style: str, settings: Settings) -> int | None:
        if named := re.fullmatch(r"(?:heading|見出し) ?(\d)", self.name(style)):
            return int(named[1])
        level = number(value(settings.get("outlineLvl")), 9)
        return level + 1 if level < 9 else None

    def _settings(self, style: str, kind: str) -> Settings:
        return {tag: each for element in self.chain(style) for tag, each in settings_in(element.find(W + kind)).items()}


class Lists:
    def __init__(self, main: Part, styles: Styles) -> None:
        numbering = main.first("numbering")
        found = [] if numbering is None else list(numbering)
        self._styles = styles
        self._abstract = {each.get(f"{W}abstractNumId"): each for each in found if each.tag == f"{W}abstractNum"}
        self._lists = {each.get(f"{W}numId"): each for each in found if each.tag == f"{W}num"}
        self._counters: defaultdict[str, Counter] = defaultdict(Counter)
        self._started: set[tuple[str, int]] = set()
        self._definition = cache(self._define)

    def marker(self, style: str, settings: Settings) -> tuple[str, int]:
        """Counts a paragraph. Gives its number and its depth."""
        if (name := value(settings.get("numId"))) not in self._lists:
            return "", 0
        shared, levels, starts, depths = self._definition(name)
        depth = number(value(settings.get("ilvl")), depths.get(style, 0))
        # Lists of one definition count on from each other, unless one says where it starts.
        if depth in starts and (name, depth) not in self._started:
            self._started.add((name, depth))
            self._counters[shared].restart(depth, starts[depth])
        return self._counters[shared].next(levels, depth), depth

    def _define(self, name: str) -> tuple[str, dict[int, Level], dict[int, int], dict[str, int]]:
        shared = value(self._lists[name], f"{W}abstractNumId")
        if style := value(self._abstract.get(shared), f"{W}numStyleLink"):
            linked = value(self._styles.settings(style, "pPr").get("numId"))
            shared = value(self._lists.get(linked), f"{W}abstractNumId")
        owners = [each for each in (self._abstract.get(shared), self._lists[name]) if each is not None]
        found = {number(level.get(f"{W}ilvl")): level for owner in owners for level in owner.iter(f"{W}lvl")}
        overrides = self._lists[name].iterfind(f"{W}lvlOverride/{W}startOverride")
        starts = {number(start.getparent().get(f"{W}ilvl")): number(value(start)) for start in overrides}
        depths = {value(level, f"{W}pStyle"): depth for depth, level in found.items() if value(level, f"{W}pStyle")}
        return shared, {depth: _level(level) for depth, level in found.items()}, starts, depths


def _level(level: Element) -> Level:
    return Level(
        style=value(level, f".//{W}numFmt") or "decimal",
        pattern=value(level, f"{W}lvlText"),
        start=number(value(level, f"{W}start")),
        all_decimal=is_on(level.find(f"{W}isLgl")),
        restarts=value(level, f"{W}lvlRestart") != "0",
        font=attributes(level.find(f"{W}rPr/{W}rFonts")).get("ascii", ""),
    )
