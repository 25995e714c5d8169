"""The part of a page's style sheets that decides what is seen."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any

from knowledge.readers.model import Look
from knowledge.readers.xml import Element

Declarations = dict[str, str]

_MATTERS = re.compile(
    r"display|visibility|line-through|vertical-align|font|opacity|color|background|mso-hide|list-style|indent|left|height|position|content|counter|margin|padding|float|grid|flex"
)
_COUNTER = re.compile(r"([a-z_][\w-]*)(?: +(-?\d{1,9}))?")
_LENGTH = re.compile(r"(-?\d*\.?\d+)([a-z%]*)")
_POINTS = {"pt": 1, "px": 0.75, "": 0.75, "em": 12, "rem": 12, "%": 0.12}


class StyleSheet:
    def __init__(self, page: Element, sheets: Iterable[str]) -> None:
        self._found: dict[Element, Declarations] = {}
        self._before: dict[Element, Declarations] = {}
        rules = [rule for sheet in sheets for rule in _rules(sheet)]
        if not rules:
            return
        import cssselect2

        matcher = cssselect2.Matcher()
        for selector, declarations in rules:
            matcher.add_selector(selector, declarations)
        for wrapped in cssselect2.ElementWrapper.from_html_root(page).iter_subtree():
            if matches := matcher.match(wrapped):
                before = {
                    k: v for *_, pseudo, each in matches if pseudo in ("before", "marker") for k, v in each.items()
                }
                self._before |= {wrapped.etree_element: before} if before else {}
                self._found[wrapped.etree_element] = {
                    k: v for *_, pseudo, each in matches if not pseudo for k, v in each.items()
                }

    def before(self, element: Element) -> Declarations:
        """Those of the text that is put before it."""
        return self._before.get(element, {})

    def of(self, element: Element) -> Declarations:
        own = element.get("style")
        return self._found.get(element, {}) | _declarations(own) if own else self._found.get(element, {})


class Counters:
    """The numbers that a style sheet puts before clauses and headings."""

    def __init__(self) -> None:
        self._open: dict[str, list[tuple[Element, int]]] = {}

    def text_before(
        self, element: Element, style: Declarations, before: Declarations, written: Callable[[int, str], str]
    ) -> str:
        for each in (style, before):
            for name, start in _COUNTER.findall(each.get("counter-reset", "")):
                outer = [entry for entry in self._in_scope(name, element) if entry[0] is not element.getparent()]
                self._open[name] = [*outer, (element.getparent(), int(start or 0))]
            for name, step in _COUNTER.findall(each.get("counter-increment", "")):
                *outer, (scope, count) = self._in_scope(name, element) or [(element.getparent(), 0)]
                self._open[name] = [*outer, (scope, count + int(step or 1))]
        if "content" not in before:
            return ""
        import tinycss2

        parts = []
        for token in tinycss2.parse_component_value_list(before["content"]):
            if token.type == "string":
                parts.append(token.value)
            elif token.type == "function" and token.lower_name in ("counter", "counters"):
                name, *kind = [each.lower_value for each in token.arguments if each.type == "ident"] or [""]
                between = next((each.value for each in token.arguments if each.type == "string"), "")
                counts = [count for _, count in self._in_scope(name, element)] or [0]
                parts.append(
                    between.join(written(count, "".join(kind)) for count in (counts if between else counts[-1:]))
                )
        return re.sub("[\ue000-\uf8ff]", "", "".join(parts))

    def _in_scope(self, name: str, element: Element) -> list[tuple[Element, int]]:
        around = {None, *element.iterancestors()}
        return [entry for entry in self._open.get(name, []) if entry[0] in around]


def is_a_cover(style: Declarations) -> bool:
    """An opaque box that is laid over its parent, and is large enough to hide a word."""
    is_opaque = (
        colour_of(style.get("background-color") or style.get("background", "")) is not None and "opacity" not in style
    )
    fills = (
        style.get("inset") == "0"
        or style.get("width") == style.get("height") == "100%"
        or all(_points(style.get(side)) == 0 for side in ("left", "top", "right", "bottom"))
    )
    is_large = (_points(style.get("width")) or 0) > 20 and (_points(style.get("height")) or 0) > 7
    return (
        style.get("position") == "absolute"
        and is_opaque
        and (fills or is_large)
        and not style.get("z-index", "").startswith("-")
    )


def is_spaced(style: Declarations) -> bool:
    """Whether an element within a line stands apart from its neighbours."""
    sides = (f"{kind}-{side}" for kind in ("margin", "padding") for side in ("left", "right"))
    is_boxed = style.get("display") in ("inline-block", "table-cell") or style.get("float") in ("left", "right")
    return is_boxed or any((_points(style.get(side)) or 0) >= 3 for side in sides)


def grid_columns(style: Declarations) -> int:
    """0 unless it is a grid with a fixed number of them."""
    tracks = re.sub(r"(minmax|calc|fit-content)\([^()]*\)", "x", style.get("grid-template-columns", ""))
    tracks = re.sub(r"\[[^]]*\]", " ", tracks)
    tracks = re.sub(r"repeat\( *(\d\d?) *,([^()]*)\)", lambda found: f" {found[2]} " * int(found[1]), tracks)
    return len(tracks.split()) if style.get("display", "").endswith("grid") and "(" not in tracks else 0


def columns_spanned(style: Declarations, width: int) -> int:
    written = style.get("grid-column", "").replace(" ", "")
    if found := re.search(r"span(\d\d?)|^(\d\d?)/(-1|\d\d?)$", written):
        return max(int(found[1] or int(found[3]) % (width + 2) - int(found[2])), 1)
    return 1


def is_a_row(style: Declarations) -> bool:
    is_flex = style.get("display") == "flex" and "column" not in style.get("flex-direction", "")
    return is_flex or style.get("display") in ("table-row", "contents") or grid_columns(style) > 1


def is_out_of_sight(style: Declarations) -> bool:
    if style.get("display") == "none" or style.get("mso-hide") == "all" or _points(style.get("opacity")) == 0:
        return True
    is_flat = (
        0 in (_points(style.get("height")), _points(style.get("max-height"))) and style.get("overflow") == "hidden"
    )
    return is_flat or any((_points(style.get(side)) or 0) < -700 for side in ("left", "text-indent", "margin-left"))


def restyled(look: Look, style: Declarations) -> Look:
    if "visibility" in style:
        look = look._replace(hidden=style["visibility"] in ("hidden", "collapse"))
    if "line-through" in style.get("text-decoration", "") + style.get("text-decoration-line", ""):
        look = look._replace(struck=True)
    if (position := style.get("vertical-align", "").split(" ")[0]) in ("super", "sub"):
        look = look._replace(script="super" if position == "super" else "sub")
    elif style.get("position") == "relative" and (
        top := _points(style.get("top")) or -(_points(style.get("bottom")) or 0)
    ):
        look = look._replace(script=("super" if top < 0 else "sub") if "font-size" in style else look.script)
    if weight := style.get("font-weight"):
        look = look._replace(bold=weight.startswith("bold") or weight[0] in "6789")
    if "color" in style:
        look = look._replace(colour=colour_of(style["color"]), hidden=look.hidden or style["color"] == "transparent")
    paint = style.get("background-image") or style.get("background-color") or style.get("background")
    if paint and paint not in ("none", "transparent", "inherit"):
        look = look._replace(background=colour_of(paint))
    if "font-size" in style:
        look = look._replace(size=_points(style["font-size"]))
    return look._replace(font=style["font-family"].split(",")[0]) if "font-family" in style else look


@lru_cache(1000)
def colour_of(written: str) -> int | None:
    from tinycss2.color3 import parse_color

    found = parse_color(written)
    if found is None or isinstance(found, str) or found.alpha < 1:
        return None
    return int.from_bytes(bytes(max(min(round(255 * part), 255), 0) for part in found[:3]), "big")


def _points(length: str | None) -> float | None:
    found = _LENGTH.fullmatch(length or "")
    return float(found[1]) * _POINTS[found[2]] if found and found[2] in _POINTS else None


@lru_cache(10_000)
def _declarations(written: str) -> Declarations:
    import tinycss2

    found = tinycss2.parse_blocks_contents(written, skip_comments=True, skip_whitespace=True)
    values = {each.lower_name: tinycss2.serialize(each.value).strip() for each in found if each.type == "declaration"}
    return {name: value if name == "content" else value.lower() for name, value in values.items()}


def _rules(sheet: str) -> Iterator[tuple[Any, Declarations]]:
    """Those for a screen of any size."""
    import cssselect2
    import tinycss2

    for rule in tinycss2.parse_stylesheet(sheet, skip_comments=True, skip_whitespace=True):
        if rule.type == "at-rule" and rule.content and tinycss2.serialize(rule.prelude).strip() in ("screen", "all"):
            yield from _rules(tinycss2.serialize(rule.content))
        elif rule.type == "qualified-rule" and _MATTERS.search(written := tinycss2.serialize(rule.content)):
            try:
                selectors = cssselect2.compile_selector_list(rule.prelude)
            except cssselect2.SelectorError:  # A browser skips it too.
                continue
            yield from ((selector, _declarations(written)) for selector in selectors)
