"""Calls to Slack: once, with a second try, or page by page."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from slack_sdk.web import SlackResponse
from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt

from bot.slack.client import TIMEOUT_SECONDS, SlackClient
from bot.slack.errors import LookupFailed, SlackBusy, SlackError, SlackRefused, TokenRefused
from bot.slack.waiting import in_background, seconds_left, standing_aside

__all__ = ["TIMEOUT_SECONDS", "LookupFailed", "SlackBusy", "SlackError", "SlackRefused", "TokenRefused"]

Result = TypeVar("Result")

_SHORT_WAIT_SECONDS = 1


def make_client(token: str, base_url: str) -> SlackClient:
    return SlackClient(token, base_url)


def call(method: Callable[..., SlackResponse], **arguments: Any) -> Any:
    """Raises SlackBusy when the time that `waiting.within` allows is over."""
    return method(**arguments) if seconds_left() is None else result_of(in_background(lambda: method(**arguments)))


def result_of(work: Future[Result]) -> Result:
    left = seconds_left()
    if not wait([work], _SHORT_WAIT_SECONDS if left is None else min(left, _SHORT_WAIT_SECONDS)).done:
        with standing_aside():
            wait([work], seconds_left())
        if not work.done():
            raise SlackBusy("too slow")
    return work.result()


def look_up(method: Callable[..., SlackResponse], **arguments: Any) -> Any:
    """For a read whose failure has a safe but poor fallback: it sits out a hiccup or a rate limit, not an outage."""
    # After a rate limit, the client itself waits for as long as Slack asked.
    retrying = Retrying(
        retry=retry_if_exception_type(SlackBusy), wait=lambda _: 0.1, stop=stop_after_attempt(2), reraise=True
    )
    return retrying(call, method, **arguments)


def read_page(method: Callable[..., SlackResponse], **arguments: Any) -> Any:
    """As `look_up`, but a later page of a list gets more tries, since its failure wastes all those before it."""
    for _ in range(2 if arguments.get("cursor") else 0):
        with suppress(SlackBusy):
            return look_up(method, **arguments)
    return look_up(method, **arguments)


@contextmanager
def no_guessing() -> Iterator[None]:
    """Around look-ups that decide what a person may do."""
    try:
        yield
    except SlackBusy as error:
        raise LookupFailed(error.cause, error.retry_after) from error


def named_wait(attempt: RetryCallState) -> float | None:
    return getattr(attempt.outcome and attempt.outcome.exception(), "retry_after", None)


def pages(
    method: Callable[..., SlackResponse], field: str, through: Callable[..., Any] = call, **arguments: Any
) -> Iterator[list[Any]]:
    cursor = None
    while True:
        page = through(method, cursor=cursor, **arguments)
        yield page[field]
        if not (cursor := (page.get("response_metadata") or {}).get("next_cursor")):
            return


def every(
    method: Callable[..., SlackResponse], field: str, through: Callable[..., Any] = call, **arguments: Any
) -> list[Any]:
    """All the pages of a list."""
    return [item for page in pages(method, field, through, **arguments) for item in page]
