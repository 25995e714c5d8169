"""Turns what a reader found into a Document: the text that a person sees, under its headings."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from knowledge.readers import limits
from knowledge.readers.causes import Cause
from knowledge.readers.document import Document, Section
from knowledge.readers.editions import describe
from knowledge.readers.inline import is_bold, is_seen, lines_of
from knowledge.readers.lines import Line, joined, tidy, unwrapped
from knowledge.readers.model import Anchored, Block, Content, Included, Margins, Page, Paragraph, Table
from knowledge.readers.rows import Rows
from knowledge.readers.table_shapes import side_by_side, with_spanning_names
from knowledge.readers.tables import only_lays_out, seen_cells, seen_grid, with_tabbed_tables

MARGINS = "Header and footer"


def compose(content: Content, name: str) -> Document:
    outline = _Outline()
    outline.read(with_tabbed_tables(content.blocks))
    sections = outline.finish()
    about = describe(content, outline.title, outline.own_lines, list(outline.margins), outline.opens_in_bold)
    counts = Counter(gap.code for gap in outline.gaps if gap == Cause(gap.code))
    gaps = [gap for gap in outline.gaps if gap != Cause(gap.code)]
    gaps += (Cause(code) for code in counts if code != "pictures")
    if any("\ufffd" in line for line in outline.own_lines):
        gaps.append(Cause("lost_characters"))
    pictures = counts["pictures"] + outline.pictures
    return Document(tidy(about.title or name), sections, about.dated, tuple(gaps), about.edition, pictures)


def cell_lines(blocks: Sequence[Block]) -> list[Line]:
    """The text in one cell, without its notes."""
    return _Outline().flattened(blocks, [])


def with_title(blocks: list[Block]) -> list[Block]:
    """A sole top heading that opens the document is its title."""
    paragraphs = [(at, block) for at, block in enumerate(blocks) if isinstance(block, Paragraph)]
    headings = [(at, block) for at, block in paragraphs if block.level is not None]
    if headings and not any(block.is_title for _, block in paragraphs):
        at, first = headings[0]
        is_sole = all((block.level or 0) > (first.level or 0) for _, block in headings[1:])
        opens = sum(bool(lines_of(block.inlines)) for before, block in paragraphs if before < at) < 3
        first.is_title = is_sole and opens and not first.marker and not any(isinstance(b, Table) for b in blocks[:at])
    return blocks


class _Outline:
    def __init__(self) -> None:
        self.title = ""
        self.gaps: list[Cause] = []
        self.pictures = 0
        self.own_lines: list[str] = []
        """With the headings, and without what other files inside it say."""
        self.margins: dict[str, Line] = {}
        self.opens_in_bold = False
        self._sections: list[tuple[Section, list[Line]]] = []
        self._headings: list[tuple[float, str]] = []
        self._page = ""
        self._anchor = ""
        self._lines: list[Line] | None = None
        self._bare_heading = False
        self._characters = 0
        self._column_names: list[str] = []

    def read(self, blocks: Iterable[Block]) -> None:
        for block in blocks:
            later: list[Block] = []
            match block:
                case Paragraph():
                    self._paragraph(block)
                    later += _anchored(block)
                case Table() if only_lays_out(block):
                    later += (inner for cell in seen_cells(block) for inner in cell.blocks)
                case Table():
                    self._add(self._table_lines(block, later))
                case Page():
                    self._keep_bare_heading()
                    self._page, self._anchor, self._lines = f"p. {block.number}", f"page={block.number}", None
                case Margins():
                    found = self.flattened(block.blocks, later)
                    found += self.flattened([each for each in later if isinstance(each, Paragraph | Table)], [])
                    self.margins |= {line.text: line for line in found if any(map(str.isalpha, line.text))}
                    continue
                case Included():
                    self._include(block.document, block.name)
                case Cause():
                    self.gaps.append(replace(block, members=tuple(map(tidy, block.members))))
            if later:
                self.read(later)

    def flattened(self, blocks: Sequence[Block], later: list[Block]) -> list[Line]:
        """As lines, for a cell. What cannot stand in one goes to `later`."""
        lines: list[Line] = []
        for block in blocks:
            if isinstance(block, Paragraph):
                lines += _marked(block, lines_of(block.inlines), indent="")
                for anchored in _anchors(block):
                    if anchored.note:
                        later += _blocks_of(anchored)
                    else:
                        lines += self.flattened(anchored.blocks, later)
            elif isinstance(block, Table):
                rows = [line for line in self._table_lines(block, later) if line.text]
                lines += [joined("; ", rows)] if rows else []
            else:
                later.append(block)
        return lines

    def finish(self) -> tuple[Section, ...]:
        self._keep_bare_heading()
        if self.title and not self._sections:
            self._add([Line(self.title)])
        if self.margins:
            self._sections.append((Section("", (MARGINS,)), list(self.margins.values())))
        wholes = ((section, joined("\n", lines)) for section, lines in self._sections)
        return tuple(replace(section, text=whole.text, links=whole.links) for section, whole in wholes)

    def _paragraph(self, paragraph: Paragraph) -> None:
        if not (lines := lines_of(paragraph.inlines, keeps_spaces=paragraph.keeps_spaces)):
            return
        if paragraph.level is None and not paragraph.is_title:
            if not self.own_lines:
                self.opens_in_bold = not paragraph.marker and is_bold(paragraph.inlines)
            self._add(_marked(paragraph, lines, indent="  "))
            return
        (line,) = _marked(paragraph, [unwrapped(lines)], indent="")
        self._count(line.text)
        if paragraph.is_title and not self.title:
            self.title = line.text
        else:
            self._heading(-1000 if paragraph.level is None else paragraph.level, line.text, paragraph.anchor)
        if line.links:  # Only a passage's text can hold one.
            self._add([line])

    def _table_lines(self, table: Table, later: list[Block]) -> Iterator[Line]:
        grid = with_spanning_names(seen_grid(table, lambda blocks: self.flattened(blocks, later)))
        for part in side_by_side(grid):
            rows = Rows(part, self._column_names if table.continues and part is grid else None)
            yield from rows.lines()
            self._column_names = rows.names

    def _heading(self, level: float, text: str, anchor: str | None) -> None:
        if self._headings and self._headings[-1][0] >= level:
            self._keep_bare_heading()
        self._headings = [*(outer for outer in self._headings if outer[0] < level), (level, text)]
        self._anchor = self._anchor if anchor is None else anchor
        self._lines, self._bare_heading = None, True
        self.own_lines.append(text)

    def _add(self, lines: Iterable[Line]) -> None:
        for line in lines:
            if not line.text:
                continue
            if self._lines is None:
                self._lines = []
                headings = (*(text for _, text in self._headings), *filter(None, [self._page]))
                self._sections.append((Section("", headings, self._anchor), self._lines))
            self._count(line.text)
            self._lines.append(line)
            self.own_lines.append(line.text)
            self._bare_heading = False

    def _include(self, document: Document, name: str) -> None:
        for section in document.sections:
            self._count(section.text)
            headings = (document.title, *section.headings)
            self._sections.append((Section("", headings), [Line(section.text, section.links)]))
        self.gaps += (gap.inside(tidy(name)) for gap in document.gaps)
        self.pictures += document.pictures
        self._lines = None

    def _keep_bare_heading(self) -> None:
        """A heading with nothing under it may be all that is said, as on a cover or a notice."""
        if self._bare_heading:
            self._add([Line(self._headings[-1][1])])

    def _count(self, text: str) -> None:
        self._characters += len(text)
        limits.check_count(self._characters, limits.MOST_CHARACTERS, "too_many_characters")


def _marked(paragraph: Paragraph, lines: list[Line], indent: str) -> list[Line]:
    if not lines or not (paragraph.marker or paragraph.depth):
        return lines
    before, marker = indent * min(paragraph.depth, 9), tidy(paragraph.marker)
    first = lines[0].after(f"{before}{marker} " if marker else before)
    return [first, *(line.after(before + indent * bool(marker)) for line in lines[1:])]


def _anchors(paragraph: Paragraph) -> list[Anchored]:
    return [inline for inline in paragraph.inlines if isinstance(inline, Anchored) and is_seen(inline.look)]


def _anchored(paragraph: Paragraph) -> Iterator[Block]:
    return (block for anchored in _anchors(paragraph) for block in _blocks_of(anchored))


def _blocks_of(anchored: Anchored) -> Sequence[Block]:
    if anchored.note and anchored.blocks and isinstance(first := anchored.blocks[0], Paragraph):
        return [replace(first, marker=f"[{anchored.note}]"), *anchored.blocks[1:]]
    return anchored.blocks
