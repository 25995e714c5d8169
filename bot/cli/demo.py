"""The demo: the real graphs on a sample company, in a folder that is thrown away."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bot.app.core import Core
from bot.app.features import parts
from bot.app.settings import parse_settings
from bot.cli.terminal import out

# The tour must not touch a real installation, or spend its keys.
_REAL_SETUP = ("JIBIKI_DATABASE_URL", "JIBIKI_CHROMA_URL", "OPENAI_API_KEY", "OPENAI_BASE_URL", "TAVILY_API_KEY")


@dataclass(frozen=True)
class Demo:
    """In a feature's `demo.py`."""

    show: Callable[[Core], None]
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Its keys of the sample company's jibiki.toml."""
    let_them_try: Callable[[Core], None] | None = None
    """Runs at the end, if a person is watching."""


def tour() -> None:
    out.print("Jibiki at Kumo Robotics, an invented company, with local models only.")
    with sample_company() as core:
        for demo in parts("demo", Demo):
            demo.show(core)
        for demo in parts("demo", Demo):
            if demo.let_them_try and sys.stdin.isatty() and out.is_terminal:
                demo.let_them_try(core)
    out.print('Next, on your own files: jibiki ask "…" --docs FOLDER')


@contextmanager
def sample_company() -> Iterator[Core]:
    written = {key: value for demo in parts("demo", Demo) for key, value in demo.settings.items()}
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(dict.fromkeys(_REAL_SETUP, ""), JIBIKI_DATA_DIR=folder)
        with Core(parse_settings(written, Path(folder, "jibiki.toml"))) as core:
            yield core
