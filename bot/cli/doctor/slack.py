"""The tokens and scopes of the Slack app."""

from collections.abc import Iterator

import httpx

from bot.app.core import Core
from bot.app.environment import variable
from bot.cli.doctor.finding import NETWORK_FIX, Finding, failed, passed, warned
from bot.cli.doctor.workspace import check_workspace
from bot.slack.api import TIMEOUT_SECONDS, SlackBusy, SlackError, SlackRefused, call, make_client
from bot.slack.client import SlackClient, header
from bot.slack.manifest import needed_scopes
from bot.slack.tokens import APP_TOKEN, BOT_TOKEN, Token

_WITHOUT = {"files:read": "read attached files"} | dict.fromkeys(("mpim:read", "mpim:history"), "answer in group DMs")
_WITHOUT["canvases:read"] = "read a Slack source's canvases"
"""What is lost without each scope that the first release did not ask for."""


def check_slack(core: Core) -> Iterator[Finding]:
    token = variable(BOT_TOKEN.variable) or ""
    client = make_client(token, core.settings.endpoints.slack)
    yield _misspelt(APP_TOKEN) or _check_socket(client)
    if finding := _misspelt(BOT_TOKEN):
        yield finding
        return
    try:
        identity = call(client.auth_test)
    except SlackError as error:
        yield _not_accepted(BOT_TOKEN, error)
        return
    yield passed(BOT_TOKEN.variable, f"Installed in {identity.get('team')}.")
    granted = header(identity, "x-oauth-scopes")
    if granted is None:
        fix = "Let the proxy pass Slack's x-oauth-scopes header."
        yield warned("Scopes", "Not checked: the reply did not list them.", fix)
    elif missing := needed_scopes() - {scope.strip() for scope in granted.split(",")}:
        yield _lacking(missing)
    else:
        yield passed("Scopes", "The app has all that it needs.")
    yield from check_workspace(core, client)


def _lacking(scopes: set[str]) -> Finding:
    text = f"The app lacks {', '.join(sorted(scopes))}"
    fix = "Paste manifest.yaml into App Manifest at https://api.slack.com/apps, save, then reinstall the app."
    if not scopes <= _WITHOUT.keys():
        return failed("Scopes", f"{text}.", fix)
    lost = " or ".join(sorted({_WITHOUT[scope] for scope in scopes}))
    return warned("Scopes", f"{text}. It works, but cannot {lost}.", fix)


def _check_socket(client: SlackClient) -> Finding:
    try:
        socket = httpx.URL(call(client.apps_connections_open, app_token=variable(APP_TOKEN.variable))["url"])
    except SlackError as error:
        return _not_accepted(APP_TOKEN, error)
    # Only knocks: an open socket would take its share of a running bot's events.
    try:
        if socket.scheme == "wss":
            httpx.head(f"https://{socket.netloc.decode()}/", timeout=TIMEOUT_SECONDS)
    except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError):
        fix = f"Let the firewall or proxy pass WebSockets to {socket.host}."
        return failed(APP_TOKEN.variable, f"Slack accepts it, but {socket.host} cannot be reached.", fix)
    except httpx.HTTPError:
        pass  # It was reached, and need not speak plain HTTP.
    return passed(APP_TOKEN.variable, "Slack accepts it for Socket Mode.")


def _misspelt(token: Token) -> Finding | None:
    value = variable(token.variable)
    if value and token.fits(value):
        return None
    text = f"It is not a token that starts with {token.prefix}." if value else "It is not set."
    return failed(token.variable, text, _how_to_get(token))


def _not_accepted(token: Token, error: SlackError) -> Finding:
    if isinstance(error, SlackRefused):
        return failed(token.variable, str(error), _how_to_get(token))
    is_limited = isinstance(error, SlackBusy) and error.retry_after
    return failed(token.variable, str(error), "Try again in a minute." if is_limited else NETWORK_FIX)


def _how_to_get(token: Token) -> str:
    return f"Open the app at https://api.slack.com/apps, go to {token.where}, and put the token in .env."
