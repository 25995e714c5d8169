"""Collects the headings and lines that a reader finds into a Document."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from datetime import date

from knowledge.language.text import JAPANESE
from knowledge.readers import limits
from knowledge.readers.causes import Cause
from knowledge.readers.document import Document, Section

# Fonts draw a radical and its kanji with one glyph, and PDF writers often name the radical. NFKC leaves the
# first kind alone, and turns the last two into Chinese forms.
_KANJI_OF_RADICAL = dict(
    zip(
        "⺎⺐⺒⺓⺔⺘⺙⺛⺞⺟⺠⺡⺣⺦⺨⺫⺭⺱⺹⺾⻁⻂⻃⻄⻆⻌⻍⻏⻑⻒⻖⻘⻝⻟⻣⻤⻨⻩⻫⻭⻯⻲⼾⿊",
        "兀尢巳幺彑扌攵旡歺母民氵灬丬犭罒礻罓耂艹虎衤覀西角辶辶阝長镸阝青食飠骨鬼麦黄斉歯竜亀戸黒",
        strict=True,
    )
)
# Radicals, ligatures and vertical punctuation.
_LOOK_ALIKE = re.compile("[\u2e80-\u2fdf\ufb00-\ufb06\ufe10-\ufe19\ufe30-\ufe48]")
_DECOMPOSED = re.compile(".[\u0300-\u036f\u3099\u309a]+")
_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\xad\u200b\u2060\ufeff\ud800-\udfff]")
_WIDE = re.compile(f"[{JAPANESE}\u2e80-\u2fdf\u3000-\u303f\u30fb\ufe10-\ufe48\uff01-\uff9f]")


def tidy(text: str) -> str:
    """One line, spelt as a person would type it."""
    text = " ".join(_INVISIBLE.sub("", text).replace("\xa0", " ").splitlines())
    text = _LOOK_ALIKE.sub(lambda c: _KANJI_OF_RADICAL.get(c[0]) or unicodedata.normalize("NFKC", c[0]), text)
    return _DECOMPOSED.sub(lambda c: unicodedata.normalize("NFC", c[0]), text).rstrip()


def unwrap(lines: Iterable[str]) -> str:
    """Joins the lines of one paragraph. Japanese takes no space there."""
    parts: list[str] = []
    for line in filter(None, map(str.strip, lines)):
        if parts and not (_WIDE.match(parts[-1][-1]) and _WIDE.match(line)):
            parts.append(" ")
        parts.append(line)
    return "".join(parts)


class Outline:
    def __init__(self) -> None:
        self.gaps: list[Cause] = []
        self._sections: list[tuple[Section, list[str]]] = []
        self._headings: list[tuple[float, str]] = []
        self._page = ""
        self._anchor = ""
        self._lines: list[str] | None = None
        self._bare_heading = False
        self._characters = 0

    def heading(self, level: float, text: str, anchor: str | None = None) -> None:
        """A lower level is further out."""
        if text := tidy(text).strip():
            if self._headings and self._headings[-1][0] >= level:
                self._keep_bare_heading()
            self._headings = [*(outer for outer in self._headings if outer[0] < level), (level, text)]
            self._anchor = self._anchor if anchor is None else anchor
            self._lines, self._bare_heading = None, True

    def page(self, number: int) -> None:
        self._keep_bare_heading()
        self._page, self._anchor, self._lines = f"p. {number}", f"page={number}", None

    def add(self, *lines: str) -> None:
        for line in filter(None, map(tidy, lines)):
            if self._lines is None:
                self._lines = []
                headings = (*(text for _, text in self._headings), *filter(None, [self._page]))
                self._sections.append((Section("", headings, self._anchor), self._lines))
            self._count(line)
            self._lines.append(line)
            self._bare_heading = False

    def include(self, document: Document, name: str) -> None:
        """Adds an attachment, or a file in an archive."""
        for section in document.sections:
            self._count(section.text)
            self._sections.append((Section("", (document.title, *section.headings)), [section.text]))
        self.gaps += (gap.inside(name) for gap in document.gaps)
        self._lines = None

    def document(self, title: str, dated: date | None = None) -> Document:
        self._keep_bare_heading()
        sections = tuple(replace(section, text="\n".join(lines)) for section, lines in self._sections)
        gaps = tuple(replace(gap, members=tuple(map(tidy, gap.members))) for gap in self.gaps)
        return Document(tidy(title).strip(), sections, dated, gaps)

    def _keep_bare_heading(self) -> None:
        """A heading with nothing under it may be all that is said, as on a cover or a notice."""
        if self._bare_heading:
            self.add(self._headings[-1][1])

    def _count(self, text: str) -> None:
        self._characters += len(text)
        limits.check_count(self._characters, limits.MOST_CHARACTERS, "too_many_characters")
