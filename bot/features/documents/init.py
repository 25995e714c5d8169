import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bot.app.settings import Settings
from bot.cli.init.asking import ask
from bot.cli.init.secrets_file import WantedSecret
from bot.cli.init.settings_file import Questions
from bot.cli.terminal import err
from bot.features.documents.kinds import connector_class, entry_for, is_a_bare_repository, is_address
from bot.features.documents.settings import DocumentSettings


def _ask(path: Path) -> dict[str, Any]:
    def entry(typed: str) -> dict[str, str]:
        if is_address(typed) or is_a_bare_repository(typed):
            return entry_for(typed)
        folder = _folder(typed)
        return {"path": (folder.relative_to(path.parent) if folder.is_relative_to(path.parent) else folder).as_posix()}

    question = "Folder of documents that all staff may read, or their address from your browser"
    return {"documents": [ask(question, entry, os.path.relpath(path.with_name("documents")))]}


def _folder(typed: str) -> Path:
    # A terminal escapes the spaces of a folder that is dropped on it.
    folder = Path(os.path.normpath(Path(typed.replace("\\ ", " ")).expanduser().absolute()))
    if folder.is_file():
        raise ValueError(f"{folder} is a file; name its folder")
    return folder


def _prepare(settings: Settings) -> None:
    for source in DocumentSettings.of(settings).sources:
        if source.is_remote:
            kind = connector_class(source.kind)
            err.print(f"{kind.service}: {source.name}. {kind.permissions_note}".strip())
            if any(not secret.variable for secret in kind.secrets(source.name)):
                err.print("If it is private, put a read-only token in .env, and name its variable in token_env.")
        elif not source.folder.exists():
            source.folder.mkdir(parents=True)
            err.print(f"Made the folder {source.folder}. Put your documents in it.")


def _secrets(settings: Settings) -> Iterator[WantedSecret]:
    for source in DocumentSettings.of(settings).sources:
        for number, secret in enumerate(connector_class(source.kind).secrets(source.name) if source.is_remote else ()):
            name = source.token_env if source.token_env and not number else secret.variable
            if name:
                yield WantedSecret(name, secret.how_to_make, secret.is_hidden)


QUESTIONS = Questions(10, _ask, _prepare, _secrets)
