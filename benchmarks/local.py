"""Jibiki's services on local models. It imports nothing else, so that a benchmark's memory is the product's."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from bot.app.core import Core
from bot.app.settings import parse_settings


@contextmanager
def local_core(folders: Sequence[dict[str, str]], data: Path | None = None) -> Iterator[Core]:
    """Default settings, and none of the caller's keys. Without `data` the index is thrown away."""
    with tempfile.TemporaryDirectory() as scratch:
        unset = ("JIBIKI_CHROMA_URL", "OPENAI_API_KEY", "OPENAI_BASE_URL", "TAVILY_API_KEY", "JIBIKI_DATABASE_URL")
        os.environ.update(dict.fromkeys(unset, ""), JIBIKI_DATA_DIR=str(data or scratch))
        with Core(parse_settings({"documents": list(folders)}, Path("/jibiki.toml"))) as core:
            yield core


def peak_megabytes(process: int | str = "self") -> float:
    """The kernel's high-water mark of resident memory. Linux only."""
    return int(Path(f"/proc/{process}/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
