"""The tables inside a Word 97 file that say where its text is and how it is set. Names and codes are from MS-DOC."""

import struct
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, cached_property

from knowledge.readers import limits
from knowledge.readers.document import Unreadable
from knowledge.readers.legacy.ole import Storage, u16, u32, units, wide
from knowledge.readers.numbering import Level

Settings = dict[int, bytes]
"""Operands, by the code of their property."""

_OPERAND_SIZES = (1, 1, 2, 4, 2, 2, 0, 3)
_STYLE_NUMBER = -1
_NUMBER_STYLES = {
    1: "upperRoman", 2: "lowerRoman", 3: "upperLetter", 4: "lowerLetter", 5: "ordinal", 6: "cardinalText",
    7: "ordinalText", 10: "ideographDigital", 11: "japaneseCounting", 12: "aiueo", 13: "iroha", 14: "decimalFullWidth",
    16: "japaneseLegal", 18: "decimalEnclosedCircle", 19: "decimalFullWidth", 20: "aiueoFullWidth",
    21: "irohaFullWidth", 22: "decimalZero", 23: "bullet", 28: "decimalEnclosedCircle", 30: "ideographTraditional",
    31: "ideographZodiac", 37: "chineseCounting", 39: "chineseCounting", 35: "chineseCounting", 255: "none",
}  # fmt: skip


def number_style(code: int) -> str:
    """RTF uses these codes too."""
    return _NUMBER_STYLES.get(code, "decimal")


def amount(settings: Settings, code: int, default: int = 0) -> int:
    return int.from_bytes(settings[code], "little") if code in settings else default


