"""An OpenDocument file's styles and lists."""

import re
from collections.abc import Iterable
from functools import cache

from knowledge.readers.model import Look, rgb
from knowledge.readers.numbering import Level
from knowledge.readers.xml import Element, attributes, number, tag_of

# A format is named by its first numbers.
_NUMBERS = {
    "": "none",
    "a": "lowerLetter",
    "A": "upperLetter",
    "i": "lowerRoman",
    "I": "upperRoman",
    "α": "lowerGreek",
    "01": "decimalZero",
    "１": "decimalFullWidth",
    "①": "decimalEnclosedCircle",
    "一": "japaneseCounting",
    "壱": "japaneseLegal",
    "ア": "aiueoFullWidth",
    "ｱ": "aiueo",
    "イ": "irohaFullWidth",
    "ｲ": "iroha",
    "甲": "ideographTraditional",
    "子": "ideographZodiac",
    "1st": "ordinal",
    "One": "cardinalText",
    "First": "ordinalText",
}
_POINTS = {"cm": 28.35, "mm": 2.835, "in": 72, "pt": 1, "pc": 12, "px": 0.75}


def points(length: str | None) -> float | None:
    found = re.fullmatch(r"(-?\d*\.?\d+)(cm|mm|in|pt|pc|px)", length or "")
    return float(found[1]) * _POINTS[found[2]] if found else None


class Styles:
    def __init__(self, roots: Iterable[Element]) -> None:
        holders = [holder for root in roots for holder in root if tag_of(holder).endswith("styles")]
        found = [(style, attributes(style)) for holder in holders for style in holder]
        self._styles = {(named.get("family"), named.get("name")): style for style, named in found}
        self._outline = next((style for style, _ in found if tag_of(style) == "outline-style"), None)
        self.settings = cache(self._settings)
        self.levels = cache(self._levels)

    def names(self, family: str, name: str | None) -> list[str]:
        """The style's, and those of its parents."""
        found: list[str] = []
        while name and name not in found and len(found) < 50:
            found.append(name)
            name = attributes(self._styles.get((family, name))).get("parent-style-name")
        return found

    def look(self, family: str, name: str | None, outer: Look) -> Look:
        own = self.settings(family, name, "text")
        fill = own.get("background-color") or self.settings(family, name, family).get("background-color")
        look = outer if rgb(fill) is None else outer._replace(background=rgb(fill))
        if "display" in own:
            look = look._replace(hidden=own["display"] == "none")
        if "text-line-through-style" in own or "text-line-through-type" in own:
            look = look._replace(struck=own.get("text-line-through-style", own.get("text-line-through-type")) != "none")
        if position := own.get("text-position"):
            rise = {"super": 33, "sub": -33}.get(word := position.split()[0], number(word.rstrip("%")))
            look = look._replace(script="super" if rise > 10 else "sub" if rise < -10 else "")
        if "font-weight" in own:
            look = look._replace(bold=own["font-weight"] == "bold" or number(own["font-weight"]) > 500)
        if "color" in own:
            look = look._replace(colour=None if own.get("use-window-font-color") == "true" else rgb(own["color"]))
        size = points(own.get("font-size"))
        return look._replace(size=look.size if size is None else size, font=own.get("font-name", look.font))

    def _settings(self, family: str, name: str | None, kind: str) -> dict[str, str]:
        """The properties of that kind, such as "text". With no kind, the style's own attributes."""
        styles = [self._styles.get((family, each)) for each in reversed(self.names(family, name))]
        found = (style.find(f"{{*}}{kind}-properties") if kind else style for style in styles if style is not None)
        return {key: value for properties in found for key, value in attributes(properties).items()}

    def _levels(self, name: str | None) -> dict[int, Level]:
        """With no name, the numbers of headings."""
        style = self._outline if name is None else self._styles.get((None, name))
        found = () if style is None else ((level, attributes(level)) for level in style)
        return {number(named.get("level"), 1) - 1: _level(level, named) for level, named in found}


def _level(level: Element, named: dict[str, str]) -> Level:
    if tag_of(level).endswith(("bullet", "image")):
        font = attributes(level.find("{*}text-properties"))
        return Level("bullet", named.get("bullet-char", ""), font=font.get("font-name", font.get("font-family", "")))
    depth = min(number(named.get("level"), 1), 9)
    shown = range(max(depth - number(named.get("display-levels"), 1), 0) + 1, depth + 1)
    pattern = named.get("num-prefix", "") + ".".join(f"%{at}" for at in shown) + named.get("num-suffix", "")
    style = _NUMBERS.get(named.get("num-format", "").partition(",")[0], "decimal")
    whole = re.sub(r"%(\d)%", r"%\1", named.get("num-list-format", ""))
    return Level(style, whole or ("" if style == "none" else pattern), number(named.get("start-value"), 1))
