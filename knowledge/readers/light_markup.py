"""AsciiDoc, reStructuredText and subtitles: plain text, but for what is hidden, struck out, raised or linked."""

import re
from collections.abc import Iterator
from html import unescape

from knowledge.readers.containers import text_of
from knowledge.readers.model import PLAIN, Block, Content, Look, Paragraph, Span, plain
from knowledge.readers.outline import with_title
from knowledge.readers.text import paragraphs

_ASCIIDOC_COMMENT = re.compile(r"(?ms)^////+$.*?(?:^////+$|\Z)|^//[^\n]*\n?")
_ASCIIDOC_ATTRIBUTE = re.compile(r"(?m)^:([\w-]+):[ \t]*(.*)\n?")
_ASCIIDOC = re.compile(
    r"\[\.?(?:line-through|strike|del)\](?P<fence>##?|\*)(?P<struck>.{1,500}?)(?P=fence)|\^(?P<super>[^\s^]{1,20})\^"
    r"|(?:link:|(?=https?://|mailto:))(?P<url>[^\s\[]{1,2000})\[(?P<words>[^\]]{1,300})\]"
)
_RST_COMMENT = re.compile(r"(?m)^\.\.(?: (?![\w:-]+::|[_\[|]).*)?\n(?:(?:[ \t]+.*)?\n)*")
_RST = re.compile(
    r":(?:del|strike|strikethrough):`(?P<struck>[^`]{1,500})`|(?:\\ )?:sup(?:erscript)?:`(?P<super>[^`]{1,20})`(?:\\ )?"
    r"|`(?P<words>[^`<]{1,300}) <(?P<url>[^\s>]{1,2000})>`__?"
)
_RST_HEADING = re.compile(r"(?m)^(?:[=\-~^#*]{3,}\n)?(\S.*)\n([=\-~^#*])\2{2,}$")


def read_asciidoc(data: bytes) -> Content:
    text = _ASCIIDOC_COMMENT.sub("", text_of(data).replace("\r\n", "\n"))
    named = dict(_ASCIIDOC_ATTRIBUTE.findall(text))
    stated = named | {
        "version": named.get("revnumber", named.get("version", "")),
        "date": named.get("revdate", named.get("date", "")),
    }
    return Content(list(_blocks(_ASCIIDOC_ATTRIBUTE.sub("", text), _ASCIIDOC)), stated=stated)


def read_rst(data: bytes) -> Content:
    levels: dict[str, int] = {}

    def as_heading(found: re.Match[str]) -> str:
        return f"{'=' * levels.setdefault(found[2], len(levels) + 1)} {found[1]}"

    text = _RST_COMMENT.sub("", text_of(data).replace("\r\n", "\n") + "\n")
    return Content(
        with_title(list(_blocks(re.sub(r"(?m)^:([\w -]+): ", r"\1: ", _RST_HEADING.sub(as_heading, text)), _RST)))
    )


def read_subtitles(data: bytes) -> Content:
    """WebVTT and SRT, as meetings are transcribed. Only the cues are shown."""
    cues = (
        cue.partition("-->")[2].splitlines()[1:] for cue in re.split(r"\n\s*\n", text_of(data).replace("\r\n", "\n"))
    )
    spoken = (re.sub(r"<v[^\s>]* ([^>]*)>", r"\1: ", "\v".join(lines)) for lines in cues)
    return Content([plain(unescape(re.sub(r"<[^<>]*>", "", words))) for words in spoken])


def _blocks(text: str, inline: re.Pattern[str]) -> Iterator[Block]:
    for line in paragraphs(text):
        if found := re.match(r"(={1,6}) +(\S.*)", line):
            yield Paragraph(
                list(_spans(found[2], inline)), level=len(found[1]), is_title=inline is _ASCIIDOC and found[1] == "="
            )
        else:
            line = re.sub(r"^(\s*[*-]+) \[([ x*])\]", lambda box: f"{box[1]} {'☐' if box[2] == ' ' else '☒'}", line)
            yield Paragraph(list(_spans(line, inline)), keeps_spaces=True)


def _spans(line: str, inline: re.Pattern[str]) -> Iterator[Span]:
    at = 0
    for found in inline.finditer(line):
        yield Span(line[at : found.start()], PLAIN)
        look = Look(struck=bool(found["struck"]), script="super" if found["super"] else "", url=found["url"] or "")
        yield Span(found["struck"] or found["super"] or found["words"], look)
        at = found.end()
    yield Span(line[at:], PLAIN)
