from collections.abc import Iterator

from knowledge.readers.containers import text_of
from knowledge.readers.lines import unwrap
from knowledge.readers.model import Block, Content, Paragraph, Span

# Editors and mail programs wrap at about 72 bytes; a much shorter line was ended on purpose.
_WRAPPED = range(60, 125)


def read_text(data: bytes) -> Content:
    return Content(text_blocks(text_of(data)))


def text_blocks(text: str) -> Iterator[Block]:
    return (Paragraph([Span(line)], keeps_spaces=True) for line in paragraphs(text))


def paragraphs(text: str) -> list[str]:
    """The lines, with those joined that were broken in the middle of a sentence."""
    found: list[list[str]] = []
    previous = ""
    for line in text.splitlines():
        unfinished = len(previous.encode(errors="replace")) in _WRAPPED and (
            previous[-1].isalpha() or previous[-1] in ",、"
        )
        if unfinished and (line[:1].islower() or "ぁ" <= line[:1] <= "ゖ"):
            found[-1].append(line)
        else:
            found.append([line])
        previous = line.rstrip()
    return [unwrap(lines) if len(lines) > 1 else lines[0] for lines in found]
