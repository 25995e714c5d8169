"""The Slack client, and the two ways in which a call to it fails."""

from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from http.client import HTTPException
from typing import Any
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError
from slack_sdk.socket_mode import SocketModeClient
from slack_sdk.web import SlackResponse
from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt, stop_before_delay

from knowledge.errors import JibikiError

TIMEOUT_SECONDS = 15
_PASSING = {"ratelimited", "internal_error", "fatal_error", "service_unavailable", "request_timeout"}
_lookup_seconds: ContextVar[float] = ContextVar("lookup_seconds", default=65)  # Slack counts calls by the minute.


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


@contextmanager
def before_the_ack() -> Iterator[None]:
    """Slack waits three seconds for a handler, so `look_up` must not wait long in one."""
    token = _lookup_seconds.set(1.5)
    try:
        yield
    finally:
        _lookup_seconds.reset(token)


def look_up(method: Callable[..., SlackResponse], **arguments: Any) -> Any:
    """For a read whose failure has a safe but poor fallback: it sits out a hiccup or a rate limit, not an outage."""
    retrying = Retrying(
        retry=retry_if_exception_type(SlackBusy),
        wait=lambda attempt: named_wait(attempt) or 0.1,
        stop=stop_after_attempt(2) | stop_before_delay(_lookup_seconds.get()),
        reraise=True,
    )
    return retrying(call, method, **arguments)


def named_wait(attempt: RetryCallState) -> float | None:
    return getattr(attempt.outcome and attempt.outcome.exception(), "retry_after", None)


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
