"""The Slack client, and the two ways in which a call to it fails."""

from base64 import b64encode
from collections.abc import Callable
from http.client import HTTPException
from typing import Any
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError
from slack_sdk.socket_mode import SocketModeClient
from slack_sdk.web import SlackResponse

from knowledge.errors import JibikiError

TIMEOUT_SECONDS = 15
_PASSING = {"ratelimited", "internal_error", "fatal_error", "service_unavailable", "request_timeout"}


class SlackError(JibikiError):
    pass


class SlackBusy(SlackError):
    """Worth another try. Unless Slack named a wait, the call may have taken effect."""

    def __init__(self, cause: str, retry_after: float | None = None) -> None:
        super().__init__(f"Slack did not answer ({cause}).")
        self.retry_after = retry_after


class SlackRefused(SlackError):
    def __init__(self, code: str) -> None:
        super().__init__(f"Slack refused: {code}.")
        self.code = code


def make_client(token: str, base_url: str) -> WebClient:
    # The default retry handler posts a second time when a connection breaks after Slack took the first.
    return WebClient(token, base_url=base_url.rstrip("/") + "/", timeout=TIMEOUT_SECONDS, retry_handlers=[])


def route_socket(socket: SocketModeClient) -> None:
    """Sends the socket the way of the Web API. The SDK ignores NO_PROXY here, and logs the proxy's password."""
    api = urlsplit(socket.web_client.base_url)
    proxies = {} if proxy_bypass(api.netloc) else getproxies()
    written = proxies.get("https") or proxies.get("http")
    socket.proxy = None
    if written:
        login, _, address = written.split("://", 1)[-1].rpartition("@")
        socket.proxy = f"http://{address}"
        if login:
            socket.proxy_headers = {"Proxy-Authorization": f"Basic {b64encode(unquote(login).encode()).decode()}"}


def call(method: Callable[..., SlackResponse], **arguments: Any) -> Any:
    try:
        return method(**arguments)
    except SlackApiError as error:
        response = error.response
        if not isinstance(response, SlackResponse) or response.status_code >= 500:
            raise SlackBusy("server error") from error
        if response.status_code == 429:
            headers = {name.lower(): value for name, value in response.headers.items()}
            raise SlackBusy("rate limit", float(headers.get("retry-after", 1))) from error
        code = str(response.get("error"))
        raise (SlackBusy(code) if code in _PASSING or " " in code else SlackRefused(code)) from error
    except (OSError, HTTPException) as error:
        raise SlackBusy(type(error).__name__) from error


def every(
    method: Callable[..., SlackResponse], field: str, through: Callable[..., Any] = call, **arguments: Any
) -> list[Any]:
    """All the pages of a list."""
    found: list[Any] = []
    cursor = None
    while True:
        page = through(method, cursor=cursor, **arguments)
        found += page[field]
        if not (cursor := (page.get("response_metadata") or {}).get("next_cursor")):
            return found
