"""RTF, with tracked changes accepted."""

import re
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, field

import lxml.etree

from knowledge.readers import limits
from knowledge.readers.equations import from_office
from knowledge.readers.fields import Fields
from knowledge.readers.inline import lines_of
from knowledge.readers.legacy.rtf_groups import Group, Header, Word, parse_rtf
from knowledge.readers.legacy.word_rows import Column, Nesting, Row
from knowledge.readers.model import (
    WHITE,
    Anchored,
    Block,
    Content,
    Inline,
    Look,
    Margins,
    Paragraph,
    Span,
    is_shaded,
    picture,
    unread,
)
from knowledge.readers.outline import with_title
from knowledge.readers.symbols import bullet
from knowledge.readers.xml import Element

_SKIPPED = frozenset((
    "fonttbl", "colortbl", "stylesheet", "info", "listtable", "listoverridetable", "revtbl", "nonshppict",
    "nonesttables", "xe", "tc", "pn", "ftnsep", "ftnsepc", "aftnsep", "aftnsepc",
))  # fmt: skip
_MARGINS = re.compile("(header|footer)[lrf]?")
_UNDERSTOOD = ("fldinst", "nesttableprops", "shppict", "footnote")


def read_rtf(data: bytes) -> Content:
    root, header = parse_rtf(data)
    shared = _Shared(header, None if re.search(rb"\\shpwr3|\\background", data) else WHITE)
    blocks = with_title(_Story(shared).read(root, _State(Look(), paper=shared.paper)))
    info = root.find("info") or Group()
    title, saved = info.find("title"), info.find("revtim") or info.find("creatim")
    day = "{:04}-{:02}-{:02}".format(*(saved.value(part) or 0 for part in ("yr", "mo", "dy"))) if saved else None
    return Content([*blocks, Margins(shared.margins)], title.text if title else "", saved=day)


@dataclass
class _Shared:
    header: Header
    paper: int | None
    margins: list[Block] = field(default_factory=list)
    notes: int = 0


@dataclass
class _State:
    """What a group's end restores."""

    look: Look
    paper: int | None = None
    is_deleted: bool = False
    style: int = 0
    outline: int | None = None
    table_depth: int = 0
    list_depth: int = 0
    shading: int | None = None


