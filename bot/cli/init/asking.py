"""Questions that a person, a pipe or nobody answers."""

import getpass
import re
import sys
from collections.abc import Callable
from typing import TypeVar

from bot.cli.terminal import err
from knowledge.errors import JibikiError

Answer = TypeVar("Answer")

_SECRET = re.compile(r"(?<![\w/-])(?:(?:xox[a-z]|xapp|tvly)-\w|sk-[\w-]{16})")


def ask(question: str, read: Callable[[str], Answer], default: str = "", *, secret: bool = False) -> Answer:
    """`read` raises ValueError for an answer that will not do. A person is asked again; a pipe cannot be."""
    while True:
        typed = _line(f"{question} [{default}]: " if default else f"{question}: ", secret).strip().strip("\"'")
        try:
            if not secret and _SECRET.search(typed):
                raise ValueError("that looks like a token or key, which is asked for later")
            return read(typed or default)
        except ValueError as error:
            if not _is_person():
                raise JibikiError(f"{question}: {error}.") from None
            err.print(f"  {str(error)[:1].upper()}{str(error)[1:]}.", style="red")


def confirm(question: str) -> bool:
    def read(typed: str) -> bool:
        if typed.lower() not in ("y", "yes", "n", "no"):
            raise ValueError("answer yes or no")
        return typed.lower().startswith("y")

    return ask(question, read, "no")


def _is_person() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def _line(prompt: str, secret: bool) -> str:
    if _is_person() and secret:
        return getpass.getpass(prompt, sys.stderr)
    print(prompt, end="", file=sys.stderr, flush=True)
    if _is_person():
        return input()
    print(file=sys.stderr)
    return sys.stdin.readline().lstrip("\ufeff") if sys.stdin else ""
