"""Runs every check. None posts, opens a socket to Slack or touches the index, so the bot may be running."""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from itertools import chain
from pathlib import Path

from bot.app.core import Core
from bot.app.environment import config_path, secrets_path
from bot.app.settings import load_settings
from bot.cli.doctor import models, slack, storage, tools
from bot.cli.doctor.checks import all_checks
from bot.cli.doctor.finding import Finding, failed, passed, warned
from knowledge.errors import JibikiError

_SHARED_CHECKS: dict[str, Callable[[Core], Iterable[Finding]]] = {
    "Tools": tools.check_own_tools,
    "Slack": slack.check_slack,
    "Chat model": models.check_chat_models,
    "Local models": models.check_encoders,
    "Web search": tools.check_web,
}


def examine() -> Iterator[Finding]:
    try:
        settings = load_settings()
    except JibikiError as error:
        yield failed("Settings", str(error), f"Correct {config_path()}; the other checks need it.")
        return
    yield from _check_files()
    with Core(settings) as core, ExitStack() as stack:
        yield (database := storage.check_database(core))
        if database.level == "FAIL":  # An empty one lets the other checks go on.
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            core.database = stack.enter_context(closing(core.open_database(folder)))
        for subject, check in chain(_SHARED_CHECKS.items(), *(each.checks.items() for each in all_checks())):
            try:
                yield from check(core)
            except Exception as error:  # The edge of one check.
                cause = str(error) if isinstance(error, JibikiError) else f"The check broke ({type(error).__name__})."
                yield failed(subject, cause, "Check its settings and its variables in .env, then try again.")


def _check_files() -> Iterator[Finding]:
    if config_path().exists():
        yield passed("Settings", str(config_path()))
    else:
        yield warned("Settings", f"There is no {config_path()}.", "Run jibiki init, or set JIBIKI_CONFIG.")
    for path in dict.fromkeys([Path(".env").absolute(), secrets_path()]):
        if os.name == "posix" and path.is_file() and path.stat().st_mode & 0o044:
            yield warned("Secrets", f"Other users can read {path}.", f"chmod 600 '{path}'")
