"""Turns a file into a Document. Each parser is imported when it is first needed."""

import re
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path, PurePath
from pkgutil import resolve_name

from knowledge.readers import limits
from knowledge.readers.causes import Code
from knowledge.readers.containers import parsing
from knowledge.readers.document import Document, Unreadable
from knowledge.readers.outline import Outline

# Raise this when any file would be read differently. Every file is then read again, and only the passages that changed
# are embedded again.
READER_VERSION = 1

PICTURES = (".png", ".jpg", ".jpeg")
"""Mostly photos and logos, so they are read only when asked for."""
_FORMATS: dict[tuple[str, ...], tuple[str, Code]] = {
    (".md", ".markdown", ".mdx"): ("markdown:read_markdown", "not_markdown"),
    (".txt", ".text", ".rst", ".adoc"): ("text:read_text", "not_text"),
    (".html", ".htm", ".xhtml"): ("html:read_html", "not_html"),
    (".pdf",): ("pdf:read_pdf", "not_pdf"),
    (".docx", ".docm"): ("word:read_word", "not_docx"),
    (".pptx", ".pptm"): ("slides:read_slides", "not_pptx"),
    (".csv", ".tsv", ".xlsx", ".xlsm", ".xls"): ("sheets:read_spreadsheet", "not_spreadsheet"),
    (".eml",): ("mail:read_mail", "not_mail"),
    (".zip",): ("archive:read_archive", "not_zip"),
    (".tif", ".tiff", *PICTURES): ("ocr:read_picture", "not_picture"),
}
_SAVE_AS = {
    (".doc", ".rtf", ".odt", ".pages", ".gdoc"): "DOCX",
    (".ppt", ".pps", ".ppsx", ".odp", ".gslides"): "PPTX",
    (".xlsb", ".ods", ".numbers", ".gsheet"): "XLSX",
    (".msg", ".mbox", ".pst"): "EML",
    (".one", ".vsd", ".vsdx", ".xps", ".epub", ".mht", ".mhtml", ".xdw", ".jtd"): "PDF",
    (".7z", ".rar", ".lzh"): "ZIP",
}
DOCUMENTS = frozenset(suffix for suffixes in (*_FORMATS, *_SAVE_AS) for suffix in suffixes) - set(PICTURES)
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

CONTAINERS = (".zip", ".eml")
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


def read(path: Path, leaves_out: LeavesOut | None = None) -> Document:
    """In this process. `isolation.Reader` does the same without trusting the parsers to return."""
    return _read_whole(path, lambda: limits.contents(path), leaves_out)


def read_bytes(data: bytes, name: str, leaves_out: LeavesOut | None = None) -> Document:
    """The same for a file that is not on disk. `name` has its suffix."""
    limits.check_size(len(data))
    return _read_whole(PurePath(name), lambda: data, leaves_out)


def _read_whole(path: PurePath, contents: Callable[[], bytes], leaves_out: LeavesOut | None) -> Document:
    _unpacking.set(_Unpacking(leaves_out))
    document = _read(path, contents)
    if not document.sections:
        raise Unreadable.from_gaps(document.gaps[:3]) if document.gaps else Unreadable("no_text")
    return document


def include(outline: Outline, path: PurePath, contents: Callable[[], bytes]) -> None:
    """Adds a file that is inside another. If it cannot be read, the rest still are."""
    if path.suffix.lower() not in DOCUMENTS:
        return
    unpacking = _unpacking.get()
    without_ids = PurePath(*(_NOTION_ID.sub("", part) for part in (*path.parent.parts, path.stem)))
    if unpacking.leaves_out and any(map(unpacking.leaves_out, (path, PurePath(f"{without_ids}{path.suffix}")))):
        return

    def counted() -> bytes:
        if unpacking.depth > limits.MOST_NESTING:
            raise Unreadable("inside_too_many", most=limits.MOST_NESTING)
        data = contents()
        unpacking.size += len(data)
        return data

    unpacking.depth += 1
    try:
        document = _read(path, counted)
    except Unreadable as error:
        outline.gaps += (cause.inside(str(path)) for cause in error.causes)
    else:
        outline.include(document, str(path))
    finally:
        unpacking.depth -= 1
    limits.check_expansion(unpacking.size)


def _read(path: PurePath, contents: Callable[[], bytes]) -> Document:
    suffix = path.suffix.lower()
    for suffixes, (reader, if_damaged) in _FORMATS.items():
        if suffix in suffixes:
            limits.restart_clock()
            read_format: Callable[[bytes, str], Document] = resolve_name(f"{__package__}.{reader}")
            with parsing(if_damaged):
                if not (data := contents()):
                    return Document(path.stem, ())
                return read_format(data, _NOTION_ID.sub("", path.stem))
    for suffixes, better in _SAVE_AS.items():
        if suffix in suffixes:
            raise Unreadable("save_as", suffix=suffix, format=better)
    raise Unreadable("unknown_format", suffix=suffix) if suffix else Unreadable("no_suffix")
