"""Turns Notion's Markdown into a web page. It is not CommonMark: each line is a block, and tabs nest blocks."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from html import escape, unescape
from itertools import takewhile

from knowledge.sources.titled import titled_page

_INLINE = re.compile(
    r"""\\(?P<escaped>[^\w\s]|_)
    | `(?P<code>[^`]+)`
    | (?P<picture>!)?\[(?P<words>(?:\\.|[^\[\]\\])*)\]\((?P<url>(?:[^()\s]|\([^()\s]*\))*)\)
    | \[\^[^\[\]\s]+\]
    | (?P<mark>\*\*|~~|(?<=\S)\*|\*(?=\S))
    | <(?P<tag>/?(?:br|span|mention-[a-z-]+|summary|file|pdf|audio|video|embed))\b(?P<attributes>[^<>]*)>""",
    re.VERBOSE,
)
_ATTRIBUTE = re.compile(r'([\w-]+)="([^"]*)"')
_BLOCK_ATTRIBUTES = re.compile(r'(?<!\\)\{(?:[\w-]+="[^"{}]*" ?)+\}$')
_ITEM = re.compile(r"(?:[-*]|(\d{1,9})\.)(?: +|$)(?:\[([ xX])\] ?)?(.*)")
_HEADING = re.compile(r"(#{1,6}) (.*)")
_ONLY_A_TAG = re.compile(r"</?[a-z][\w-]*(?: [^<>]*)?/?>")
_CELL_OR_ROW = re.compile(r"(?<!\\)<(?:tr\b[^<>]*>|t[dh]\b[^<>]*?(?:/>|>(.*?)(?<!\\)</t[dh]>))", re.DOTALL)
_RULE_OF_TABLE = re.compile(r"[|: -]+")
_MARKS = {"**": "b", "~~": "s", "*": "i"}


def as_html(title: str, stated: Iterable[tuple[str, str]], markdown: str, headings: Iterable[tuple[str, str]]) -> bytes:
    """`headings` are the text and the block id of each, in order."""
    properties = "".join(f"<p>{escape(name)}: {escape(value)}</p>".replace("\n", "<br>") for name, value in stated)
    return titled_page(title, properties + "".join(_Page(markdown, headings).blocks()))


class _Page:
    def __init__(self, markdown: str, headings: Iterable[tuple[str, str]]) -> None:
        self._lines = deque(markdown.replace("\r\n", "\n").split("\n"))
        self._lists: list[tuple[int, str]] = []
        """The depth and the tag of each that is open."""
        self._anchors: defaultdict[str, deque[str]] = defaultdict(deque)
        for text, id in headings:
            self._anchors[_letters(text)].append(id)

    def blocks(self) -> Iterator[str]:
        while self._lines:
            line = self._lines.popleft()
            depth, text = len(line) - len(line.lstrip("\t")), _BLOCK_ATTRIBUTES.sub("", line.strip()).strip()
            if text:
                item = _ITEM.fullmatch(text)
                yield from self._close_lists(depth, item and ("ol" if item[1] else "ul"))
                yield self._item(depth, item) if item else self._block(depth, text)
        yield from self._close_lists(0, None)

    def _close_lists(self, depth: int, goes_on: str | None) -> Iterator[str]:
        while self._lists and self._lists[-1][0] >= depth and self._lists[-1] != (depth, goes_on):
            yield f"</li></{self._lists.pop()[1]}>"

    def _item(self, depth: int, item: re.Match[str]) -> str:
        number, tick, text = item.groups()
        start, tag = "</li>", "ol" if number else "ul"
        if self._lists[-1:] != [(depth, tag)]:
            self._lists.append((depth, tag))
            start = f'<{tag} start="{number or 1}">'
        box = f'<input type="checkbox"{" checked" * (tick != " ")}>' if tick else ""
        return f"{start}<li>{box}{_inline(text)}"

    def _block(self, depth: int, text: str) -> str:
        if fence := re.fullmatch(r"(`{3,})[^`]*|(\$\$)", text):
            lines = self._lines_until(fence[1] or fence[2])
            return "<pre>" + escape("\n".join(line.removeprefix("\t" * depth) for line in lines)) + "</pre>"
        if text.startswith("<synced_block_reference"):
            # Its text belongs to another page, which may have fewer readers and changes without this one.
            if not text.endswith(("/>", "</synced_block_reference>")):
                self._lines_until("</synced_block_reference>", depth)
            return ""
        if re.match(r"<table[ >]", text):
            return _table(text + ("" if text.endswith("</table>") else "\n".join(self._lines_until("</table>"))))
        if text.startswith("|") and self._lines and _RULE_OF_TABLE.fullmatch(self._lines[0].strip()):
            rows = [line.strip() for line in takewhile(lambda line: line.lstrip().startswith("|"), self._lines)]
            for _ in rows:
                self._lines.popleft()
            return _rows([re.split(r"(?<!\\)\|", row)[1:-1] for row in (text, *rows[1:])], has_header=True)
        if heading := _HEADING.fullmatch(text):
            words, level = _inline(heading[2]), min(len(heading[1]) + 1, 6)
            ids = self._anchors[_letters(unescape(re.sub("<[^>]*>", "", words)))]
            return f'<h{level} id="{ids.popleft() if ids else ""}">{words}</h{level}>'
        # A sub-page is read by itself. Its title here would outlast a renaming or a restriction.
        is_frame = _ONLY_A_TAG.fullmatch(text) and not text.startswith("<mention-")
        if is_frame or text == "---" or re.match(r"<(page|database)[ >]|:::( ?callout\b|$)", text):
            return ""
        return f"<p>{_inline(text.removeprefix('>'))}</p>"

    def _lines_until(self, end: str, depth: int | None = None) -> list[str]:
        lines = []
        while self._lines:
            line = self._lines.popleft()
            if (line.strip() == end) if depth is None else (line.rstrip() == "\t" * depth + end):
                break
            lines.append(line)
        return lines


def _table(markup: str) -> str:
    rows: list[list[str]] = [[]]
    for found in _CELL_OR_ROW.finditer(markup):
        if found[0].startswith("<tr"):
            rows.append([])
        else:
            rows[-1].append(found[1] or "")
    return _rows(list(filter(None, rows)), has_header='header-row="true"' in markup.partition(">")[0])


def _rows(rows: list[list[str]], *, has_header: bool) -> str:
    lines = ["<tr>" + "".join(f"<td>{_inline(cell.strip())}</td>" for cell in row) + "</tr>" for row in rows]
    return f"<table><thead>{''.join(lines[:has_header])}</thead><tbody>{''.join(lines[has_header:])}</tbody></table>"


def _inline(text: str) -> str:
    """Notion escapes every literal mark, so one that is not escaped always counts, even inside Japanese text."""
    pieces, at = [], 0
    marks: set[str] = set()

    def add(html: str) -> None:
        for mark in sorted(marks) if html else ():
            html = f"<{_MARKS[mark]}>{html}</{_MARKS[mark]}>"
        pieces.append(html)

    for found in _INLINE.finditer(text):
        add(escape(text[at : found.start()]))
        at = found.end()
        if found["mark"]:
            marks ^= {found["mark"]}
        elif found["picture"]:
            add(f'<img alt="">{_inline(found["words"])}')
        elif found["url"] is not None:
            add(f'<a href="{escape(found["url"])}">{_inline(found["words"])}</a>')
        elif found["tag"]:
            add(_tag(found["tag"], found["attributes"]))
        else:
            add(escape(found["escaped"] or found["code"] or ""))
    add(escape(text[at:]))
    return "".join(pieces)


def _tag(name: str, attributes: str) -> str:
    given = dict(_ATTRIBUTE.findall(attributes))
    if name == "mention-date":
        ends = (f"{given.get(end, '')} {given.get(f'{end}Time', '')}".strip() for end in ("start", "end"))
        return escape(f"{' – '.join(filter(None, ends))} {given.get('timeZone', '')}".strip())
    if name.startswith("mention-") and attributes.endswith("/"):
        return "[…]"
    return "<br>" if name == "br" else ""


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))
