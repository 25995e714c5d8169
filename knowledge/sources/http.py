"""HTTP for sources: paced, retried and bounded, with the token sent to its own service alone."""

import json
import os
import ssl
import threading
import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from functools import cache
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any
from weakref import WeakValueDictionary

import httpx

from knowledge.readers import limits
from knowledge.readers.document import Unreadable
from knowledge.sources.connector import Context, SourceError

AGENT = "Jibiki"
BACKOFF_SECONDS = 1.0
LONGEST_WAIT_SECONDS = 300
"""A service that asks for more ends the sync, and the next one does not start before its time."""
MOST_JSON_BYTES = 50 * limits.MEGABYTE

_TRIES = 3
_TRIES_WHEN_THROTTLED = 7
_MOST_REDIRECTS = 10
_SILENT_SECONDS = 60
_SECONDS_FOR_A_REPLY = 900


@dataclass(frozen=True)
class Reply:
    status: int
    headers: httpx.Headers
    body: bytes
    url: str
    """After any redirects."""

    def json(self) -> Any:
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError):
            is_a_page = "html" in self.headers.get("content-type", "")
            raise SourceError("login_page" if is_a_page else "bad_reply") from None

    @property
    def location(self) -> str | None:
        """Where it redirects to."""
        if self.status not in (301, 302, 303, 307, 308) or "location" not in self.headers:
            return None
        try:
            return str(httpx.URL(self.url).join(self.headers["location"]))
        except httpx.InvalidURL:
            raise SourceError("bad_reply") from None


