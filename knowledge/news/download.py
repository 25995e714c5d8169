"""Downloads with a cap on size and on time."""

import ssl
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache

import httpx

from knowledge.errors import JibikiError

HEADERS = {"User-Agent": "Jibiki (vendor-risk digest)"}
MOST_BYTES = 10_000_000
MOST_SECONDS = 30


class SourceFailed(JibikiError):
    """The message is the cause. It never holds an address, which may hold a key."""

    def __init__(self, cause: str, status: int | None = None) -> None:
        super().__init__(cause)
        self.status = status


def download(
    url: str,
    params: Mapping[str, str | int] | None = None,
    headers: Mapping[str, str] | None = None,
    *,
    scale: int = 1,
) -> tuple[bytes, str]:
    """The content and its type, from an address that the settings name. `scale` multiplies both caps."""
    deadline = time.monotonic() + MOST_SECONDS * scale
    with (
        failures(),
        # A redirect would take a key in the headers along to another host.
        httpx.Client(headers=HEADERS, timeout=MOST_SECONDS, follow_redirects=not headers, verify=trust()) as client,
        client.stream("GET", url, params=params, headers=headers) as response,
    ):
        return content_of(response, MOST_BYTES * scale, deadline), response.headers.get("content-type", "")


def content_of(response: httpx.Response, most_bytes: int, deadline: float) -> bytes:
    if not response.is_success:
        raise SourceFailed(f"HTTP {response.status_code}", response.status_code)
    content = bytearray()
    for chunk in response.iter_bytes():
        content += chunk
        if len(content) > most_bytes:
            raise SourceFailed(f"the reply is larger than {most_bytes // 1_000_000} MB")
        if time.monotonic() > deadline:
            raise SourceFailed("it took too long")
    return bytes(content)


@contextmanager
def failures() -> Iterator[None]:
    try:
        yield
    except httpx.TimeoutException as error:
        raise SourceFailed("it took too long") from error
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        raise SourceFailed(f"it could not be reached ({type(error).__name__})") from error


@cache
def trust() -> ssl.SSLContext:
    return httpx.create_ssl_context()
