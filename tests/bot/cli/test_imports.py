"""Importing is most of a command's time, so each imports only the large libraries that it uses."""

import os
import re

import pytest

from bot.cli.app import app

LARGE = {
    *("alembic", "chromadb", "dbos", "holidays", "langgraph", "matplotlib", "onnxruntime", "openai", "psycopg"),
    *("pypdfium2", "scipy", "slack_bolt", "sqlalchemy", "trafilatura"),
}
MAY_IMPORT = {
    "--help": set(),
    "ask leave": {"sqlalchemy", "langgraph", "onnxruntime"},
    "backup new.db": {"sqlalchemy", "alembic"},
    "compare leave": {"sqlalchemy", "langgraph"},
    "confirm": {"sqlalchemy"},
    "erase U012ABC": {"sqlalchemy", "dbos", "slack_bolt"},  # It loads every feature's handlers, and deletes jobs.
    "eval missing.jsonl": {"sqlalchemy"},
    "export folder": {"sqlalchemy"},
    "fx USD JPY": {"sqlalchemy", "onnxruntime"},
    "models": {"sqlalchemy", "onnxruntime"},
    "read jibiki.toml": set(),
    "report": {"sqlalchemy"},
    "restore missing.db": {"sqlalchemy"},
    "risk": {"sqlalchemy", "langgraph"},
    "sync": {"sqlalchemy", "chromadb"},
    "why nothing": {"sqlalchemy"},
}
QUICK = ("--help", "ask leave")


def test_every_command_is_listed_unless_it_uses_everything():
    names = {command.name for command in app.registered_commands} - {"demo", "doctor", "init", "run"}
    assert names == {line.split()[0] for line in MAY_IMPORT} - {"--help"}


@pytest.mark.parametrize(
    "line", [line if line in QUICK else pytest.param(line, marks=pytest.mark.full) for line in MAY_IMPORT]
)
def test_command_imports_no_large_library_that_it_does_not_use(line, make_core, frankfurter, jibiki_process):
    with make_core():
        pass
    result = jibiki_process(*line.split(), env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = set(re.findall(r"(?m)^import time:.*\| +(\w+)", result.stderr))
    assert "Traceback" not in result.stderr and "Usage:" not in result.stderr
    assert "typer" in imported
    assert imported & LARGE <= MAY_IMPORT[line]
