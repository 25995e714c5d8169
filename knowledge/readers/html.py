"""Web pages, and whatever else arrives as HTML: mail, books and Markdown."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from urllib.parse import urljoin

import lxml.etree
import lxml.html
from lxml.html import HtmlElement

from knowledge.readers.causes import Cause
from knowledge.readers.containers import text_of, written_date
from knowledge.readers.css import (
    Counters,
    StyleSheet,
    columns_spanned,
    grid_columns,
    is_a_cover,
    is_a_row,
    is_out_of_sight,
    is_spaced,
    restyled,
)
from knowledge.readers.equations import from_mathml
from knowledge.readers.inline import lines_of
from knowledge.readers.lines import unwrap
from knowledge.readers.model import (
    BLACK,
    WHITE,
    Block,
    Cell,
    Content,
    Inline,
    Look,
    Paragraph,
    Place,
    Span,
    Table,
    is_shaded,
    picture,
    tick,
    unread,
)
from knowledge.readers.numbering import written
from knowledge.readers.tables import only_lays_out
from knowledge.readers.xml import number

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BLOCKS = frozenset(
    re.findall(
        r"\w+",
        """address article aside blockquote caption center dd details div dl dt fieldset figcaption figure footer
        form header hr legend li main menu ol p pre section summary table td th tr ul h1 h2 h3 h4 h5 h6""",
    )
)
# Ruby would split the word that it spells.
_NOT_TEXT = frozenset(
    re.findall(r"\w+", "head title script style noscript template nav rt rp datalist desc defs metadata")
)
_REPLACED = ("input", "select", "img", "math")
_NOT_TEXT_ROLES = ("navigation", "search", "contentinfo")
_LOOKS: dict[str, dict[str, object]] = {tag: {"struck": True} for tag in ("s", "strike", "del")}
_LOOKS |= {"b": {"bold": True}, "strong": {"bold": True}, "sup": {"script": "super"}, "sub": {"script": "sub"}}
_MAYBE_LINKS = re.compile(r"\b(nav|navbar|navigation|menu|sidebar|breadcrumbs?|toc|header|footer|aside|headerlink)\b")
_FOLDED = re.compile(r"tab-?(pane|content|panel)|collapse|accordion|expand|answer|faq")
_HIDDEN_CLASSES = frozenset(("hidden", "d-none", "is-hidden", "sr-only", "visually-hidden", "screen-reader-text"))
_NUMBERS = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman", "none": "none"}
_NUMBERS |= {
    f"{case}-{kind}": f"{case}{name}"
    for case in ("lower", "upper")
    for kind, name in (("alpha", "Letter"), ("latin", "Letter"), ("roman", "Roman"), ("greek", "Greek"))
}
_NUMBERS |= {
    "decimal-leading-zero": "decimalZero",
    "cjk-ideographic": "japaneseCounting",
    "japanese-informal": "japaneseCounting",
    "cjk-decimal": "ideographDigital",
}
_NUMBERS |= {
    "katakana": "aiueoFullWidth",
    "katakana-iroha": "irohaFullWidth",
    "hiragana": "hiragana",
    "hiragana-iroha": "hiraganaIroha",
}
_CHARSET = re.compile(rb"<meta[^>]+charset=|<\?xml[^>]+encoding=", re.IGNORECASE)
_DATES = (
    "//meta[contains(@property, 'modified') or contains(@name, 'modified') or @name='date' or @name='changed']/@content"
)
_SPACE = re.compile(r"[ \t\r\n\f]+")


def read_html(data: bytes) -> Content:
    return html_content(html_text(data))


def html_text(data: bytes) -> str:
    return text_of(data, names_its_encoding=bool(_CHARSET.search(data[:4000])))


def html_content(markup: str, style_sheet: Callable[[str], str | None] = lambda _: None) -> Content:
    """A sole top heading that opens the page is its title. `style_sheet` gives a linked one by its address."""
    page = parse(markup)
    in_tab = _words(page.findtext("head/title") or "")
    blocks = page_blocks(page, style_sheet)
    headings = [paragraph for paragraph in _paragraphs(blocks) if paragraph.level and lines_of(paragraph.inlines)]
    if headings and [each for each in headings if each.level == 1] == headings[:1]:
        first, text = headings[0], unwrap(line.text for line in lines_of(headings[0].inlines))
        first.is_title = True
        if text not in in_tab and in_tab not in text:
            first.inlines = [Span(f"{in_tab} › "), *first.inlines]
    stated = {meta.get("name"): meta.get("content", "") for meta in page.iterfind("head/meta[@name]")}
    stated = {name: value for name, value in stated.items() if name.lower() in ("version", "supersedes")}
    return Content(blocks, in_tab, stated, next(filter(written_date, page.xpath(_DATES)), None))


def _paragraphs(blocks: Sequence[Block]) -> Iterator[Paragraph]:
    for block in blocks:
        if isinstance(block, Paragraph):
            yield block
        elif isinstance(block, Table) and only_lays_out(block):
            yield from _paragraphs([inner for cell in block.cells.values() for inner in cell.blocks])


def html_blocks(markup: str) -> list[Block]:
    return page_blocks(parse(markup), lambda _: None)


def parse(markup: str) -> HtmlElement:
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # Browsers show what comes after these; lxml does not.
    markup = re.sub(r"</(body|html)\s*>", "", markup, flags=re.IGNORECASE)
    page = lxml.etree.fromstring(markup.encode(errors="replace") or b" ", parser)
    if any("Excessive depth" in error.message for error in parser.error_log):
        raise RecursionError
    return lxml.html.Element("html") if page is None else page


def page_blocks(page: HtmlElement, style_sheet: Callable[[str], str | None]) -> list[Block]:
    sheets = [
        each.text or "" if each.tag == "style" else style_sheet(each.get("href", ""))
        for each in page.iter("style", "link")
        if each.get("media") != "print" and (each.tag == "style" or each.get("rel") == "stylesheet")
    ]
    base = next(iter(page.xpath("head/base/@href")), "")
    flow = _Flow(StyleSheet(page, filter(None, sheets)), base, has_scripts=page.find(".//script") is not None)
    # A style sheet that is not here may paint the page any colour.
    return flow.blocks(page, Look() if None in sheets else Look(colour=BLACK, background=WHITE))


class _Flow:
    """Walks the elements in order, ending a paragraph at each block."""

    def __init__(self, styles: StyleSheet, base: str, *, has_scripts: bool) -> None:
        self._styles, self._base, self._has_scripts = styles, base, has_scripts
        self._counters = Counters()
        self._blocks: list[Block] = []
        self._inlines: list[Inline] = []
        self._form = Paragraph([])
        """How the next paragraph is set."""

    def blocks(self, element: HtmlElement, look: Look) -> list[Block]:
        outer = self._blocks, self._inlines, self._form
        self._blocks, self._inlines, self._form = [], [], Paragraph([])
        self._inside(element, look)
        self._end_paragraph()
        found = self._blocks
        self._blocks, self._inlines, self._form = outer
        return found

    def _inside(self, element: HtmlElement, look: Look) -> None:
        style = self._styles.of(element)
        if before := self._counters.text_before(element, style, self._styles.before(element), _numeral):
            self._form = replace(self._form, marker="") if element.tag == "li" else self._form
            self._inlines.append(Span(f"{before} ", look))
        is_laid_out = style.get("display", "").endswith(("flex", "grid"))
        self._text(element.text, look)
        step = -1 if element.get("reversed") is not None else 1
        count = number(element.get("start"), len(element.findall("li")) if step < 0 else 1)
        for child in element:
            if (its := self._look(child, look)) is not None and child.tag == "li":
                count = number(child.get("value"), count)
                self._item(child, its, self._marker(element, child, count))
                count += step
            elif its is not None:
                space = [Span(" ")] * (is_laid_out or (not its.script and is_spaced(self._styles.of(child))))
                self._inlines += space if self._inlines else []
                self._element(child, its)
                self._inlines += space if self._inlines else []
            self._text(child.tail, look)

    def _text(self, text: str | None, look: Look) -> None:
        if text and self._form.keeps_spaces:
            self._inlines.append(Span(text, look))
        elif text and (self._inlines or text.strip()):
            # A new line in the source is no space between Japanese characters.
            self._inlines.append(Span(_SPACE.sub(" ", text) if text.isascii() else _spaced(text), look))

    def _item(self, item: HtmlElement, look: Look, marker: str) -> None:
        self._end_paragraph()
        outer = self._form
        self._form = Paragraph([], marker, sum(1 for _ in item.iterancestors("li")))
        if state := _task_state(item):
            self._inlines.append(tick(state == "done", look))
        self._inside(item, look)
        self._end_paragraph()
        self._form = outer

    def _marker(self, parent: HtmlElement, item: HtmlElement, count: int) -> str:
        if parent.tag != "ol":
            return "-"
        styles = self._styles.of(parent) | self._styles.of(item)
        kind = (
            styles.get("list-style-type")
            or styles.get("list-style", "").split(" ")[0]
            or item.get("type")
            or parent.get("type")
        )
        return "-" if kind == "none" else f"{_numeral(count, kind)}."

    def _element(self, element: HtmlElement, look: Look) -> None:
        match tag := element.tag:
            case _ if self._is_partly_covered(element):
                self._inlines += unread("covered", look)
                self._end_paragraph()
            case "br":
                self._inlines.append(Span("\n", look))
            case _ if tag in _REPLACED:
                self._inlines += _replaced(element, look)
            case "iframe" | "object" | "embed" | "canvas":
                self._blocks.append(Cause("embedded" if tag in ("object", "embed") else "pictures"))
            case "table":
                self._end_paragraph()
                self._blocks += (
                    block for caption in element.findall("caption") for block in self.blocks(caption, look)
                )
                self._blocks.append(self._table(element, look))
            case _ if len(element) > 1 and (table := self._table_of_boxes(element, look)):
                self._end_paragraph()
                self._blocks.append(table)
            case _ if tag in _BLOCKS or tag == "text" or self._styles.of(element).get("display") in ("block", "flex"):
                self._block(element, look)
            case _:
                if element.get("role") == "checkbox" or "checkbox" in element.get("class", "").split():
                    self._inlines += _drawn_tick(element, look)
                self._inside(element, look)

    def _block(self, element: HtmlElement, look: Look) -> None:
        if self._form.level:  # A heading is one line, whatever it holds.
            self._inside(element, look)
            self._inlines.append(Span("\v"))
            return
        self._inlines += _drawn_tick(element, look) if "checkbox" in element.get("class", "").split() else []
        if not (len(self._inlines) == 1 and self._inlines[0] in (tick(True, look), tick(False, look))):
            self._end_paragraph()
        outer = self._form
        if element.tag in _HEADINGS:
            self._form = Paragraph([], outer.marker.strip("-"), level=int(element.tag[1]), anchor=_anchor(element))
        elif element.tag == "blockquote" and (
            element.get("type") == "cite" or "gmail_quote" in element.get("class", "")
        ):
            self._blocks += (
                replace(each, marker=">") if isinstance(each, Paragraph) else each
                for each in self.blocks(element, look)
            )
            return
        elif element.tag == "pre":
            self._form = replace(outer, keeps_spaces=True)
        self._inside(element, look)
        if element.tag != "div" or len(element) or element.text:
            self._end_paragraph()
        if element.tag in _HEADINGS or element.tag == "pre":
            self._form = replace(outer, marker="", depth=outer.depth + bool(outer.marker))

    def _end_paragraph(self) -> None:
        if self._inlines:
            self._blocks.append(replace(self._form, inlines=self._inlines))
            if self._form.marker and lines_of(self._inlines):
                self._form = replace(self._form, marker="", depth=self._form.depth + 1)
            self._inlines = []

    def _look(self, element: HtmlElement, look: Look) -> Look | None:
        """None if it is not shown, or is not the page's content."""
        if not isinstance(element.tag, str) or element.tag in _NOT_TEXT:
            return None
        if change := _LOOKS.get(element.tag):
            look = look._replace(**change)  # type: ignore[arg-type]
        style = self._styles.of(element)
        if element.tag not in ("html", "body") and (self._is_hidden(element, style) or _is_navigation(element)):
            return None
        if element.tag == "a" and (address := element.get("href")):
            look = look._replace(
                colour=None, url=urljoin(self._base, address) if self._base and address[0] != "#" else address
            )
        old = {
            new: value
            for name, new in (
                ("color", "color"),
                ("bgcolor", "background"),
                ("background", "background-image"),
                ("face", "font-family"),
            )
            if (value := element.get(name))
        }
        if style.get("position") in ("absolute", "fixed"):
            look = look._replace(background=None)
        return restyled(look, old | style) if old or style else look

    def _is_partly_covered(self, element: HtmlElement) -> bool:
        """Only a browser could tell which of its words the box hides, so none is read."""
        if self._styles.of(element).get("position") != "relative" or not 0 < len(element.text_content().strip()) < 300:
            return False
        return any(is_a_cover(self._styles.of(child)) and not child.text_content().strip() for child in element)

    def _is_hidden(self, element: HtmlElement, style: dict[str, str]) -> bool:
        classes = element.get("class", "")
        by_class = (
            not _HIDDEN_CLASSES.isdisjoint(classes.split())
            and not re.search(r"\w:|d-\w\w-", classes)
            and "display" not in style
        )
        is_closed = element.tag == "dialog" and element.get("open") is None
        if element.get("hidden") is None and not by_class and not is_closed and not (style and is_out_of_sight(style)):
            return False
        # Tabs and folded answers are hidden until clicked.
        opens = element.get("role") in ("tabpanel", "region") or element.get("hidden") == "until-found"
        return not opens and not (self._has_scripts and _FOLDED.search(classes))

    def _table(self, table: HtmlElement, look: Look) -> Table:
        cells: dict[Place, Cell] = {}
        taken_until: dict[int, int] = {}
        headers = set()
        rows = list(self._rows(table, look))
        for r, (row, row_look) in enumerate(rows):
            c = 0
            if row.getparent().tag == "thead":
                headers.add(r)
            for cell in row.iterchildren("td", "th"):
                if (its := self._look(cell, row_look)) is None:
                    continue
                while taken_until.get(c, 0) > r:
                    c += 1
                height, width = (
                    max(number(cell.get("rowspan"), 1), 1),
                    min(max(number(cell.get("colspan"), 1), 1), 1000),
                )
                is_set_off = cell.tag == "th" or (is_shaded(its.background) and its.background != look.background)
                cells[r, c] = Cell(self.blocks(cell, its), height, width, is_set_off)
                if height > 1:
                    taken_until |= dict.fromkeys(range(c, c + width), r + height)
                c += width
        if table.get("role") == "presentation":
            return Table({(at, 0): replace(cell, rows=1, columns=1) for at, cell in enumerate(cells.values())})
        columns = [
            each for each in table.xpath("col | colgroup/col") for _ in range(min(number(each.get("span"), 1), 1000))
        ]
        hidden = {c for c, column in enumerate(columns) if self._styles.of(column).get("visibility") == "collapse"}
        return Table(cells, hidden_columns=hidden, header_rows=headers)

    def _table_of_boxes(self, element: HtmlElement, look: Look) -> Table | None:
        """A grid, or rows that a style sheet lays out alike. Cards, which hold blocks of their own, are no table."""
        width = grid_columns(self._styles.of(element))
        has_rows = all(is_a_row(self._styles.of(child)) and len(child) > 1 for child in element)
        if (width < 2 and not has_rows) or element.tag == "ol" or self._form.level:
            return None
        rows = self._shown(element, look)
        boxes = [box for row in rows for box in self._shown(*row)] if has_rows else rows
        if has_rows:
            widths = {len(self._shown(*row)) for row in rows}
            width = widths.pop() if len(widths) == 1 else 0
        holders = [element, *element] if has_rows else [element]
        has_loose_text = any(text.strip() for holder in holders for text in holder.xpath("text()"))
        is_cards = any(sum(inner.tag in _BLOCKS for inner in box.iterdescendants()) > 1 for box, _ in boxes)
        if width < 2 or len(boxes) < 2 * width or has_loose_text or is_cards:
            return None
        cells: dict[Place, Cell] = {}
        at = 0
        for box, its in boxes:
            span = min(columns_spanned(self._styles.of(box), width), width)
            at += -at % width if at % width + span > width else 0
            is_set_off = is_shaded(its.background) and its.background != look.background
            blocks = self.blocks(box, its) if box.tag not in _REPLACED else [Paragraph(_replaced(box, its))]
            cells[divmod(at, width)] = Cell(blocks, 1, span, is_set_off)
            at += span
        return Table(cells)

    def _shown(self, parent: HtmlElement, look: Look) -> list[tuple[HtmlElement, Look]]:
        return [(child, its) for child in parent if (its := self._look(child, look)) is not None]

    def _rows(self, parent: HtmlElement, look: Look) -> Iterator[tuple[HtmlElement, Look]]:
        for child in sorted(parent, key=lambda child: child.tag == "tfoot"):
            if child.tag != "caption" and (its := self._look(child, look)) is not None:
                yield from [(child, its)] if child.tag == "tr" else self._rows(child, its)


