"""PPTX."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial

from knowledge.readers import limits
from knowledge.readers.causes import Cause
from knowledge.readers.fields import linked
from knowledge.readers.model import Block, Content, Margins, Paragraph
from knowledge.readers.ooxml.drawing import Drawing, is_hidden
from knowledge.readers.ooxml.package import Part, chosen
from knowledge.readers.slides import Box, Shape, slide_blocks, within
from knowledge.readers.xml import Element, attributes, number, tag_of

_ON_EVERY_SLIDE = ("sldNum", "dt", "sldImg", "hdr")
_FILLS = ("noFill", "solidFill", "gradFill", "blipFill", "pattFill", "grpFill")


def read_pptx(data: bytes) -> Content:
    main = Part.main(data, "presentation")
    listed = main.xml.findall("{*}sldIdLst/{*}sldId")
    limits.check_count(len(listed), limits.MOST_PAGES, "too_many_slides")
    size = attributes(main.xml.find("{*}sldSz"))
    width, height = (number(size.get(side), 10**9) for side in ("cx", "cy"))
    layouts: dict[str, _Layout] = {}
    blocks: list[Block] = []
    for at, entry in enumerate(listed, 1):
        slide = main.part(next((value for name, value in entry.items() if name.endswith("}id")), None))
        if slide is None:
            blocks.append(Cause("damaged", pages=(at,)))
        elif slide.xml.get("show") not in ("0", "false"):
            layout = next(slide.related("slideLayout"), slide)
            reader = _Slide(slide, layouts.setdefault(layout.path, _Layout(layout)))
            blocks += slide_blocks(at, reader.shapes(), (width, height), reader.notes(), reader.background())
    return main.content([*blocks, *(Margins(layout.own_text()) for layout in layouts.values())])


class _Layout:
    """What a slide takes from its layout and master."""

    def __init__(self, part: Part) -> None:
        self.part = part

    @cached_property
    def master(self) -> Part:
        return next(self.part.related("slideMaster"), self.part)

    @cached_property
    def theme(self) -> dict[str, int | None]:
        theme = self.master.theme()
        return theme | {name: theme.get(its) for name, its in attributes(self.master.xml.find("{*}clrMap")).items()}

    @cached_property
    def is_decorated(self) -> bool:
        shapes = (shape for part in (self.part, self.master) for shape in part.xml.iter("{*}sp", "{*}pic"))
        return any(shape.find("*/*/{*}ph") is None or _is_painted(shape) for shape in shapes)

    def own_text(self) -> list[Block]:
        """What it shows on each of its slides, such as "Internal use only"."""
        parts = [self.part] if self.part.xml.get("showMasterSp") == "0" else [self.part, self.master]
        shapes = ((part, shape) for part in parts if tag_of(part.xml) != "sld" for shape in part.xml.iter("{*}sp"))
        shown = ((part, shape) for part, shape in shapes if shape.find("*/*/{*}ph") is None and not is_hidden(shape))
        return [block for part, shape in shown for block in Drawing(part).text(shape.find("{*}txBody"))]

    def models(self, placeholder: dict[str, str]) -> list[Element]:
        kind = {"ctrTitle": "title", "subTitle": "body"}.get(kind := placeholder.get("type", "body"), kind)
        same_place = (ph for ph in self.part.xml.iter("{*}ph") if ph.get("idx") == placeholder.get("idx"))
        same_kind = (ph for ph in self.master.xml.iter("{*}ph") if ph.get("type") == kind)
        found = (next(matches, None) for matches in (same_place, same_kind))
        return [ph.getparent().getparent().getparent() for ph in found if ph is not None]


class _Slide:
    def __init__(self, part: Part, layout: _Layout) -> None:
        self._part, self._layout = part, layout
        self._drawing = Drawing(part, layout.theme)

    def shapes(self) -> list[Shape]:
        return list(self._inside(self._part.xml.find("{*}cSld/{*}spTree"), lambda box: box))

    def notes(self) -> list[Block]:
        return [
            block
            for notes in self._part.related("notesSlide")
            for shape in notes.xml.iter("{*}sp")
            if attributes(shape.find("*/*/{*}ph")).get("type") == "body"
            for block in Drawing(notes).text(shape.find("{*}txBody"))
        ]

    def background(self) -> int | None:
        parts = (self._part, self._layout.part, self._layout.master)
        fill = next((found for part in parts for found in part.xml.iterfind("{*}cSld/{*}bg/*")), None)
        if self._layout.is_decorated:
            return None
        if fill is None:
            return self._layout.theme.get("bg1")
        return self._drawing.colour(fill if fill.get("idx") == "1001" else fill.find("{*}solidFill"))

    def _inside(self, group: Element, placed: Callable[[Box], Box]) -> Iterator[Shape]:
        for shape in chosen(group):
            if is_hidden(shape):
                continue
            placeholder = shape.find("*/*/{*}ph")
            models = [] if placeholder is None else self._layout.models(attributes(placeholder))
            own = next(filter(None, map(_box, (shape, *models))), None)
            box = own and placed(own)
            match tag_of(shape):
                case "grpSp":
                    inner = _box(shape, "chOff", "chExt")
                    is_sized = inner and box and inner[0] < inner[2]
                    yield from self._inside(
                        shape, partial(within, inner=inner, outer=box) if inner and box and is_sized else placed
                    )
                case "graphicFrame":
                    yield Shape(box, list(self._drawing.graphic(shape)), is_painted=True)
                case "pic":
                    yield Shape(box, [Cause("pictures")], is_painted=True)
                case "sp" if attributes(placeholder).get("type") not in _ON_EVERY_SLIDE:
                    yield self._with_text(shape, box, placeholder, models)

    def _with_text(self, shape: Element, box: Box | None, placeholder: Element, models: list[Element]) -> Shape:
        kind = "" if placeholder is None else placeholder.get("type", "body")
        styles = [model.find("{*}txBody/{*}lstStyle") for model in models]
        if kind in ("body", "obj"):
            styles.append(self._layout.master.xml.find("{*}txStyles/{*}bodyStyle"))
        blocks = self._drawing.text(shape.find("{*}txBody"), styles)
        url = self._part.address(attributes(shape.find("*/{*}cNvPr/{*}hlinkClick")).get("id"))
        for block in blocks:
            if isinstance(block, Paragraph):
                block.inlines = linked(list(block.inlines), url)
        solid = shape.find("{*}spPr/{*}solidFill")
        is_painted = any(map(_is_painted, (shape, *models)))
        is_opaque = is_painted and all(alpha.get("val") == "100000" for alpha in shape.iterfind("{*}spPr/*/*/{*}alpha"))
        is_rectangle = attributes(shape.find("{*}spPr/{*}prstGeom")).get("prst") == "rect"
        is_upright = not number(attributes(shape.find("{*}spPr/{*}xfrm")).get("rot"))
        is_animated = self._part.xml.find("{*}timing//{*}spTgt") is not None  # It may cover something only later.
        covers = is_opaque and is_rectangle and is_upright and solid is not None and not is_animated
        return Shape(box, blocks, kind in ("title", "ctrTitle"), self._drawing.colour(solid), covers, is_painted)


def _is_painted(shape: Element) -> bool:
    own = next((tag_of(child) for child in shape.iterfind("{*}spPr/*") if tag_of(child) in _FILLS), None)
    return own != "noFill" if own else number(attributes(shape.find("{*}style/{*}fillRef")).get("idx")) > 0


def _box(shape: Element, corner: str = "off", extent: str = "ext") -> Box | None:
    frame = next((found for path in ("{*}xfrm", "*/{*}xfrm") for found in shape.iterfind(path)), None)
    if frame is None or frame.find(f"{{*}}{corner}") is None:
        return None
    named = attributes(frame.find(f"{{*}}{corner}")) | attributes(frame.find(f"{{*}}{extent}"))
    x, y, width, height = (number(named.get(name)) for name in ("x", "y", "cx", "cy"))
    return x, y, x + width, y + height
