"""Web pages, and whatever else arrives as HTML: Word files, mail, and blocks in Markdown."""

import re
from collections.abc import Iterator
from datetime import date

import lxml.etree
import lxml.html
from lxml.html import HtmlElement

from knowledge.readers.containers import text_of, written_date
from knowledge.readers.document import Document
from knowledge.readers.grid import Grid, Merge, Place, Table, grid_of
from knowledge.readers.outline import Outline, unwrap

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BLOCKS = frozenset(
    re.findall(
        r"\w+",
        """address article aside blockquote br caption center dd details div dl dt fieldset figcaption figure footer
        form header hr legend li main ol p section summary table td th tr ul""",
    )
)
# Struck-out text no longer holds, and ruby would split the word that it spells.
_NOT_TEXT = frozenset(re.findall(r"\w+", "head script style noscript template svg nav select s strike del rt rp"))
_NOT_TEXT_ROLES = ("navigation", "search", "contentinfo")
_HIDDEN = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_MAYBE_LINKS = re.compile(r"\b(nav|navbar|navigation|menu|sidebar|breadcrumbs?|toc|header|footer|aside|headerlink)\b")
_CHARSET = re.compile(rb"<meta[^>]+charset=", re.IGNORECASE)
_DATES = "//meta[contains(@property, 'modified') or contains(@name, 'modified') or @name='date']/@content"
_LONGEST_CELL = 3000


def read_html(data: bytes, name: str) -> Document:
    page = parse(text_of(data, names_its_encoding=bool(_CHARSET.search(data[:4000]))))
    dated = next(filter(None, map(written_date, page.xpath(_DATES))), None)
    return html_document(page, _words(page.findtext("head/title") or "") or name, dated)


def parse(markup: str) -> HtmlElement:
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # Browsers show what comes after these; lxml does not.
    markup = re.sub(r"</(body|html)\s*>", "", markup, flags=re.IGNORECASE)
    page = lxml.etree.fromstring(markup.encode(errors="replace") or b" ", parser)
    return lxml.html.Element("html") if page is None else page


def html_document(page: HtmlElement, title: str, dated: date | None = None) -> Document:
    """A sole top heading that opens the page is its title."""
    in_tab = _words(page.findtext("head/title") or "")
    _drop_all_but_content(page)
    headings = list(page.iter(*_HEADINGS))
    outline = Outline()
    if headings and page.findall(".//h1") == headings[:1] and (heading := _text(headings[0])):
        title = heading if heading in in_tab or in_tab in heading else f"{in_tab} › {heading}"
        headings[0].drop_tree()
    _Flow(outline).read(page)
    return outline.document(title, dated)


def html_lines(markup: str) -> list[str]:
    page = parse(markup)
    _drop_all_but_content(page)
    return _lines(page)


def html_grids(markup: str) -> list[Grid]:
    """Many systems export "Excel" files that are web pages."""
    return [_grid(rows) for table in parse(markup).iter("table") if (rows := _rows(table))]


def _drop_all_but_content(page: HtmlElement) -> None:
    for element in list(page.iterdescendants()):
        if element.tag != "body" and _is_not_content(element):
            element.drop_tree()


def _is_not_content(element: HtmlElement) -> bool:
    if element.tag in _NOT_TEXT or element.get("role") in _NOT_TEXT_ROLES:
        return True
    if element.get("hidden") is not None or _HIDDEN.search(element.get("style", "")):
        # Tabs and folded answers are hidden until clicked.
        return element.get("role") not in ("tabpanel", "region") and element.get("hidden") != "until-found"
    if element.tag == "footer" and next(element.iterancestors("main", "article", "section"), None) is None:
        return True
    if not _MAYBE_LINKS.search(f"{element.tag} {element.get('id', '')} {element.get('class', '')}".lower()):
        return False
    linked = sum(len(_words(link.text_content())) for link in element.iter("a"))
    return 2 * linked > len(_words(element.text_content())) and element.find(".//h1") is None