def _numeral(count: int, kind: str) -> str:
    return written(count, _NUMBERS.get(kind, "decimal"))


def _replaced(element: HtmlElement, look: Look) -> list[Inline]:
    if element.tag == "math":
        return [Span(from_mathml(element), look)]
    if element.tag == "img":
        words = element.get("alt", "").strip()
        # An icon, such as a tick in a table, or the picture of a button.
        stands_for_words = (
            len(words) <= 2
            or look.url
            or (element.getparent().tag == "td" and len(words) < 20)
            or "emoticon" in element.get("class", "")
        )
        return [Span(words, look)] if words and stands_for_words else [picture(look)]
    if element.tag == "select":
        return [Span(", ".join(option.text_content() for option in element.iterfind(".//option[@selected]")), look)]
    kind = element.get("type", "text").lower()
    if kind in ("checkbox", "radio"):
        return [tick(element.get("checked") is not None, look)]
    return (
        [Span(f" {element.get('value', '')} ", look)] if kind not in ("hidden", "password", "submit", "button") else []
    )


def _drawn_tick(element: HtmlElement, look: Look) -> list[Inline]:
    """A box that a style sheet draws, as in Notion's exports."""
    state = element.get("aria-checked") or {"checkbox-on": "true", "checkbox-off": "false"}.get(
        element.get("class", "x").split()[-1]
    )
    return [tick(state == "true", look)] if state else []


