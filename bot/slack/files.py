"""Fetches a file that someone shared."""

import httpx

from bot.slack.api import TIMEOUT_SECONDS, SlackBusy, SlackRefused, look_up
from bot.slack.client import SlackClient, tls_for

_FILE_HOSTS = (".slack.com", ".slack-gov.com")
_MOST_REDIRECTS = 3


def file_info(client: SlackClient, file_id: str) -> dict[str, object]:
    return dict(look_up(client.files_info, file=file_id)["file"])


def download(client: SlackClient, info: dict[str, object], most_bytes: int) -> bytes:
    """Refuses with "external", "too_large" or "not_given"."""
    if int(str(info.get("size") or 0)) > most_bytes:
        raise SlackRefused("too_large")
    url = httpx.URL(str(info.get("url_private_download") or info.get("url_private") or ""))
    for _ in range(_MOST_REDIRECTS):
        # The address of a linked file is whatever its sender wrote, and must never get the token.
        if info.get("is_external") or not _is_slack(url, httpx.URL(client.base_url)):
            raise SlackRefused("external")
        token = {"Authorization": f"Bearer {client.token}"}
        try:
            with httpx.stream(
                "GET", url, headers=token, timeout=TIMEOUT_SECONDS, verify=tls_for(str(url)) or True
            ) as got:
                if not got.has_redirect_location:
                    return _body(got, info, most_bytes)
                url = url.join(got.headers["location"])
        except httpx.HTTPError as error:
            raise SlackBusy(type(error).__name__) from error
    raise SlackRefused("not_given")


def _body(response: httpx.Response, info: dict[str, object], most_bytes: int) -> bytes:
    if response.status_code == 429:
        asked = response.headers.get("retry-after", "")
        raise SlackBusy("rate limit", float(asked) if asked.isdecimal() else 1.0)
    if response.is_server_error:
        raise SlackBusy(str(response.status_code))
    is_sign_in_page = "text/html" in response.headers.get("content-type", "") and info.get("filetype") != "html"
    if not response.is_success or is_sign_in_page:
        raise SlackRefused("not_given")
    body = bytearray()
    for piece in response.iter_bytes():
        body += piece
        if len(body) > most_bytes:
            raise SlackRefused("too_large")
    return bytes(body)


def _is_slack(url: httpx.URL, api: httpx.URL) -> bool:
    is_the_api = (url.scheme, url.netloc) == (api.scheme, api.netloc)
    return is_the_api or (url.scheme == "https" and url.host.endswith(_FILE_HOSTS))