class _Flow:
    """Walks the elements in order, ending a line at each block."""

    def __init__(self, outline: Outline, *, headings: bool = True) -> None:
        self._outline = outline
        self._headings = headings
        self._words: list[str] = []
        self._marker = ""

    def read(self, element: HtmlElement) -> None:
        self._inside(element)
        self._end_line()

    def _inside(self, element: HtmlElement) -> None:
        self._words.append(element.text or "")
        number = _number(element, "start")
        for child in element:
            if child.tag == "li":
                self._end_line()
                indent = "  " * (sum(1 for _ in child.iterancestors("ul", "ol")) - 1)
                self._marker = f"{indent}{number}. " if element.tag == "ol" else f"{indent}- "
                number += 1
            self._element(child)
            self._marker = "" if child.tag == "li" else self._marker
            self._words.append(child.tail or "")

    def _element(self, element: HtmlElement) -> None:
        if element.tag not in _BLOCKS and element.tag not in (*_HEADINGS, "pre"):
            self._inside(element)
            return
        self._end_line()
        if element.tag in _HEADINGS and self._headings:
            self._outline.heading(int(element.tag[1]), _text(element), _anchor(element))
        elif element.tag == "pre":
            for line_break in element.iter("br"):
                line_break.text = "\n"
            self._outline.add(*element.text_content().splitlines())
        elif element.tag == "table" and _holds_data(element):
            self._outline.add(*map(_text, element.findall("caption")), *_table_lines(element))
        else:
            self.read(element)

    def _end_line(self) -> None:
        if line := _words("".join(self._words)):
            self._outline.add(self._marker + line)
            self._marker = ""
        self._words.clear()


def _lines(element: HtmlElement) -> list[str]:
    outline = Outline()
    _Flow(outline, headings=False).read(element)
    return [line for section in outline.document("").sections for line in section.text.split("\n")]


def _text(element: HtmlElement) -> str:
    return " ".join(line.strip() for line in _lines(element))


def _words(text: str) -> str:
    return re.sub(r"[ \t\xa0]+", " ", unwrap(text.splitlines()))


def _anchor(heading: HtmlElement) -> str:
    """Its own id, or that of the section which it opens."""
    names = heading.xpath("@id | .//@id | .//a/@name") or heading.xpath("parent::section/@id")
    return str(names[0]) if names else ""


def _number(element: HtmlElement, attribute: str) -> int:
    written = element.get(attribute, "").strip()
    return max(int(written), 1) if written.isdecimal() else 1


def _rows(table: HtmlElement) -> list[list[HtmlElement]]:
    rows = (row for row in table.iter("tr") if next(row.iterancestors("table")) is table)
    return [row.xpath("td | th") for row in rows]


def _holds_data(table: HtmlElement) -> bool:
    """Older pages and most mail use tables for layout."""
    rows = _rows(table)
    if table.get("role") == "presentation" or max(map(len, rows), default=0) < 2:
        return False
    if any(cell.tag == "th" for cell in rows[0]):
        return True
    cells = [cell for row in rows for cell in row]
    return not table.xpath(".//h1 | .//h2") and all(len(cell.text_content()) < _LONGEST_CELL for cell in cells)


def _table_lines(table: HtmlElement) -> Iterator[str]:
    rows = _rows(table)
    grid = _grid(rows)
    # Names down the side and none along the top: each row is a name and its value.
    labelled_rows = all(len(row) > 1 and _is_name(row[0]) and not _is_name(row[1]) for row in rows)
    return Table(grid, has_names=not labelled_rows).lines()


def _grid(rows: list[list[HtmlElement]]) -> Grid:
    cells: dict[Place, str] = {}
    merges: list[Merge] = []
    taken_until: dict[int, int] = {}
    for r, row in enumerate(rows):
        c = 0
        for cell in row:
            while taken_until.get(c, 0) > r:
                c += 1
            bottom, right = r + _number(cell, "rowspan"), c + min(_number(cell, "colspan"), 1000)
            cells[r, c] = _text(cell)
            merges.append((r, bottom, c, right))
            taken_until |= dict.fromkeys(range(c, right), bottom)
            c = right
    marked = (r for r, row in enumerate(rows) if all(_is_name(cell) for cell in row if cell.text_content().strip()))
    return grid_of(cells, merges, marked)


def _is_name(cell: HtmlElement) -> bool:
    plain = cell.xpath(".//text()[not(ancestor::b or ancestor::strong or ancestor::thead)]")
    return cell.tag == "th" or not "".join(plain).strip()
