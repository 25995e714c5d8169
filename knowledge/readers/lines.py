"""A line of text with its links, and how text is spelt."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from knowledge.language.text import JAPANESE
from knowledge.links import Link, links_within, shifted

# Fonts draw a radical and its kanji with one glyph, and PDF writers often name the radical. NFKC leaves the
# first kind alone, and turns the last two into Chinese forms.
_KANJI_OF_RADICAL = dict(
    zip(
        "⺎⺐⺒⺓⺔⺘⺙⺛⺞⺟⺠⺡⺣⺦⺨⺫⺭⺱⺹⺾⻁⻂⻃⻄⻆⻌⻍⻏⻑⻒⻖⻘⻝⻟⻣⻤⻨⻩⻫⻭⻯⻲⼾⿊",
        "兀尢巳幺彑扌攵旡歺母民氵灬丬犭罒礻罓耂艹虎衤覀西角辶辶阝長镸阝青食飠骨鬼麦黄斉歯竜亀戸黒",
        strict=True,
    )
)
# Radicals, ligatures, vertical punctuation and the joined forms of Arabic letters.
_LOOK_ALIKE = re.compile("[\u2e80-\u2fdf\ufb00-\ufdff\ufe10-\ufe19\ufe30-\ufe48\ufe70-\ufefc]")
_STRUCK_BY_MARKS = re.compile(".[\u0335\u0336]")
_DECOMPOSED = re.compile(".[\u0300-\u036f\u3099\u309a]+")
_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\xad\u200b\u202a-\u202e\u2060\u2066-\u2069\ufeff\ud800-\udfff]"
)
_WIDE = re.compile(f"[{JAPANESE}\u2e80-\u2fdf\u3000-\u303f\u30fb\ufe10-\ufe48\uff01-\uff9f]")


class Line(NamedTuple):
    text: str
    links: tuple[Link, ...] = ()

    def part(self, start: int, end: int) -> "Line":
        return Line(self.text[start:end], links_within(self.links, start, end))

    def stripped(self) -> "Line":
        if not self.links:
            return Line(self.text.strip())
        return self.part(len(self.text) - len(self.text.lstrip()), len(self.text.rstrip()))

    def after(self, prefix: str) -> "Line":
        return Line(prefix + self.text, self.links and shifted(self.links, len(prefix)))


def joined(separator: str, lines: Iterable[Line]) -> Line:
    """A link that runs on from one piece of a line to the next stays one link."""
    texts: list[str] = []
    links: list[Link] = []
    at = 0
    for line in lines:
        for link in shifted(line.links, at) if line.links else ():
            last = links[-1] if links else None
            is_next = last and last.url == link.url and link.start - last.end <= (separator != "\n")
            links.append(Link(links.pop().start, link.end, link.url) if is_next else link)
        texts.append(line.text)
        at += len(line.text) + len(separator)
    return Line(separator.join(texts), tuple(links))


def unwrapped(lines: Iterable[Line]) -> Line:
    """Joins the lines of one paragraph. Japanese takes no space there, unless between two numbers."""
    parts: list[Line] = []
    for line in map(Line.stripped, lines):
        if line.text:
            edges = parts[-1].text[-1] + line.text[0] if parts else ""
            is_tight = not edges or (_WIDE.match(edges) and _WIDE.match(edges, 1) and not edges.isdecimal())
            parts.append(line if is_tight else line.after(" "))
    return parts[0] if len(parts) == 1 else joined("", parts)


def unwrap(lines: Iterable[str]) -> str:
    return unwrapped(map(Line, lines)).text


def spelt(text: str) -> str:
    """As a person would type it."""
    if text.isascii() and text.isprintable():
        return text
    text = _INVISIBLE.sub("", text).replace("\xa0", " ")
    text = _LOOK_ALIKE.sub(lambda c: _KANJI_OF_RADICAL.get(c[0]) or unicodedata.normalize("NFKC", c[0]), text)
    return _DECOMPOSED.sub(lambda c: unicodedata.normalize("NFC", c[0]), _STRUCK_BY_MARKS.sub("", text))


def tidy(text: str) -> str:
    """The same, on one line."""
    return " ".join(spelt(text).splitlines()).strip()
