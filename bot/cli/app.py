"""The `jibiki` command. Each module in a `commands` folder is one, and imports what it needs only when it runs."""

import importlib
import sys
from pathlib import Path

import typer

from bot.app.features import FOLDER, feature_names
from knowledge.errors import JibikiError

app = typer.Typer(
    help="Answers from your documents with checked quotes, and asks a person when it cannot.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
_FOLDERS = {"bot.cli": Path(__file__).parent} | {f"bot.features.{name}": FOLDER / name for name in feature_names()}
_MODULES = {
    file.stem: f"{package}.commands.{file.stem}"
    for package, folder in _FOLDERS.items()
    for file in folder.glob("commands/[!_]*.py")
}
for _name in sorted(_MODULES):
    _loaded = importlib.import_module(_MODULES[_name])
    app.command(_name, context_settings=getattr(_loaded, "PARSING", None))(_loaded.command)


@app.callback()
def _prepare() -> None:
    from bot.app.environment import load_environment
    from bot.runtime.logs import start_logging

    start_logging()
    load_environment()


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    try:
        app()
    except Exception as error:  # The edge of the program.
        sys.exit(f"jibiki: {_explain(error)}")


def _explain(error: Exception) -> str:
    if isinstance(error, JibikiError):
        return str(error)
    from sqlalchemy.exc import DBAPIError

    from bot.runtime.logs import describe

    match error:
        case DBAPIError():
            return describe(error)
        case OSError(strerror=str(cause)):
            return f"{cause}: {error.filename}" if error.filename else f"{cause}."
    raise error
