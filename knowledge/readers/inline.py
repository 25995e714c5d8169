"""What a person sees of a paragraph's runs: the rules for hidden, struck-out and raised text, and for links."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby

from knowledge.links import Link
from knowledge.readers.lines import Line, joined, spelt, unwrapped
from knowledge.readers.model import PLAIN, Anchored, Inline, Look, Script, Span
from knowledge.readers.symbols import in_unicode

_SMALLEST_SIZE = 1.5
_SAME_COLOUR = 10  # Of 255, in each channel.
_LONGEST_SCRIPT = 12
_SCRIPTS = {
    "super": str.maketrans("0123456789０１２３４５６７８９+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹" * 2 + "⁺⁻⁻"),
    "sub": str.maketrans("0123456789０１２３４５６７８９+-−", "₀₁₂₃₄₅₆₇₈₉" * 2 + "₊₋₋"),
}
_ORDINAL = re.compile(r"(st|nd|rd|th|er|re|e|ème)\b", re.IGNORECASE)
_SPACES = re.compile(r"[ \t]{2,}|\t")
_BREAK = re.compile(r"(\r\n|[\n\r\v\f\x85\u2028\u2029])")


def is_seen(look: Look) -> bool:
    """Struck-out text is there to see, but what a person takes from it is that it no longer holds."""
    if look.hidden or look.struck or (look.size is not None and look.size < _SMALLEST_SIZE):
        return False
    return look.colour is None or look.background is None or not look_alike(look.colour, look.background)


@lru_cache(1024)
def look_alike(one: int, other: int) -> bool:
    return all(abs((one >> shift & 255) - (other >> shift & 255)) <= _SAME_COLOUR for shift in (0, 8, 16))


def is_bold(inlines: Iterable[Inline]) -> bool:
    spans = (span for span in inlines if isinstance(span, Span) and span.text.strip() and is_seen(span.look))
    return all(span.look.bold for span in spans)


def lines_of(inlines: Sequence[Inline], *, keeps_spaces: bool = False) -> list[Line]:
    """Without the empty ones."""
    if len(inlines) == 1 and isinstance(only := inlines[0], Span) and not keeps_spaces and _is_simple(only):
        return [Line(words)] if (words := only.text.strip()) and is_seen(only.look) else []
    lines: list[list[list[Line]]] = [[[]]]  # Lines, the parts that each is wrapped in, and their pieces.
    for text, url in _pieces(inlines):
        for at, words in enumerate([text] if text.isprintable() else _BREAK.split(text)):
            if at % 2 and words == "\v":
                lines[-1].append([])
            elif at % 2:
                lines.append([[]])
            else:
                _add(lines[-1][-1], words, url, keeps_spaces)
    whole = (_one_line(parts, keeps_spaces) for parts in lines)
    return [line for line in whole if line.text]


def _is_simple(span: Span) -> bool:
    """Most cells and lines are one stretch of plain letters."""
    text, look = span
    is_plain = text.isascii() and text.isprintable() and "  " not in text
    return is_plain and not look.url and not look.script and in_unicode(text, look.font) is text


def _one_line(parts: list[list[Line]], keeps_spaces: bool) -> Line:
    wrapped = [pieces[0] if len(pieces) == 1 else joined("", pieces) for pieces in parts]
    if len(wrapped) > 1:
        return unwrapped(wrapped)
    return wrapped[0].part(0, len(wrapped[0].text.rstrip())) if keeps_spaces else wrapped[0].stripped()


def _add(pieces: list[Line], words: str, url: str, keeps_spaces: bool) -> None:
    if not keeps_spaces:
        words = _SPACES.sub(" ", words)
        words = words.lstrip(" ") if pieces and pieces[-1].text.endswith(" ") else words
    if words:
        start, end = len(words) - len(words.lstrip()), len(words.rstrip())
        pieces.append(Line(words, (Link(start, end, url),) if url and start < end else ()))


def _pieces(inlines: Iterable[Inline]) -> Iterator[tuple[str, str]]:
    seen = (_as_span(inline) for inline in inlines if inline.look is PLAIN or is_seen(inline.look))
    for (script, url), spans in groupby(seen, lambda span: (span.look.script, span.look.url)):
        text = spelt("".join(in_unicode(span.text, span.look.font) for span in spans))
        yield _set_apart(text, script) if script else text, "" if url.startswith("#") else url.strip()


def _as_span(inline: Inline) -> Span:
    return Span(f"[{inline.note}]" if inline.note else "") if isinstance(inline, Anchored) else inline


def _set_apart(text: str, script: Script) -> str:
    """So that $50¹ is never $501, nor 10³ 103."""
    words = text.strip()
    if len(words) > _LONGEST_SCRIPT:  # Small print.
        return f" {text} "
    if _ORDINAL.match(words) or words.startswith("["):
        return text
    raised = text.translate(_SCRIPTS[script])
    # "5" and a raised "m" are not five million.
    return f"{'^' if script == 'super' else '_'}{raised}" if re.match("[A-Za-z]", text) else raised