class _Story:
    def __init__(self, shared: _Shared) -> None:
        self._shared, self._header = shared, shared.header
        self._nesting, self._fields = Nesting(), Fields()
        self._inlines: list[Inline] = []
        self._marker = ""
        self._row, self._column = Row(), Column()

    def read(self, group: Group, state: _State) -> list[Block]:
        self._inside(group, state)
        self._end_paragraph(_State(Look()))
        return self._nesting.finish()

    def _inside(self, group: Group, state: _State) -> None:
        for item in group:
            if isinstance(item, Group):
                self._group(item, copy(state))
            elif isinstance(item, Word):
                self._word(item, state)
            else:
                self._add([Span(item, self._look(state))])

    def _add(self, inlines: list[Inline]) -> None:
        self._inlines += self._fields.through(inlines)

    def _look(self, state: _State) -> Look:
        behind = state.look.background if state.look.background is not None else state.shading
        if behind is None and not state.table_depth:
            behind = state.paper
        return state.look._replace(struck=state.look.struck or state.is_deleted, background=behind)

    def _apart(self, group: Group) -> list[Block]:
        return _Story(self._shared).read(group, _State(Look()))

    def _group(self, group: Group, state: _State) -> None:
        match name := group.name:
            case "field":
                self._fields.begin(self._look(state))
                self._inside(group, state)
                self._inlines += self._fields.end()
            case "fldrslt":
                self._fields.separate()
                self._inside(group, state)
            case "formfield":
                self._fill_in(group)
            case "listtext" | "pntext":
                self._marker = _marker(self._apart(group))
            case "footnote":
                self._shared.notes += 1
                self._add(
                    [Anchored(self._apart(group), self._look(state)._replace(script=""), str(self._shared.notes))]
                )
            case "shp" | "shpgrp" | "do":
                self._add(
                    [Anchored([block for text in _texts_of(group) for block in self._apart(text)], self._look(state))]
                )
            case "pict":
                self._add([picture(self._look(state))])
            case "object":
                self._add(unread("embedded", self._look(state)))
            case "mmath":
                self._add([Span(from_office(_as_xml(group)), self._look(state))])
            case "upr":
                self._inside(group.find("ud") or Group(), state)
            case _ if _MARGINS.fullmatch(name):
                self._shared.margins += self._apart(group)
            case _ if name not in _SKIPPED and (not group.is_optional or name in _UNDERSTOOD):
                self._inside(group, state)

    def _word(self, word: Word, state: _State) -> None:
        name, value = word
        match name:
            case "par" | "sect" if not state.is_deleted:
                self._end_paragraph(state)
            case "cell" | "nestcell":
                state.table_depth = max(state.table_depth, 2) if name == "nestcell" else 1
                self._end_paragraph(state)
                self._nesting.end_cell(state.table_depth)
            case "row" | "nestrow":
                self._nesting.end_row(max(state.table_depth, 2) if name == "nestrow" else 1, self._row)
            case "pard":
                state.style, state.outline, state.table_depth, state.list_depth, state.shading = 0, None, 0, 0, None
            case "plain":
                state.look, state.is_deleted = Look(), False
            case "deleted":
                state.is_deleted = value != 0
            case "s" | "cs":
                state.style = value or 0 if name == "s" else state.style
                for each in self._header.styles.get((name, value or 0), ("", ()))[1]:
                    state.look = self._restyled(state.look, each)
            case "outlinelevel":
                state.outline = value
            case "intbl":
                state.table_depth = max(state.table_depth, 1)
            case "itap":
                state.table_depth = value or 0
            case "ilvl":
                state.list_depth = value or 0
            case "cbpat":
                state.shading = self._header.colours.get(value)
            case _ if name.startswith(("tr", "cl", "cellx")):
                self._define_row(name, value or 0)
            case _:
                state.look = self._restyled(state.look, word)

    def _restyled(self, look: Look, word: Word) -> Look:
        name, value = word
        match name:
            case "v":
                return look._replace(hidden=value != 0)
            case "strike" | "striked":
                return look._replace(struck=value != 0)
            case "b":
                return look._replace(bold=value != 0)
            case "super" | "sub" | "nosupersub" | "up":
                is_raised = (name == "super" and value != 0) or (name == "up" and (value is None or value >= 5))
                return look._replace(script="super" if is_raised else "sub" if name == "sub" and value != 0 else "")
            case "cf":
                return look._replace(colour=self._header.colours.get(value))
            case "highlight" | "chcbpat" | "cb":
                return look._replace(background=self._header.colours.get(value))
            case "fs" if value:
                return look._replace(size=value / 2)
            case "f":
                return look._replace(font=self._header.fonts.get(value, ""))
        return look

    def _define_row(self, name: str, value: int) -> None:
        match name:
            case "trowd":
                self._row, self._column = Row(), Column()
            case "trleft":
                self._row.left = value
            case "trhdr":
                self._row.is_header = True
            case "clvmrg":
                self._column.joins_above = True
            case "clmrg":
                self._column.joins_left = True
            case "clcbpat":
                self._column.is_shaded = is_shaded(self._header.colours.get(value))
            case "cellx":
                self._column.right = value
                self._row.columns.append(self._column)
                self._column = Column()
                limits.check_count(len(self._row.columns), limits.MOST_CELLS, "too_many_cells")

    def _end_paragraph(self, state: _State) -> None:
        style = self._header.styles.get(("s", state.style), ("", ()))[0].lower()
        named = re.fullmatch(r"(?:heading|見出し) ?(\d)", style)
        level = (
            int(named[1]) if named else state.outline + 1 if state.outline is not None and state.outline < 9 else None
        )
        if not re.fullmatch(r"toc \d", style):
            depth = state.list_depth if self._marker and not level else 0
            self._nesting.add(
                state.table_depth, Paragraph(self._inlines, self._marker, depth, level, is_title=style == "title")
            )
        self._inlines, self._marker = [], ""

    def _fill_in(self, form: Group) -> None:
        settings = next((item for item in form if isinstance(item, Group) and item.value("fftype") is not None), form)
        chosen = settings.value("ffres")
        chosen = (settings.value("ffdefres") if chosen in (None, 25) else chosen) or 0
        if settings.value("fftype") == 1:
            self._fields.set_tick(bool(chosen))
        elif settings.value("fftype") == 2:
            self._fields.set_choice("".join([entry.text for entry in settings.groups("ffl")][chosen : chosen + 1]))


def _marker(blocks: list[Block]) -> str:
    """RTF stores each number as it was printed."""
    text = "".join(line.text for block in blocks if isinstance(block, Paragraph) for line in lines_of(block.inlines))
    return bullet(text) if len(text) == 1 and (not text.isalnum() or text == "o") else text


def _texts_of(shape: Group) -> Iterator[Group]:
    if not any(setting.text.replace(" ", "") == "fHidden1" for setting in shape.groups("sp")):
        for inner in shape.groups():
            if inner.name in ("shptxt", "dptxbxtext"):
                yield inner
            elif inner.name != "shprslt":
                yield from _texts_of(inner)


def _as_xml(group: Group) -> Element:
    """An equation is Office Math, with a group for each element."""
    name = group.name[1:] if re.fullmatch("m[A-Za-z]+", group.name) else "group"
    element = lxml.etree.Element(f"{{math}}{name}")
    if name.lower().endswith("chr"):
        element.set("val", group.text.strip())
    elif name == "r":
        lxml.etree.SubElement(element, "{math}t").text = "".join(filter(str.isprintable, group.text))
    else:
        element.extend(_as_xml(inner) for inner in group.groups() if inner.name != "mmathPict")
    return element
