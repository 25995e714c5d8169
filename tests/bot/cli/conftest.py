import pytest
from typer.testing import CliRunner

from bot.cli.app import app
from knowledge.errors import JibikiError


@pytest.fixture
def in_process():
    """Runs the command here, which spares the start of a process. A JibikiError is its `exception`."""

    def run(*arguments, typed=None):
        result = CliRunner().invoke(app, arguments, input=typed)
        if result.exception and not isinstance(result.exception, JibikiError):
            raise result.exception
        return result

    return run