class _Pace:
    """Turns for the requests to one host, however many sources are reading it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._next_at = 0.0

    def seconds_until_turn(self, seconds_apart: float) -> float:
        with self._lock:
            wait = max(self._next_at - (now := time.monotonic()), 0)
            self._next_at = now + wait + seconds_apart
            return wait

    def hold(self, seconds: float) -> None:
        with self._lock:
            self._next_at = max(self._next_at, time.monotonic() + seconds)


_paces: WeakValueDictionary[tuple[str, str, int | None], _Pace] = WeakValueDictionary()
_paces_lock = threading.Lock()


class Http:
    """For one connector, on one thread. No error that it raises holds an address, a header or a body."""

    def __init__(
        self,
        context: Context,
        base: str,
        headers: Mapping[str, str] | Callable[[], Mapping[str, str]] | None = None,
        *,
        per_second: float = 0,
        is_throttled: Callable[[Reply], bool] = lambda reply: False,
        also_own: Collection[str] = (),
    ) -> None:
        """`headers` go only to the scheme, host and port of `base` and of `also_own`. A function is called for each
        request, so it can renew a token. `is_throttled` recognises a service's other ways of saying 429."""
        self._context = context
        self._base = base.rstrip("/")
        self._headers = headers or {}
        self._own = {_origin(httpx.URL(each)) for each in (base, *also_own)}
        self._is_throttled = is_throttled
        self.seconds_apart = 1 / per_second if per_second else 0
        with _paces_lock:
            self._pace = _paces.setdefault(_origin(httpx.URL(base)), _Pace())
        no_cookies = CookieJar(DefaultCookiePolicy(allowed_domains=[]))
        timeout = httpx.Timeout(_SILENT_SECONDS, connect=10)
        trusted = _trusted(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))
        client = httpx.Client(headers={"User-Agent": AGENT}, cookies=no_cookies, timeout=timeout, verify=trusted)
        self._client = context.on_exit.enter_context(client)

    def get(self, url: str, **params: Any) -> Any:
        """The JSON at an address of the service's own."""
        return self.request("GET", url, params=params).json()

    def post(self, url: str, body: object) -> Any:
        return self.request("POST", url, body=body).json()

    def download(self, url: str, *, params: Mapping[str, Any] | None = None, accept: Collection[int] = ()) -> Reply:
        """A file, which may lie on another host, or redirect to one. That host gets no token."""
        return self.request("GET", url, params=params, accept=accept, most_bytes=limits.MOST_BYTES, may_leave=True)

    def request(
        self,
        method: str,
        url: str,
        *,
        params: Mapping[str, Any] | None = None,
        body: object = None,
        form: Mapping[str, str] | None = None,
        headers: Mapping[str, str] | None = None,
        accept: Collection[int] = (),
        most_bytes: int = MOST_JSON_BYTES,
        may_leave: bool = False,
    ) -> Reply:
        """A `url` that starts with a slash is put after the base. Parameters that are None are left out.

        A status in `accept` is returned as it is, neither retried nor followed. Any other failure raises SourceError.
        """
        try:
            address = httpx.URL(self._base + url if url.startswith("/") else url)
            if given := {name: value for name, value in (params or {}).items() if value is not None}:
                address = address.copy_merge_params(given)
        except httpx.InvalidURL:
            raise SourceError("bad_reply") from None
        for _ in range(_MOST_REDIRECTS):
            is_own = _origin(address) in self._own
            is_as_private = address.scheme in ("https", self._base.partition(":")[0])
            if not is_own and not (may_leave and is_as_private):
                raise SourceError("leads_away", host=address.host)
            request = self._client.build_request(method, address, json=body, data=form, headers=headers)
            reply = self._retried(request, is_own, accept, most_bytes)
            if reply.status in accept or 200 <= reply.status < 300:
                return reply
            if not reply.location:
                raise refusal(reply, is_own)
            address = httpx.URL(reply.location)
        raise SourceError("redirect_loop")

    def _retried(self, request: httpx.Request, is_own: bool, accept: Collection[int], most_bytes: int) -> Reply:
        failures = throttles = 0
        while True:
            self._context.pause(self._pace.seconds_until_turn(self.seconds_apart))
            if is_own:
                self._authorise(request)
            try:
                reply = self._send(request, most_bytes)
            except httpx.HTTPError as error:
                if (failures := failures + 1) == _TRIES:
                    raise SourceError("unreachable", host=request.url.host, error=_in_short(error)) from None
                self._context.pause(BACKOFF_SECONDS * 2 ** (failures - 1))
                continue
            asked = _retry_after(reply)
            if reply.status in (429, 529) or (reply.status == 503 and asked) or self._is_throttled(reply):
                wait = max(asked or BACKOFF_SECONDS * 2**throttles, BACKOFF_SECONDS)
                if (throttles := throttles + 1) == _TRIES_WHEN_THROTTLED or wait > LONGEST_WAIT_SECONDS:
                    raise SourceError("rate_limited", seconds=round(wait))
                self._pace.hold(wait)
            elif reply.status >= 500 and reply.status not in accept and (failures := failures + 1) < _TRIES:
                self._context.pause(BACKOFF_SECONDS * 2 ** (failures - 1))
            else:
                return reply

    def _authorise(self, request: httpx.Request) -> None:
        headers = self._headers() if callable(self._headers) else self._headers
        if not all(value.isascii() and value.isprintable() for value in headers.values()):
            raise SourceError("token_malformed")
        request.headers.update(headers)

    def _send(self, request: httpx.Request, most_bytes: int) -> Reply:
        deadline, body = time.monotonic() + _SECONDS_FOR_A_REPLY, bytearray()
        response = self._client.send(request, stream=True)
        try:
            declared = response.headers.get("content-length", "")
            is_too_large = declared.isdecimal() and int(declared) > most_bytes
            for piece in () if is_too_large else response.iter_bytes():
                body += piece
                self._context.pause(0)
                if is_too_large := len(body) > most_bytes:
                    break
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout("")
        finally:
            response.close()
        if is_too_large:
            raise Unreadable("too_large", megabytes=most_bytes // limits.MEGABYTE)
        return Reply(response.status_code, response.headers, bytes(body), str(request.url))


def refusal(reply: Reply, is_own: bool = True) -> SourceError:
    """What a status means, where the service means nothing special by it."""
    if is_own and reply.status == 401:
        return SourceError("token_refused")
    if is_own and reply.status in (403, 404, 410):
        return SourceError("forbidden" if reply.status == 403 else "not_found")
    return SourceError("service_error", status=reply.status)


@cache
def _trusted(*_settings: str | None) -> ssl.SSLContext:
    """Loading the certificates takes longer than a small sync. httpx reads those settings itself."""
    return httpx.create_ssl_context()


def _origin(url: httpx.URL) -> tuple[str, str, int | None]:
    return url.scheme, url.host, url.port


def _retry_after(reply: Reply) -> float:
    """In seconds, or 0. A date is counted from the server's own clock."""
    asked = reply.headers.get("retry-after", "").strip()
    try:
        if asked.replace(".", "", 1).isdecimal():
            return min(float(asked), 86_400)
        sent = parsedate_to_datetime(reply.headers["date"]).timestamp() if "date" in reply.headers else time.time()
        return min(max(parsedate_to_datetime(asked).timestamp() - sent, 0), 86_400)
    except ValueError:
        return 0


def _in_short(error: httpx.HTTPError) -> str:
    """Only a failure to connect is quoted: other messages can repeat a header."""
    return str(error)[:200] if isinstance(error, httpx.ConnectError) else type(error).__name__
