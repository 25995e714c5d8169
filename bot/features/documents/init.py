import os
from pathlib import Path
from typing import Any

from bot.app.settings import Settings
from bot.cli.init.asking import ask
from bot.cli.init.settings_file import Questions
from bot.cli.terminal import err
from bot.features.documents.settings import DocumentSettings


def _ask(path: Path) -> dict[str, Any]:
    folder = ask("Folder of documents that all staff may read", _folder, os.path.relpath(path.with_name("documents")))
    inside = folder.is_relative_to(path.parent)
    return {"documents": [{"path": (folder.relative_to(path.parent) if inside else folder).as_posix()}]}


def _folder(typed: str) -> Path:
    # A terminal escapes the spaces of a folder that is dropped on it.
    folder = Path(os.path.normpath(Path(typed.replace("\\ ", " ")).expanduser().absolute()))
    if folder.is_file():
        raise ValueError(f"{folder} is a file; name its folder")
    return folder


def _make_folders(settings: Settings) -> None:
    for source in DocumentSettings.of(settings).sources:
        if not source.folder.exists():
            source.folder.mkdir(parents=True)
            err.print(f"Made the folder {source.folder}. Put your documents in it.")


QUESTIONS = Questions(10, _ask, _make_folders)
