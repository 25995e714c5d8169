"""The Web API client. It keeps to the rate tiers, and notes what each reply says of the token and the time."""

import ssl
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import cache
from http.client import HTTPException
from typing import Any
from weakref import WeakValueDictionary

import certifi
from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError, SlackRequestError
from slack_sdk.web import SlackResponse
from slack_sdk.webhook import WebhookResponse

from bot.slack.errors import SlackBusy, SlackError, SlackRefused, TokenRefused
from bot.slack.pacing import Pacer
from bot.slack.waiting import sending, standing_aside
from knowledge.true_time import note_true_time

TIMEOUT_SECONDS = 15
_LONGEST_WAIT_SECONDS = 300
_PASSING = {"ratelimited", "internal_error", "fatal_error", "service_unavailable", "request_timeout"}
DEAD_TOKEN = {"invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive"}
_NO_CERTIFICATE = (
    "its certificate could not be verified: install the system's root certificates, "
    "or set SSL_CERT_FILE to a bundle that includes your proxy's"
)
# The tiers are the app's, so the bot and each channel that it reads as a source count their calls together.
_pacers: WeakValueDictionary[tuple[str, str], Pacer] = WeakValueDictionary()


class SlackClient(WebClient):
    """Its methods raise SlackBusy or SlackRefused."""

    def __init__(self, token: str, base_url: str) -> None:
        # The default retry handler posts a second time when a connection breaks after Slack took the first.
        options: dict[str, Any] = {"timeout": TIMEOUT_SECONDS, "retry_handlers": []}
        super().__init__(token, base_url=base_url.rstrip("/") + "/", ssl=tls_for(base_url), **options)
        self.pacer = _pacers.setdefault((self.base_url, token), Pacer())
        self.is_serving = False
        """Once it is, a token that stops working raises TokenRefused."""
        self.scopes: frozenset[str] | None = None
        """As Slack last listed them."""
        self.failed_posts: list[float] = []
        """When each post has failed, since the last that did not."""

    def api_call(self, api_method: str, **options: Any) -> SlackResponse:
        is_post = api_method == "chat.postMessage"
        tier = f"{api_method} {options['json']['channel']}" if is_post else api_method
        self._wait_for(tier)
        try:
            with sending():
                response = self._send(api_method, options)
        except SlackBusy as error:
            if error.retry_after:
                self.pacer.hold(tier, error.retry_after)
            elif is_post:
                self.failed_posts = [*self.failed_posts[-9:], time.monotonic()]
            raise
        except SlackRefused as error:
            is_dead = error.code in DEAD_TOKEN or (is_post and error.code == "missing_scope")
            if is_dead and self.is_serving and api_method != "apps.connections.open":
                raise TokenRefused(error.code) from error
            raise
        if is_post:
            self.failed_posts = []
        return response

    def lacks(self, scope: str) -> bool:
        """True for an app that was installed from an older manifest."""
        return self.scopes is not None and scope not in self.scopes

    def files_upload_v2(self, **arguments: Any) -> SlackResponse:
        try:
            return super().files_upload_v2(**arguments)
        except (OSError, HTTPException, SlackRequestError) as error:  # The bytes go to another address than the API's.
            raise SlackBusy(type(error).__name__) from error

    def _wait_for(self, tier: str) -> None:
        give_up_at = time.monotonic() + _LONGEST_WAIT_SECONDS
        while seconds := self.pacer.take(tier):
            if time.monotonic() + seconds > give_up_at:
                raise SlackBusy("rate limit", seconds)
            with standing_aside():
                time.sleep(seconds)

    def _send(self, method: str, options: dict[str, Any]) -> SlackResponse:
        try:
            response = super().api_call(method, **options)
        except SlackApiError as error:
            raise _failure(error.response) from error
        except (OSError, HTTPException) as error:
            is_untrusted = isinstance(getattr(error, "reason", error), ssl.SSLCertVerificationError)
            raise SlackBusy(_NO_CERTIFICATE if is_untrusted else type(error).__name__) from error
        if method != "apps.connections.open" and (granted := header(response, "x-oauth-scopes")):
            self.scopes = frozenset(scope.strip() for scope in granted.split(","))
        with suppress(ValueError):
            note_true_time(parsedate_to_datetime(header(response, "date") or ""))
        return response


def header(response: SlackResponse | WebhookResponse, name: str) -> str | None:
    return next((str(value) for key, value in response.headers.items() if key.lower() == name), None)


def tls_for(url: str) -> ssl.SSLContext | None:
    return _tls(ssl.get_default_verify_paths()) if url.startswith("https:") else None


@cache
def _tls(roots: ssl.DefaultVerifyPaths) -> ssl.SSLContext:
    """Made once, since that takes as long as a call. Python from python.org has no root certificates on macOS."""
    context = ssl.create_default_context()
    if not roots.cafile:
        context.load_verify_locations(certifi.where())
    return context


def _failure(response: object) -> SlackError:
    if not isinstance(response, SlackResponse) or response.status_code >= 500:
        return SlackBusy("server error")
    if response.status_code == 429:
        return SlackBusy("rate limit", float(header(response, "retry-after") or 1))
    code = str(response.get("error"))
    return SlackBusy(code) if code in _PASSING or " " in code else SlackRefused(code, str(response.get("needed") or ""))