def _task_state(item: HtmlElement) -> str:
    """Confluence's tasks."""
    if item.get("data-inline-task-id") is None and "inline-task-list" not in item.getparent().get("class", ""):
        return ""
    return "done" if "checked" in item.get("class", "").split() else "open"


def _is_navigation(element: HtmlElement) -> bool:
    if element.get("role") in _NOT_TEXT_ROLES:
        return True
    if (
        element.tag == "footer"
        and next(element.iterancestors("main", "article", "section", "blockquote"), None) is None
    ):
        return True
    if not _MAYBE_LINKS.search(f"{element.tag} {element.get('id', '')} {element.get('class', '')}".lower()):
        return False
    linked = sum(len(_words(link.text_content())) for link in element.iter("a"))
    return 2 * linked > len(_words(element.text_content())) and element.find(".//h1") is None


def _spaced(text: str) -> str:
    return " " * text[0].isspace() + _words(text) + " " * text[-1].isspace()


def _words(text: str) -> str:
    return _SPACE.sub(" ", unwrap(text.splitlines()))


def _anchor(heading: HtmlElement) -> str:
    """Its own id, or that of the section which it opens."""
    names = heading.xpath("@id | .//@id | .//a/@name") or heading.xpath("parent::section/@id")
    return str(names[0]) if names else ""
