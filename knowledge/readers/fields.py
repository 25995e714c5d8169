"""Word's fields, which DOCX, DOC and RTF files share: an instruction, and the result that is shown in its place."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from knowledge.readers.model import PLAIN, Inline, Look, Span, tick, unread

_WORDS = re.compile(r'"([^"]*)"|(\S+)')
_RUBY = re.compile(r"\\o\s*(?:\\a\w)?\s*\(\s*\\s\s*\\up\s*\d+\s*\(.*?\)\s*[,;](.*)\)", re.DOTALL)
_ENCIRCLED = re.compile(r"\\o\s*\\ac\s*\(.[,;](.*)\)")


@dataclass
class _Field:
    look: Look
    instruction: str = ""
    has_result: bool = False
    shown: list[Inline] | None = None
    """Where it is not the stored result."""
    url: str = ""


@dataclass
class Fields:
    """The fields that are open at some point in a text. They nest, and may run over paragraphs."""

    _open: list[_Field] = field(default_factory=list)

    def begin(self, look: Look = PLAIN) -> None:
        self._open.append(_Field(look))

    def instruct(self, text: str) -> None:
        if self._open:
            self._open[-1].instruction += text

    def set_tick(self, is_ticked: bool) -> None:
        if self._open:
            self._open[-1].shown = [tick(is_ticked, self._open[-1].look)]

    def set_choice(self, text: str) -> None:
        if self._open:
            self._open[-1].shown = [Span(text, self._open[-1].look)]

    def separate(self) -> None:
        if self._open and not self._open[-1].has_result:
            self._open[-1].has_result = True
            _interpret(self._open[-1])

    def end(self) -> list[Inline]:
        self.separate()
        return self.through(self._open.pop().shown or []) if self._open else []

    def through(self, inlines: list[Inline]) -> list[Inline]:
        """What is shown of text that stands here."""
        if not self._open:
            return inlines
        if not self._open[-1].has_result:
            self.instruct("".join(inline.text for inline in inlines if isinstance(inline, Span)))
        if any(not each.has_result or each.shown is not None for each in self._open):
            return []
        url = next((each.url for each in reversed(self._open) if each.url), "")
        return linked(inlines, url)


def linked(inlines: list[Inline], url: str) -> list[Inline]:
    return [inline._replace(look=inline.look._replace(url=url)) for inline in inlines] if url else inlines


def _interpret(opened: _Field) -> None:
    kind, *words = [quoted or bare for quoted, bare in _WORDS.findall(opened.instruction)] or [""]
    switches = dict(pairwise(words))
    match kind.upper():
        case "HYPERLINK":
            targets = (
                word for before, word in zip(["", *words], words, strict=False) if before not in ("\\l", "\\o", "\\t")
            )
            address = next((word for word in targets if not word.startswith("\\")), "")
            place = switches.get("\\l")
            opened.url = f"{address}#{place}" if place else address
        case "TOC" | "PAGE" | "NUMPAGES" | "INDEX":
            opened.shown = []
        case "SYMBOL" if words and re.fullmatch(r"\d{1,5}", words[0]):
            opened.shown = [Span(chr(int(words[0])), opened.look._replace(font=switches.get("\\f", "")))]
        case "MACROBUTTON":
            opened.shown = [Span(" ".join(words[1:]), opened.look)]
        case "EQ" if found := _ENCIRCLED.search(opened.instruction):
            opened.shown = [Span(f"◉{found[1]}", opened.look)]
        case "EQ" if found := _RUBY.search(opened.instruction):
            opened.shown = [Span(found[1], opened.look)]
        case "FORMCHECKBOX" if opened.shown is None:
            opened.shown = unread("tick_box", opened.look)
        case "EQ":
            opened.shown = unread("equation", opened.look)
