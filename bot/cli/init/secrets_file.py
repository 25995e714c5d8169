"""Asks for the tokens, and writes .env."""

import io
import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from dotenv.parser import parse_stream

from bot.app.environment import read_text, variable
from bot.cli.init.asking import ask
from bot.cli.terminal import err
from bot.slack.tokens import APP_TOKEN, BOT_TOKEN, Token

_BLANK = """\
# Secrets. Keep this file out of version control.
SLACK_BOT_TOKEN=
SLACK_APP_TOKEN=

# A chat model. With neither of these, Jibiki quotes passages, using local models only.
OPENAI_API_KEY=
OPENAI_BASE_URL=

# Web search, for questions that are not about the company.
TAVILY_API_KEY=
"""


@dataclass(frozen=True)
class WantedSecret:
    variable: str
    how_to_make: str
    is_hidden: bool = True


def write_secrets(path: Path, wanted: Sequence[WantedSecret] = ()) -> None:
    """Saves after each answer, so that leaving halfway loses none."""
    _save(path, {})
    for token in (BOT_TOKEN, APP_TOKEN):
        question = _question(token.variable, f"{token.prefix}…, Enter to add it later")
        _save(path, {token.variable: ask(question, partial(_token, token), secret=True)})
    question = _question("OPENAI_API_KEY", "Enter to use local models only")
    _save(path, {"OPENAI_API_KEY": ask(question, _key, secret=True)})
    for each in wanted:
        if each.variable not in (BOT_TOKEN.variable, APP_TOKEN.variable):
            err.print(f"\n{each.how_to_make}")
            question = _question(each.variable, "Enter to add it later")
            _save(path, {each.variable: ask(question, _key if each.is_hidden else _quoted, secret=each.is_hidden)})


def _question(name: str, hint: str) -> str:
    return f"{name} ({'already set: Enter keeps it, a new one replaces it' if variable(name) else hint})"


def _token(token: Token, typed: str) -> str:
    if typed and not token.fits(typed):
        raise ValueError(f"that is not a token that starts with {token.prefix}; it is under {token.where}")
    return typed


def _key(typed: str) -> str:
    if BOT_TOKEN.fits(typed) or APP_TOKEN.fits(typed):
        raise ValueError("that is a Slack token")
    if not re.fullmatch(r"[\w.+/=:~-]*", typed, re.ASCII):
        raise ValueError("that holds a space or a character that no key has")
    return typed


def _quoted(typed: str) -> str:
    """A path may hold a space or a #."""
    if re.fullmatch(r"[\w.+/=:~@-]*", typed):
        return typed
    return "'" + typed.replace("\\ ", " ").replace("\\", "\\\\").replace("'", "\\'") + "'"


def _save(path: Path, answers: dict[str, str]) -> None:
    """Every other line stays as it is."""
    path = path.resolve()
    given = {name: value for name, value in answers.items() if value}
    text = read_text(path) if path.exists() else _BLANK
    lines, present = [], set()
    for line in parse_stream(io.StringIO(text)):
        written = line.original.string
        if line.key in given:
            written = f"{written.removesuffix(written.lstrip())}{line.key}={given[line.key]}\n"
        lines.append(written if written.endswith("\n") else f"{written}\n")
        present.add(line.key)
    lines += [f"{name}={value}\n" for name, value in given.items() if name not in present]
    # A temporary file is its owner's alone from the start.
    with tempfile.NamedTemporaryFile("wb", dir=path.parent, prefix=".env.", delete=False) as draft:
        draft.write("".join(lines).encode())
    Path(draft.name).replace(path)
