"""Turns a file into a Document. Each parser is imported when it is first needed."""

import re
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from pkgutil import resolve_name
from typing import TypeVar

from knowledge.readers import limits
from knowledge.readers.causes import Cause, Code
from knowledge.readers.containers import parsing, stated_encoding
from knowledge.readers.document import Document, Unreadable
from knowledge.readers.kinds import kind_of
from knowledge.readers.model import Block, Content, Included, Paragraph
from knowledge.readers.outline import compose

Result = TypeVar("Result")

# Raise this when any file would be read differently. Every file is then read again, and only the passages that changed
# are embedded again.
READER_VERSION = 6

PICTURES = (".png", ".jpg", ".jpeg")
"""Mostly photos and logos, so they are read only when asked for."""
_READERS: dict[str, tuple[str, Code]] = {
    "markdown": ("markdown:read_markdown", "not_markdown"),
    "text": ("text:read_text", "not_text"),
    "asciidoc": ("light_markup:read_asciidoc", "not_text"),
    "rst": ("light_markup:read_rst", "not_text"),
    "subtitles": ("light_markup:read_subtitles", "not_text"),
    "html": ("html:read_html", "not_html"),
    "web_archive": ("mail:read_web_archive", "not_html"),
    "epub": ("epub:read_epub", "damaged"),
    "pdf": ("pdf.document:read_pdf", "not_pdf"),
    "docx": ("ooxml.docx:read_docx", "not_docx"),
    "pptx": ("ooxml.pptx:read_pptx", "not_pptx"),
    "xlsx": ("ooxml.xlsx:read_xlsx", "not_spreadsheet"),
    "csv": ("sheets:read_csv", "not_spreadsheet"),
    "odf": ("odf.documents:read_open_document", "not_open_document"),
    "doc": ("legacy.doc:read_doc", "not_doc"),
    "ppt": ("legacy.ppt:read_ppt", "not_ppt"),
    "xls": ("legacy.xls:read_xls", "not_spreadsheet"),
    "rtf": ("legacy.rtf:read_rtf", "not_rtf"),
    "mail": ("mail:read_mail", "not_mail"),
    "msg": ("legacy.msg:read_msg", "not_mail"),
    "zip": ("archive:read_archive", "not_zip"),
    "picture": ("ocr:read_picture", "not_picture"),
}
_SUFFIXES = {
    "markdown": ".md .markdown .mdx",
    "text": ".txt .text",
    "asciidoc": ".adoc .asciidoc",
    "rst": ".rst",
    "subtitles": ".vtt .srt",
    "html": ".html .htm .xhtml",
    "web_archive": ".mht .mhtml",
    "epub": ".epub",
    "pdf": ".pdf",
    "docx": ".docx .docm .dotx",
    "pptx": ".pptx .pptm .ppsx",
    "csv": ".csv .tsv .xls .xlsx .xlsm",  # Unless the content is a workbook.
    "odf": ".odt .ods .odp .fodt .fods .fodp",
    "doc": ".doc",
    "ppt": ".ppt .pps",
    "rtf": ".rtf",
    "mail": ".eml",
    "msg": ".msg",
    "zip": ".zip",
    "picture": " ".join((".tif", ".tiff", *PICTURES)),
}
_KINDS = {suffix: kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
# Programs give these suffixes to each other's formats: Confluence's ".doc" is a web page.
_OFTEN_MISNAMED = ("docx", "pptx", "csv", "odf", "doc", "ppt", "rtf")
_SAVE_AS = {
    (".pages", ".gdoc"): "DOCX",
    (".gslides",): "PPTX",
    (".xlsb", ".numbers", ".gsheet"): "XLSX",
    (".mbox", ".pst"): "EML",
    (".one", ".vsd", ".vsdx", ".xps", ".xdw", ".jtd"): "PDF",
    (".7z", ".rar", ".lzh"): "ZIP",
}
DOCUMENTS = frozenset([*_KINDS, *(suffix for suffixes in _SAVE_AS for suffix in suffixes)]) - set(PICTURES)
"""The suffixes of files that are either read or reported."""

_CLUTTER = frozenset(
    (
        "__macosx",
        "node_modules",
        "$recycle.bin",
        "#recycle",
        "#snapshot",
        "@eadir",
        "lost+found",
        "thumbs.db",
        "desktop.ini",
        "system volume information",
    )
)
_NOTION_ID = re.compile(r" [0-9a-f]{32}(_all)?$")

CONTAINERS = (".zip", ".eml", ".msg")
"""The suffixes of files that hold other files."""

LeavesOut = Callable[[PurePath], bool]
"""Whether a file inside another, given by its path in there, must not be read."""


@dataclass
class _Unpacking:
    leaves_out: LeavesOut | None = None
    depth: int = 0
    size: int = 0


_unpacking: ContextVar[_Unpacking] = ContextVar("unpacking")


def is_clutter(name: str) -> bool:
    """A hidden file or folder, an Office lock file, or a system's own."""
    return (name.startswith((".", "~$")) and name != "..") or name.lower() in _CLUTTER


def read(path: Path, leaves_out: LeavesOut | None = None, encoding: str | None = None) -> Document:
    """In this process. `isolation.Reader` does the same without trusting the parsers to return."""
    return _read_whole(path, lambda: limits.contents(path), leaves_out, encoding)


def read_bytes(data: bytes, name: str, leaves_out: LeavesOut | None = None, encoding: str | None = None) -> Document:
    """The same for a file that is not on disk. `name` has its suffix."""
    limits.check_size(len(data))
    return _read_whole(PurePath(name), lambda: data, leaves_out, encoding)


def _read_whole(
    path: PurePath, contents: Callable[[], bytes], leaves_out: LeavesOut | None, encoding: str | None
) -> Document:
    _unpacking.set(_Unpacking(leaves_out))
    stated_encoding.set(encoding)
    document = _read(path, contents, compose)
    if not document.sections:
        gaps = document.gaps[:3] or ((Cause("pictures"),) if document.pictures else ())
        raise Unreadable.from_gaps(gaps) if gaps else Unreadable("no_text")
    return document


def include(path: PurePath, contents: Callable[[], bytes]) -> list[Block]:
    """A file that is inside another, under its own title. If it cannot be read, the rest still are."""
    leaves_out = _unpacking.get().leaves_out
    without_ids = PurePath(*(_NOTION_ID.sub("", part) for part in (*path.parent.parts, path.stem)))
    if path.suffix.lower() not in DOCUMENTS:
        return []
    if leaves_out and any(map(leaves_out, (path, PurePath(f"{without_ids}{path.suffix}")))):
        return []
    return _inside(path, contents, lambda content, name: [Included(compose(content, name), str(path))])


def embedded(path: PurePath, contents: Callable[[], bytes]) -> list[Block]:
    """A file that another shows as a part of its own page."""
    if path.suffix.lower() not in _KINDS:
        return [Cause("embedded")]
    return _inside(PurePath(path.name), contents, lambda content, _: [_as_part(block) for block in content.blocks])


def _as_part(block: Block) -> Block:
    """Its headings, such as the names of sheets, must not take over the text that follows it."""
    return replace(block, level=None, is_title=False) if isinstance(block, Paragraph) else block


def _inside(
    path: PurePath, contents: Callable[[], bytes], finish: Callable[[Content, str], list[Block]]
) -> list[Block]:
    unpacking = _unpacking.get()

    def counted() -> bytes:
        if unpacking.depth > limits.MOST_NESTING:
            raise Unreadable("inside_too_many", most=limits.MOST_NESTING)
        data = contents()
        unpacking.size += len(data)
        return data

    unpacking.depth += 1
    try:
        blocks = _read(path, counted, finish)
    except Unreadable as error:
        blocks = [cause.inside(str(path)) for cause in error.causes]
    finally:
        unpacking.depth -= 1
    limits.check_expansion(unpacking.size)
    return blocks


def _read(path: PurePath, contents: Callable[[], bytes], finish: Callable[[Content, str], Result]) -> Result:
    suffix = path.suffix.lower()
    if not (kind := _KINDS.get(suffix)):
        for suffixes, better in _SAVE_AS.items():
            if suffix in suffixes:
                raise Unreadable("save_as", suffix=suffix, format=better)
        raise Unreadable("unknown_format", suffix=suffix) if suffix else Unreadable("no_suffix")
    limits.restart_clock()
    with parsing(_READERS[kind][1]):
        data = contents()
        actual = (kind_of(data) if kind in _OFTEN_MISNAMED else None) or kind
        read_format: Callable[[bytes], Content] = resolve_name(f"{__package__}.{_READERS[actual][0]}")
        return finish(read_format(data) if data else Content([]), _NOTION_ID.sub("", path.stem))