class WordFile:
    def __init__(self, storage: Storage) -> None:
        self._main = storage.stream("WordDocument")
        if u16(self._main, 2) < 0xC0:
            raise Unreadable("save_as", suffix="Word 95", format="DOCX")
        flags = u16(self._main, 10)
        if flags & 0x100:
            raise Unreadable("password")
        self._table = storage.stream("1Table" if flags & 0x200 else "0Table")
        self.data = storage.stream("Data")
        self.story_lengths: tuple[int, ...] = struct.unpack_from("<8I", self._main, 0x4C)
        limits.check_count(sum(self.story_lengths), 2 * limits.MOST_CHARACTERS, "too_many_characters")
        self._pieces = list(self._read_pieces())
        self._piece_starts = [piece[0] for piece in self._pieces]
        self.text = "".join(
            units(self._main[at : at + 2 * (end - start)])
            if width == 2
            else self._main[at : at + end - start].decode("cp1252", "replace")
            for start, end, at, width in self._pieces
        )
        if len(self.text) < sum(self.story_lengths):
            raise ValueError("The text is cut short")
        self._runs, self._paragraphs = self._pages(12, 1), self._pages(13, 13)
        self.style = cache(self._style)

    def table(self, index: int) -> bytes:
        start, size = struct.unpack_from("<II", self._main, 0x9A + 8 * index)
        return self._table[start : start + size]

    def placed(self, index: int, size: int) -> tuple[list[int], list[bytes]]:
        """A table of positions, and of what stands at each."""
        return _placed(self.table(index), size)

    def runs(self, start: int, end: int) -> Iterator[tuple[int, int, Settings]]:
        ends, found = self._runs
        while start < end:
            first, last, offset, width = self._pieces[bisect_right(self._piece_starts, start) - 1]
            at = bisect_right(ends, here := offset + (start - first) * width)
            stop = min(end, last, start + max((ends[at] - here) // width, 1) if at < len(ends) else end)
            stop = max(stop, start + 1)
            yield start, stop, found[at] if at < len(ends) else {}
            start = stop

    def paragraph(self, mark: int) -> tuple[int, Settings]:
        """The style and the settings of the paragraph that ends at `mark`."""
        first, _, offset, width = self._pieces[bisect_right(self._piece_starts, mark) - 1]
        ends, found = self._paragraphs
        at = bisect_right(ends, offset + (mark - first) * width)
        own = found[at] if at < len(ends) else {}
        style = amount(own, _STYLE_NUMBER)
        return style, self.style(style)[1] | own

    @cached_property
    def fonts(self) -> dict[int, str]:
        table, at, names = self.table(15), 4, []
        while at < len(table):
            names.append(wide(table[at + 40 : at + 1 + table[at]]).partition("\0")[0])
            at += 1 + table[at]
        return dict(enumerate(names))

    @cached_property
    def lists(self) -> dict[int, tuple[int, dict[int, Level], dict[int, int]]]:
        """For each list that paragraphs name: the list that it counts with, its levels, and where it restarts."""
        if not (heads := self.table(73)):
            return {}
        defined: dict[int, dict[int, Level]] = {}
        at = u32(self._main, 0x9A + 8 * 73) + 2 + 28 * u16(heads)
        for head in range(2, 2 + 28 * u16(heads), 28):
            levels = defined[u32(heads, head)] = {}
            for depth in range(1 if heads[head + 26] & 1 else 9):
                levels[depth], at = self._level(self._table, at)
        uses, found = self.table(74), {}
        at = 4 + 16 * u32(uses)
        for use in range(u32(uses)):
            name, starts = u32(uses, 4 + 16 * use), {}
            levels, at = dict(defined.get(name, {})), at + 4
            for _ in range(uses[16 + 16 * use]):
                start, flags = struct.unpack_from("<iI", uses, at)
                at += 8
                if flags & 0x20:
                    levels[flags & 15], at = self._level(uses, at)
                    start = levels[flags & 15].start
                if flags & 0x10:
                    starts[flags & 15] = start
            found[use + 1] = name, levels, starts
        return found

    def _level(self, table: bytes, at: int) -> tuple[Level, int]:
        start, kind, flags = struct.unpack_from("<iBB", table, at)
        text_at = at + 28 + table[at + 24] + table[at + 25]
        end = text_at + 2 + 2 * u16(table, text_at)
        pattern = "".join(f"%{ord(c) + 1}" if c < "\t" else c for c in wide(table[text_at + 2 : end]))
        font = self.fonts.get(amount(self._settings(table[text_at - table[at + 24] : text_at]), 0x4A4F, -1), "")
        return Level(number_style(kind), pattern, start, bool(flags & 4), not flags & 8, font), end

    def _read_pieces(self) -> Iterator[tuple[int, int, int, int]]:
        """Where each piece of the text starts and ends, where it is stored, and the bytes to a character."""
        table, at = self.table(33), 0
        while table[at] == 1:
            at += 3 + u16(table, at + 1)
        places, pieces = _placed(table[at + 5 : at + 5 + u32(table, at + 1)], 8)
        if places != sorted(places) or places[0] or places[-1] > len(self._main):
            raise ValueError("The pieces are out of order")
        for start, end, piece in zip(places, places[1:], pieces, strict=False):
            offset = u32(piece, 2)
            yield (start, end, (offset & 0x3FFFFFFF) // 2, 1) if offset & 0x40000000 else (start, end, offset, 2)

    def _pages(self, index: int, entry_size: int) -> tuple[list[int], list[Settings]]:
        """Where each stretch of the stored text ends, and its settings."""
        ends: list[int] = []
        found: list[Settings] = []
        for number in dict.fromkeys(map(u32, self.placed(index, 4)[1])):
            page = self._main[512 * number : 512 * number + 512]
            count = page[511]
            ends += struct.unpack_from(f"<{count}I", page, 4)
            for entry in range(count):
                if not (at := 2 * page[4 * (count + 1) + entry_size * entry]):
                    found.append({})
                elif entry_size == 1:
                    found.append(self._settings(page[at + 1 : at + 1 + page[at]]))
                else:
                    held = page[at + 1 : at + 2 * page[at]] if page[at] else page[at + 2 : at + 2 + 2 * page[at + 1]]
                    found.append({_STYLE_NUMBER: held[:2]} | self._settings(held[2:]))
        return ends, found

    def _settings(self, held: bytes, *, follows: bool = True) -> Settings:
        settings, at = {}, 0
        while at + 2 < len(held):
            code = u16(held, at)
            at += 2
            size = _OPERAND_SIZES[code >> 13]
            if code == 0xD608:
                size, at = u16(held, at) - 1, at + 2
            elif not size:
                size, at = held[at], at + 1
            settings[code] = held[at : at + size]
            at += size
        if follows and (elsewhere := settings.get(0x6646)):  # Too long for its page.
            at = u32(elsewhere)
            settings |= self._settings(self.data[at + 2 : at + 2 + u16(self.data, at)], follows=False)
        return settings

    @cached_property
    def _styles(self) -> list[bytes]:
        table = self.table(1)
        at, found = 2 + u16(table), []
        for _ in range(u16(table, 2)):
            found.append(table[at + 2 : at + 2 + u16(table, at)])
            at += 2 + u16(table, at)
        return found

    def _style(self, index: int, depth: int = 0) -> tuple[int, Settings, Settings]:
        """Which built-in style it is, and its settings for paragraphs and for characters."""
        if index >= len(self._styles) or not (style := self._styles[index]) or depth > 20:
            return 0, {}, {}
        _, of_paragraph, of_text = self.style(u16(style, 2) >> 4, depth + 1)
        at = u16(self.table(1), 4)
        at += 4 + 2 * u16(style, at)
        if (kind := u16(style, 2) & 15) == 1:
            size = u16(style, at)
            of_paragraph = of_paragraph | self._settings(style[at + 4 : at + 2 + size])
            at += 2 + size + size % 2
        if kind in (1, 2) and at < len(style):
            of_text = of_text | self._settings(style[at + 2 : at + 2 + u16(style, at)])
        return u16(style) & 0xFFF, of_paragraph, of_text


def _placed(table: bytes, size: int) -> tuple[list[int], list[bytes]]:
    if not table:
        return [], []
    count = (len(table) - 4) // (4 + size)
    items = table[4 * (count + 1) :]
    return list(struct.unpack_from(f"<{count + 1}I", table)), [
        items[size * at : size * (at + 1)] for at in range(count)
    ]
