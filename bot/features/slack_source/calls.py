"""A source's calls to Slack. They leave part of each rate tier to the replies, and never hold up a shutdown."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from bot.slack.api import SlackBusy, SlackError, SlackRefused
from bot.slack.client import DEAD_TOKEN, SlackClient
from knowledge.readers.causes import Cause
from knowledge.sources import http
from knowledge.sources.connector import Context, SourceError

_ATTEMPTS = 4
_LONGEST_WAIT_SECONDS = 300
_LOOK_AGAIN_SECONDS = 0.25


class PatientCalls:
    def __init__(self, client: SlackClient, context: Context) -> None:
        self._client = client
        self._context = context

    def __call__(self, method: Callable[..., Any], **arguments: Any) -> Any:
        attempt = 0
        while True:
            self._context.pause(0)
            while not self._client.pacer.has_room_for_reading(method.__name__.replace("_", ".")):
                self._context.pause(_LOOK_AGAIN_SECONDS)
            try:
                return method(**arguments)
            except SlackBusy as error:
                if (attempt := attempt + 1) == _ATTEMPTS or (error.retry_after or 0) > _LONGEST_WAIT_SECONDS:
                    raise
                self._context.pause(error.retry_after or http.BACKOFF_SECONDS * 2**attempt)


@contextmanager
def as_source_errors() -> Iterator[None]:
    try:
        yield
    except SlackError as error:
        cause = cause_of(error)
        raise SourceError(cause.code, **cause.details) from error


def cause_of(error: SlackError) -> Cause:
    match error:
        case SlackBusy(retry_after=float(seconds)):
            return Cause("rate_limited", {"seconds": round(seconds)})
        case SlackBusy():
            return Cause("unreachable", {"host": "Slack", "error": error.cause})
        case SlackRefused(code="missing_scope"):
            return Cause("scope_missing", {"scope": error.needed or "of manifest.yaml"})
        case SlackRefused(code="not_in_channel" | "channel_not_found" | "cut_short" as code):
            return Cause(code)
        case SlackRefused() if error.code in DEAD_TOKEN:
            return Cause("token_refused")
    return Cause("slack_refused", {"error": getattr(error, "code", "")})
