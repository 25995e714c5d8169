"""Reads scans with Tesseract, where it is installed."""

import io
import os
import re
import shutil
import subprocess
from functools import lru_cache
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from knowledge.language.text import JAPANESE
from knowledge.readers import limits
from knowledge.readers.causes import Cause
from knowledge.readers.document import ReaderFailed, Unreadable
from knowledge.readers.lines import unwrap
from knowledge.readers.model import Block, Content, Page, plain

if TYPE_CHECKING:
    from PIL.Image import Image

_AS_TABLE = ("-c", "tessedit_create_tsv=1")
_SPACE_IN_JAPANESE = re.compile(f"(?<=[{JAPANESE}、。]) +| +(?=[{JAPANESE}、。])")


def ocr_languages() -> str:
    """Empty without OCR. English alone would turn a Japanese scan into nonsense, so both are required."""
    program = shutil.which("tesseract")
    return _languages(program) if program else ""


@lru_cache
def _languages(program: str) -> str:
    try:
        listed = subprocess.run([program, "--list-langs"], capture_output=True, text=True, timeout=30, check=True)
    except (OSError, subprocess.SubprocessError):
        return ""
    found = [language for language in ("jpn", "eng", "jpn_vert") if language in listed.stdout.split()]
    return "+".join(found) if found[:2] == ["jpn", "eng"] else ""


class _Word(NamedTuple):
    paragraph: tuple[str, str]
    line: str
    left: int
    top: int
    right: int
    bottom: int
    text: str


def recognise(picture: "Image") -> tuple[list[str], bool]:
    """The paragraphs in a picture, whichever way up it is, and whether it seems to hold a table."""
    encoded = io.BytesIO()
    picture.convert("L").save(encoded, "PPM")
    try:
        text = subprocess.run(
            ["tesseract", "stdin", "stdout", "-l", ocr_languages(), "--psm", "1", "--dpi", "300", *_AS_TABLE],
            input=encoded.getvalue(),
            capture_output=True,
            check=True,
            timeout=limits.MOST_SECONDS / 2,
            env=os.environ | {"OMP_THREAD_LIMIT": "1"},  # Its threads only slow it down, and the bot with it.
        ).stdout.decode()
    except subprocess.SubprocessError as error:
        raise ReaderFailed("ocr_failed") from error
    rows = (row.split("\t") for row in text.splitlines()[1:])
    words = [_word(row) for row in rows if len(row) == 12 and row[11].strip()]
    paragraphs = [
        [_cells(list(line)) for _, line in groupby(its, lambda word: word.line)]
        for _, its in groupby(words, lambda word: word.paragraph)
    ]
    found: list[str] = []
    for lines in paragraphs:
        texts = [" | ".join(cell.text for cell in line) for line in lines]
        found += texts if any(len(line) > 1 for line in lines) else [unwrap(texts)]
    return found, _line_up([cell for lines in paragraphs for line in lines for cell in line])


def _word(row: list[str]) -> _Word:
    left, top, width, height = map(int, row[6:10])
    return _Word((row[2], row[3]), row[4], left, top, left + width, top + height, row[11])


def _cells(line: list[_Word]) -> list[_Word]:
    """Its words, joined unless a wide space parts them."""
    height = max(word.bottom - word.top for word in line)
    cells = line[:1]
    for word in line[1:]:
        if word.left - cells[-1].right > 2 * height:
            cells.append(word)
        else:
            cells[-1] = cells[-1]._replace(right=word.right, text=f"{cells[-1].text} {word.text}")
    return [cell._replace(text=_SPACE_IN_JAPANESE.sub("", cell.text)) for cell in cells]


def _line_up(cells: list[_Word]) -> bool:
    """Whether short texts stand side by side on several lines. Tesseract may give them by row or by column."""
    short = [cell for cell in cells if len(cell.text.encode()) < 30][:1000]
    beside = (
        any(other.left > cell.right and other.top < (cell.top + cell.bottom) / 2 < other.bottom for other in short)
        for cell in short
    )
    return sum(beside) > 2


def read_picture(data: bytes) -> Content:
    from PIL import Image, ImageOps, ImageSequence

    if not ocr_languages():
        raise Unreadable("scan")
    blocks: list[Block] = []
    with Image.open(io.BytesIO(data)) as picture:
        limits.check_count(getattr(picture, "n_frames", 1), limits.MOST_PAGES, "too_many_pages")
        for number, frame in enumerate(ImageSequence.Iterator(picture), 1):
            limits.restart_clock()
            paragraphs, has_table = recognise(ImageOps.exif_transpose(frame))
            blocks += (Page(number), *map(plain, paragraphs), *[Cause("scanned_table")] * has_table)
    return Content(blocks)
