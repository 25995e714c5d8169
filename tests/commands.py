"""Two ways to run `jibiki`. Both return its exit status and what it printed."""

import io
import logging
import os
import subprocess
import sys
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from unittest import mock

from bot.cli.app import main


def run_in_own_process(*arguments, **options):
    command = [sys.executable, "-m", "bot", *map(str, arguments)]
    options = options if "input" in options else {"stdin": subprocess.DEVNULL} | options
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **options)


def run_in_this_process(*arguments, input=""):
    command, status = ["jibiki", *map(str, arguments)], 0
    stdin, stdout, stderr = (io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8") for text in (input, "", ""))
    with (
        mock.patch.multiple(sys, argv=command, stdin=stdin),
        mock.patch.dict(os.environ),
        mock.patch("signal.signal"),
        _logging_of_its_own(),
        redirect_stdout(stdout),
        redirect_stderr(stderr),
    ):
        try:
            main()
        except SystemExit as ending:
            status = ending.code or 0
        if isinstance(status, str):  # As Python ends a program.
            print(status, file=stderr)
            status = 1
    stdout.seek(0), stderr.seek(0)
    return subprocess.CompletedProcess(command, status, stdout.read(), stderr.read())


@contextmanager
def _logging_of_its_own():
    """The command's logs reach its stderr, and later tests do not inherit its levels."""
    levels = {logger: logger.level for logger in map(logging.getLogger, ("bot", "graphs", "knowledge"))}
    with (
        mock.patch.object(logging.root, "handlers", []),
        mock.patch("sys.excepthook"),
        mock.patch("threading.excepthook"),
    ):
        try:
            yield
        finally:
            logging.captureWarnings(False)
            for logger, level in levels.items():
                logger.setLevel(level)
