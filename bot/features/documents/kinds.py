"""The kinds of remote source. Each is imported only when the settings or a pasted address call for it."""

import re
import runpy
from functools import cache
from inspect import isabstract
from pathlib import Path
from pkgutil import resolve_name
from urllib.parse import urlsplit

from knowledge.sources.connector import Connector

# In the order in which they are asked whether they recognise an address.
KINDS = {
    "confluence": "knowledge.sources.confluence:Confluence",
    "notion": "knowledge.sources.notion:Notion",
    "drive": "knowledge.sources.drive:Drive",
    "slack": "bot.features.slack_source.connector:SlackChannel",
    "git": "knowledge.sources.git:Git",
    "website": "knowledge.sources.website:Website",
}
_HOLDS_A_SECRET = re.compile(
    r"^([a-z+]+://)?[^/@:\[]*:(?!//|\d+(/|$))[^@]*@|[?&](\w+_)?(token|password|secret|api_?key)=", re.IGNORECASE
)
_SSH = re.compile(r"[\w.-]+@([\w.-]+):(?!//)")


@cache
def connector_class(kind: str) -> type[Connector]:
    """`kind` is a key of `KINDS`, or the path of someone's own file. Raises ValueError."""
    try:
        found = resolve_name(KINDS[kind]) if kind in KINDS else runpy.run_path(kind).get("SOURCE")
    except Exception as error:  # The edge of someone else's code.
        raise ValueError(f"{kind} failed to load: {type(error).__name__}: {error}") from error
    if not (isinstance(found, type) and issubclass(found, Connector)) or isabstract(found):
        raise ValueError(f"{kind} must set SOURCE to a subclass of Connector that has `items` and `fetch`")
    return found


def is_address(typed: str) -> bool:
    """Rather than a folder. A browser's address bar may hide the scheme."""
    if re.match(r"[a-z][a-z+]+://", typed, re.IGNORECASE) or _SSH.match(typed):
        return True
    is_host = re.match(r"(www|docs)\.[\w.-]+\.[a-z]{2,}(/|$)|[\w.-]+\.(com|org|net|io|so|dev|jp)/|#[^\s/]+$", typed)
    return bool(is_host) and not Path(typed).exists()


def is_a_bare_repository(typed: str) -> bool:
    return not is_address(typed) and all(Path(typed, name).exists() for name in ("HEAD", "objects", "refs"))


def entry_for(pasted: str) -> dict[str, str]:
    """The `[[documents]]` entry for an address. Raises ValueError."""
    if is_a_bare_repository(pasted):
        return {"git": Path(pasted).absolute().as_posix()}
    address = without_credentials(pasted)
    if not ("://" in address or _SSH.match(address) or address.startswith("#")):
        address = f"https://{address}"
    for kind in KINDS:
        try:
            connector = connector_class(kind)
        except ValueError:
            continue
        if kind == "website" or connector.recognises(address):
            connector.canonical(address)
            return {kind: address}
    raise ValueError("that is no address that Jibiki reads")


def likelier_kind(kind: str, address: str) -> str | None:
    """For a service's address that was written as a website's."""
    try:
        (found,) = entry_for(address) if kind == "website" else [kind]
    except ValueError:
        return None
    return None if found == kind else found


def without_credentials(address: str) -> str:
    """A user's name is dropped from a web address, since it may be a token. No error repeats the address."""
    address = address.strip().removeprefix("<").removesuffix(">")
    if _HOLDS_A_SECRET.search(address):
        raise ValueError("the address holds a password or token; put that in .env, and name its variable in token_env")
    if not (found := re.match(r"(?:([a-z][a-z+]*)://)?([^/@]*)@", address, re.IGNORECASE)):
        return address
    return f"{found[1]}://{address[found.end() :]}" if (found[1] or "").lower() in ("http", "https") else address


def host_of(address: str) -> str:
    """Empty if it has none."""
    if found := _SSH.match(address):
        return found[1].lower()
    try:
        return urlsplit(address).hostname or ""
    except ValueError:
        return ""
