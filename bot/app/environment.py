"""Secrets and locations, which come from the environment or `.env` and never from jibiki.toml."""

import io
import os
from pathlib import Path

from dotenv import dotenv_values

from knowledge.decoding import Undecodable, decode
from knowledge.errors import JibikiError


def config_path() -> Path:
    return Path(variable("JIBIKI_CONFIG") or "jibiki.toml").expanduser().absolute()


def secrets_path() -> Path:
    return config_path().with_name(".env")


def load_environment() -> None:
    """Adds `.env` from the current folder, then from beside jibiki.toml. What is already set wins."""
    _load_file(Path(".env"))
    _keep_libraries_out_of(Path(".env"))
    _load_file(secrets_path())
    if certificates := variable("SSL_CERT_FILE"):  # Tavily's HTTP library alone wants another name for it.
        os.environ.setdefault("REQUESTS_CA_BUNDLE", certificates)


def variable(name: str) -> str | None:
    return os.environ.get(name, "").strip() or None


def required(name: str) -> str:
    if value := variable(name):
        return value
    raise JibikiError(f"{name} is not set. Put it in the environment or in .env.")


def read_text(path: Path) -> str:
    """A file that a person saved, in whatever encoding their editor chose."""
    try:
        text = decode(path.read_bytes())
    except OSError as error:
        raise JibikiError(f"Cannot read {path}: {error.strerror}.") from error
    except Undecodable as error:
        trouble = "is in an unclear encoding; save it as UTF-8" if error.guesses else "is not a text file"
        raise JibikiError(f"{path} {trouble}.") from error
    return text.replace("\r\n", "\n").replace("\r", "\n")


def variables_in(path: Path) -> dict[str, str]:
    """Without those left blank, which must not hide a value in the other file."""
    values = dotenv_values(stream=io.StringIO(read_text(path)), interpolate=False) if path.is_file() else {}
    return {name: value for name, value in values.items() if value}


def _load_file(path: Path) -> None:
    if variable("SLACK_BOT_TOKEN") and path.is_file() and not os.access(path, os.R_OK):
        return  # In a container, whose user may not read the file that its environment was made from.
    for name, value in variables_in(path).items():
        os.environ.setdefault(name, value)


def _keep_libraries_out_of(path: Path) -> None:
    """Chroma reads .env again as it is imported, and fails on any encoding but UTF-8."""
    try:
        if path.is_file():
            path.read_text(encoding="utf-8")
    except (UnicodeDecodeError, PermissionError):
        from pydantic_settings import DotEnvSettingsSource

        DotEnvSettingsSource._read_env_files = lambda self: {}  # type: ignore[method-assign]
