"""DOCX, with tracked changes accepted."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from knowledge.readers.causes import Cause
from knowledge.readers.equations import from_office
from knowledge.readers.fields import Fields, linked
from knowledge.readers.model import (
    WHITE,
    Anchored,
    Block,
    Cell,
    Content,
    Inline,
    Look,
    Margins,
    Paragraph,
    Place,
    Span,
    Table,
    is_shaded,
    picture,
    rgb,
    tick,
    unread,
)
from knowledge.readers.numbering import written
from knowledge.readers.ooxml.drawing import Drawing, embedded_part
from knowledge.readers.ooxml.package import Part, chosen
from knowledge.readers.ooxml.word_styles import Lists, Settings, Styles, W, is_on, look_of, settings_in, shading, value
from knowledge.readers.outline import with_title
from knowledge.readers.xml import Element, attributes, number, tag_of

_CHARACTERS = {"tab": "\t", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_WRAPPERS = ("sdt", "sdtContent", "customXml", "ins", "moveTo", "smartTag", "dir", "bdo")


def read_docx(data: bytes) -> Content:
    main = Part.main(data, "document")
    styles = Styles(main)
    # White text may lie on a shape or a picture, and then it is not hidden.
    has_backdrop = re.search(rb'behindDoc="(1|true)"|z-index:-|<w:background|<wp:wrapNone', main.data)
    story = _Story(main, main, styles, Lists(main, styles), None if has_backdrop else WHITE)
    margins = [story.of(part) for part in _margins(main)]
    if any(part.xml.find(".//{*}anchor") is not None for part in _margins(main)):
        story.background = None
    blocks = with_title(story.blocks(main.xml.find(f"{W}body")))
    return main.content([*blocks, *(Margins(margin.blocks(margin.part.xml)) for margin in margins)])


def _margins(main: Part) -> Iterator[Part]:
    """Those that are switched on."""
    settings = main.first("settings")
    sections = [each for each in main.xml.iter(f"{W}sectPr") if tag_of(each.getparent()) != "sectPrChange"]
    in_use = {
        "default": True,
        "even": settings is not None and is_on(settings.find(f"{W}evenAndOddHeaders")),
        "first": any(is_on(section.find(f"{W}titlePg")) for section in sections),
    }
    named = (attributes(each) for section in sections for each in section if tag_of(each).endswith("erReference"))
    names = dict.fromkeys(each.get("id") for each in named if in_use.get(each.get("type", "default")))
    return filter(None, map(main.part, names))


@dataclass
class _Story:
    """The body, a header, a footnote or a text box."""

    main: Part
    part: Part
    styles: Styles
    lists: Lists
    background: int | None
    fields: Fields = field(default_factory=Fields)
    notes: dict[str, tuple[Part, dict[str, Element]]] = field(default_factory=dict)
    note_counts: dict[str, int] = field(default_factory=dict)

    def of(self, part: Part) -> "_Story":
        return replace(self, part=part, fields=Fields(), background=None)

    def blocks(self, parent: Element) -> list[Block]:
        blocks: list[Block] = []
        run_on: list[Inline] = []
        for child in _unwrapped(parent):
            match tag_of(child):
                case "p":
                    paragraph, is_ended = self._paragraph(child)
                    paragraph.inlines, run_on = [*run_on, *paragraph.inlines], []
                    if is_ended:
                        blocks.append(paragraph)
                    else:
                        run_on = list(paragraph.inlines)
                case "tbl":
                    blocks += [Paragraph(run_on), self._table(child)] if run_on else [self._table(child)]
                    run_on = []
                case "altChunk":
                    blocks += embedded_part(self.part.part(attributes(child).get("id")))
                case "oMathPara" | "oMath":
                    blocks.append(Paragraph([Span(from_office(child))]))
        return [*blocks, Paragraph(run_on)] if run_on else blocks

    def _paragraph(self, element: Element) -> tuple[Paragraph, bool]:
        """Also whether it ends. If its mark is deleted or hidden, it runs on into the next."""
        own = settings_in(element.find(f"{W}pPr"))
        style = value(own.get("pStyle"))
        settings = self.styles.settings(style, "pPr") | own
        inherited = self.styles.settings(style, "rPr")
        inlines = self._inlines(element, inherited, shading(settings.get("shd"), self.background))
        mark = inherited | settings_in(own.get("rPr"))
        is_gone = "del" in mark or "moveFrom" in mark
        if is_gone or (is_on(mark.get("vanish")) and all(inline.look.hidden for inline in inlines)):
            return Paragraph(inlines), False
        name = self.styles.name(style)
        if re.fullmatch(r"toc \d", name):
            return Paragraph([]), True
        marker, depth = self.lists.marker(style, settings)
        level = self.styles.heading_level(style, settings)
        return Paragraph(inlines, marker, 0 if level else depth, level, is_title=name == "title"), True

    def _inlines(self, parent: Element, inherited: Settings, background: int | None) -> list[Inline]:
        inlines: list[Inline] = []
        for child in chosen(parent):
            match tag := tag_of(child):
                case "r":
                    inlines += self._run(child, inherited, background)
                case "hyperlink":
                    named = attributes(child)
                    url = self.part.address(named.get("id")) + (f"#{named['anchor']}" if "anchor" in named else "")
                    inlines += linked(self._inlines(child, inherited, background), url)
                case "fldSimple":
                    self.fields.begin()
                    self.fields.instruct(child.get(f"{W}instr", ""))
                    self.fields.separate()
                    inlines += [*self._inlines(child, inherited, background), *self.fields.end()]
                case "oMath" | "oMathPara":
                    inlines += self.fields.through([Span(from_office(child))])
                case "sdt" if (box := child.find(f"{W}sdtPr/{{*}}checkbox")) is not None:
                    inner = self._inlines(child, inherited, background)
                    is_ticked = attributes(box.find("{*}checked")).get("val") in ("1", "true")
                    inlines.append(tick(is_ticked, inner[0].look) if inner else tick(is_ticked))
                case _ if tag in _WRAPPERS:
                    inlines += self._inlines(child, inherited, background)
        return inlines

    def _run(self, run: Element, inherited: Settings, background: int | None) -> Iterator[Inline]:
        own = settings_in(run.find(f"{W}rPr"))
        style = self.styles.settings(value(own["rStyle"]), "rPr") if "rStyle" in own else {}
        look = look_of(inherited | style | own, background)
        for child in chosen(run):
            match tag_of(child):
                case "fldChar":
                    yield from self._field_mark(child, look)
                case "instrText":
                    self.fields.instruct(child.text or "")
                case "ruby":
                    yield from self._inlines(child.find(f"{W}rubyBase"), inherited, background)
                case tag if tag != "rPr":
                    yield from self.fields.through(self._item(tag, child, look))

    def _item(self, tag: str, item: Element, look: Look) -> list[Inline]:
        match tag:
            case "t":
                return [Span((item.text or "").replace("\n", " "), look)]
            case "sym":
                named = attributes(item)
                return [Span(chr(int(named.get("char", "20"), 16)), look._replace(font=named.get("font", "")))]
            case "footnoteReference" | "endnoteReference":
                return self._note(tag.removesuffix("Reference"), attributes(item), look)
            case "drawing" | "pict":
                return self._drawn(item, look)
            case "object":
                named = attributes(item.find("{*}OLEObject"))
                if named.get("ProgID", "").startswith("Equation"):
                    return unread("equation", look)
                if item.find("{*}control") is not None:  # Perhaps a tick box, whose state is not in the text.
                    return unread("embedded", look)
                return [Anchored(embedded_part(self.part.part(named.get("id"))), look)]
        return [Span(_CHARACTERS[tag], look)] if tag in _CHARACTERS else []

    def _field_mark(self, mark: Element, look: Look) -> list[Inline]:
        match mark.get(f"{W}fldCharType"):
            case "begin":
                self.fields.begin(look)
                if (box := mark.find(f".//{W}checkBox")) is not None:
                    state = settings_in(box)
                    self.fields.set_tick(is_on(state["checked"] if "checked" in state else state.get("default")))
                if (menu := mark.find(f".//{W}ddList")) is not None:
                    at = number(value(menu, f"{W}result") or value(menu, f"{W}default"))
                    self.fields.set_choice("".join(map(value, menu.findall(f"{W}listEntry")[at : at + 1])))
            case "separate":
                self.fields.separate()
            case "end":
                return self.fields.end()
        return []

    def _note(self, kind: str, named: dict[str, str], look: Look) -> list[Inline]:
        if kind not in self.notes:
            for part in self.main.related(f"{kind}s"):
                self.notes[kind] = part, {note.get(f"{W}id"): note for note in part.xml}
        part, notes = self.notes.get(kind, (self.main, {}))
        if (note := notes.pop(named.get("id", ""), None)) is None:
            return []
        self.note_counts[kind] = count = self.note_counts.get(kind, 0) + 1
        mark = written(count, "decimal" if kind == "footnote" else "lowerRoman")
        return [Anchored(self.of(part).blocks(note), look._replace(script=""), mark)]

    def _drawn(self, drawing: Element, look: Look) -> list[Inline]:
        if attributes(drawing.find("*/{*}docPr")).get("hidden") in ("1", "true"):
            return []
        blocks = list(Drawing(self.part).graphic(drawing))
        for box in drawing.iter(f"{W}txbxContent"):
            holders = [*_between(box, drawing)]
            if not any(map(_hides, holders)):
                blocks += self.of(self.part).blocks(box)
        if drawing.find(".//{*}wgp//{*}chart") is not None:
            blocks.append(Cause("chart"))
        return [Anchored(blocks, look), *([picture(look)] if drawing.find(".//{*}imagedata") is not None else [])]

    def _table(self, table: Element) -> Table:
        settings = settings_in(table.find(f"{W}tblPr"))
        styles = self.styles.chain(value(settings.get("tblStyle")))
        has_fills = any(is_shaded(rgb(shd.get(f"{W}fill"))) for style in styles for shd in style.iter(f"{W}shd"))
        outer, behind = self.background, shading(settings.get("shd"), None if has_fills else self.background)
        by_style = _set_off_by_style(styles, attributes(settings.get("tblLook")))
        cells: dict[Place, Cell] = {}
        above: dict[int, Cell] = {}
        hidden, headers = set(), {0} if "firstRow" in by_style else set()
        for r, row in enumerate(each for each in _unwrapped(table) if each.tag == f"{W}tr"):
            own = settings_in(row.find(f"{W}trPr"))
            if "del" in own or is_on(own.get("hidden")):
                hidden.add(r)
            if is_on(own.get("tblHeader")):
                headers.add(r)
            c = number(value(own.get("gridBefore")))
            for element in (each for each in _unwrapped(row) if each.tag == f"{W}tc"):
                its = settings_in(element.find(f"{W}tcPr"))
                width = max(number(value(its.get("gridSpan")), 1), 1)
                if "vMerge" in its and value(its["vMerge"]) != "restart" and c in above:
                    above[c].rows += 1
                elif "hMerge" in its and value(its["hMerge"]) != "restart" and cells:
                    next(reversed(cells.values())).columns += width
                else:
                    self.background = shading(its.get("shd"), behind)
                    is_set_off = is_shaded(shading(its.get("shd"), None)) or (c == 0 and "firstCol" in by_style)
                    cells[r, c] = above[c] = Cell(self.blocks(element), 1, width, is_set_off)
                c += width
        self.background = outer
        return Table(cells, hidden, header_rows=headers)


def _unwrapped(parent: Element) -> Iterator[Element]:
    for child in chosen(parent):
        if tag_of(child) not in _WRAPPERS:
            yield child
        elif value(child, f"{W}sdtPr/*/{W}docPartGallery") != "Table of Contents":
            yield from _unwrapped(child)


def _between(inner: Element, outer: Element) -> Iterator[Element]:
    for ancestor in inner.iterancestors():
        if ancestor is outer:
            return
        yield ancestor


def _hides(holder: Element) -> bool:
    """Also where the text box is read with another one."""
    is_off = "visibility:hidden" in holder.get("style", "").replace(" ", "")
    return (
        is_off
        or tag_of(holder) in ("txbxContent", "Fallback")
        or attributes(holder.find("{*}cNvPr")).get("hidden") in ("1", "true")
    )


def _set_off_by_style(styles: list[Element], look: dict[str, str]) -> set[str]:
    styled = {part.get(f"{W}type") for style in styles for part in style.iterfind(f"{W}tblStylePr")}
    bits = int(look.get("val", "04A0"), 16)
    switches = {"firstRow": ("firstRow", 0x20), "firstCol": ("firstColumn", 0x80)}
    return {
        part
        for part, (name, bit) in switches.items()
        if part in styled and look.get(name, "1" if bits & bit else "0") in ("1", "true")
    }
