"""Reads scans with Tesseract, where it is installed."""

import io
import os
import re
import shutil
import subprocess
from functools import lru_cache
from typing import TYPE_CHECKING

from knowledge.language.text import JAPANESE
from knowledge.readers import limits
from knowledge.readers.document import ReaderFailed, Unreadable
from knowledge.readers.lines import unwrap
from knowledge.readers.model import Block, Content, Page, plain

if TYPE_CHECKING:
    from PIL.Image import Image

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


def recognise(picture: "Image") -> list[str]:
    """The paragraphs in a picture, whichever way up it is."""
    encoded = io.BytesIO()
    picture.convert("L").save(encoded, "PPM")
    try:
        text = subprocess.run(
            ["tesseract", "stdin", "stdout", "-l", ocr_languages(), "--psm", "1", "--dpi", "300"],
            input=encoded.getvalue(),
            capture_output=True,
            check=True,
            timeout=limits.MOST_SECONDS / 2,
            env=os.environ | {"OMP_THREAD_LIMIT": "1"},  # Its threads only slow it down, and the bot with it.
        ).stdout.decode()
    except subprocess.SubprocessError as error:
        raise ReaderFailed("ocr_failed") from error
    blocks = (unwrap(block.splitlines()) for block in text.split("\n\n"))
    return [_SPACE_IN_JAPANESE.sub("", block) for block in blocks if block]


def read_picture(data: bytes) -> Content:
    from PIL import Image, ImageOps, ImageSequence

    if not ocr_languages():
        raise Unreadable("scan")
    blocks: list[Block] = []
    with Image.open(io.BytesIO(data)) as picture:
        limits.check_count(getattr(picture, "n_frames", 1), limits.MOST_PAGES, "too_many_pages")
        for number, frame in enumerate(ImageSequence.Iterator(picture), 1):
            limits.restart_clock()
            blocks += (Page(number), *map(plain, recognise(ImageOps.exif_transpose(frame))))
    return Content(blocks)
