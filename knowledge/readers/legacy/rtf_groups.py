"""RTF's syntax: nested groups of control words and text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from knowledge.readers import limits
from knowledge.readers.document import Unreadable
from knowledge.readers.legacy.ole import code_page, whole

_TOKEN = re.compile(
    rb"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|\\'([0-9a-fA-F]{2})|\\(.)|([{}])|([^\\{}\r\n]+)|[\r\n]+", re.DOTALL
)
_CHARSETS = {
    77: 10000, 128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258, 177: 1255, 178: 1256,
    186: 1257, 204: 1251, 222: 874, 238: 1250,
}  # fmt: skip
_CHARACTERS = {
    "tab": "\t", "line": "\n", "emdash": "—", "endash": "–", "bullet": "•", "lquote": "‘", "rquote": "’",
    "ldblquote": "“", "rdblquote": "”", "emspace": " ", "enspace": " ", "~": " ", "_": "-",
}  # fmt: skip
_BULK = ("pict", "objdata", "themedata", "datastore", "colorschememapping")
_DEEPEST = 500


class Word(NamedTuple):
    name: str
    value: int | None = None


class Group(list["Group | Word | str"]):
    is_optional = False
    """A reader that does not know it is to skip it."""

    @property
    def name(self) -> str:
        return self[0].name if self and isinstance(self[0], Word) else ""

    @property
    def text(self) -> str:
        return "".join(item if isinstance(item, str) else item.text for item in self if not isinstance(item, Word))

    def groups(self, name: str | None = None) -> Iterator["Group"]:
        return (item for item in self if isinstance(item, Group) and name in (None, item.name))

    def find(self, name: str) -> "Group | None":
        return next(self.groups(name), None)

    def value(self, name: str) -> int | None:
        return next((item.value for item in self if isinstance(item, Word) and item.name == name), None)


@dataclass
class Header:
    fonts: dict[int | None, str] = field(default_factory=dict)
    colours: dict[int | None, int] = field(default_factory=dict)
    styles: dict[tuple[str, int], tuple[str, list[Word]]] = field(default_factory=dict)


def parse_rtf(data: bytes) -> tuple[Group, Header]:
    if not data.lstrip().startswith(b"{\\rtf"):
        raise ValueError("Not RTF")
    root = _Parser().parse(data.lstrip())
    return root, Header(dict(_fonts(root)), dict(_colours(root)), dict(_styles(root)))


class _Parser:
    def __init__(self) -> None:
        self._open = [Group()]
        self._states: list[tuple[int | None, int]] = []
        self._font: int | None = None
        self._default_font: int | None = None
        self._stand_ins = 1
        """How many characters follow each Unicode one, for readers that do not know it."""
        self._to_skip = 0
        self._page = 1252
        self._pages: dict[int | None, int] = {}
        self._bytes = bytearray()
        self._text: list[str] = []

    def parse(self, data: bytes) -> Group:
        at = count = 0
        while token := _TOKEN.match(data, at):
            at, count = token.end(), count + 1
            limits.check_count(count, limits.MOST_CHARACTERS, "too_many_characters")
            word, value, code, symbol, brace, text = token.groups()
            if word == b"bin":
                at += max(int(value or 0), 0)
            elif word:
                self._word(Word(word.decode(), int(value) if value else None))
            elif code or text:
                self._add(bytes.fromhex(code.decode()) if code else text)
            elif symbol:
                self._symbol(symbol)
            elif brace and (root := self._brace(brace)) is not None:
                return root
        raise ValueError("It is cut short")

    def _add(self, text: bytes) -> None:
        if self._open[-1].name not in _BULK:
            self._bytes += text[self._to_skip :]
        self._to_skip = max(self._to_skip - len(text), 0)

    def _symbol(self, symbol: bytes) -> None:
        if symbol in b"\\{}":
            self._add(symbol)
        elif symbol == b"*":
            self._open[-1].is_optional |= not self._open[-1]
        else:
            self._word(Word("par" if symbol in b"\r\n" else symbol.decode("latin-1")))

    def _word(self, word: Word) -> None:
        self._decode()
        self._to_skip = 0
        if word.name == "u" and word.value is not None:
            self._text.append(chr(word.value & 0xFFFF))
            self._to_skip = self._stand_ins
            return
        if word.name in _CHARACTERS:
            self._text.append(_CHARACTERS[word.name])
            return
        self._flush()
        self._open[-1].append(word)
        match word.name:
            case "f":
                self._font = word.value
            case "deff":
                self._font = self._default_font = word.value
            case "plain":
                self._font = self._default_font
            case "uc":
                self._stand_ins = word.value or 0
            case "ansicpg":
                self._page = word.value or 1252
            case "fcharset" if word.value in _CHARSETS or word.value == 2:
                self._pages[self._font] = _CHARSETS.get(word.value or 0, 1252)

    def _brace(self, brace: bytes) -> Group | None:
        """The whole file, once it is closed."""
        self._flush()
        self._to_skip = 0
        if brace == b"{":
            if len(self._open) > _DEEPEST:
                raise Unreadable("too_deep")
            self._open[-1].append(inner := Group())
            self._open.append(inner)
            self._states.append((self._font, self._stand_ins))
            return None
        self._font, self._stand_ins = self._states.pop()
        closed = self._open.pop()
        return closed if len(self._open) == 1 else None

    def _decode(self) -> None:
        if self._bytes:
            self._text.append(self._bytes.decode(code_page(self._pages.get(self._font, self._page)), "replace"))
            self._bytes.clear()

    def _flush(self) -> None:
        self._decode()
        if self._text:
            self._open[-1].append(whole("".join(self._text)))
            self._text.clear()


def _fonts(root: Group) -> Iterator[tuple[int | None, str]]:
    for table in root.groups("fonttbl"):
        for font in table.groups():
            yield font.value("f"), "".join(item for item in font if isinstance(item, str)).strip("; ")


def _colours(root: Group) -> Iterator[tuple[int | None, int]]:
    at, parts = 0, dict[str, int]()
    for item in root.find("colortbl") or ():
        if isinstance(item, Word) and item.name in ("red", "green", "blue"):
            parts[item.name] = (item.value or 0) & 255
        elif isinstance(item, str) and ";" in item:
            if parts:
                yield at, parts.get("red", 0) << 16 | parts.get("green", 0) << 8 | parts.get("blue", 0)
            at, parts = at + item.count(";"), {}


def _styles(root: Group) -> Iterator[tuple[tuple[str, int], tuple[str, list[Word]]]]:
    for style in (root.find("stylesheet") or Group()).groups():
        kind = "cs" if style.name == "cs" else "s"
        if style.name not in ("ts", "ds"):
            yield (
                (kind, style.value(kind) or 0),
                (style.text.strip("; "), [item for item in style if isinstance(item, Word)]),
            )
