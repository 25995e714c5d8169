"""Requests to Confluence: signing in, paging, and what the two editions answer alike."""

from base64 import b64encode
from collections.abc import Collection, Iterator
from typing import Any
from urllib.parse import parse_qsl, quote, urlsplit

from knowledge.sources.confluence.address import Address
from knowledge.sources.connector import Context, SourceError
from knowledge.sources.http import Http, Reply, refusal

TOKEN, EMAIL = "CONFLUENCE_TOKEN", "CONFLUENCE_EMAIL"
SCOPES = {
    "/download": "read:attachment:confluence",
    "/v2/attachments": "read:attachment:confluence",
    "/ancestors": "read:content.metadata:confluence",
    "/role-assignments": "read:space.permission:confluence",
    "/folders": "read:folder:confluence",
    "/pages": "read:page:confluence",
    "/blogposts": "read:page:confluence",
    "/v2/spaces": "read:space:confluence",
    "/group": "read:group:confluence",
    "": "read:content-details:confluence",
}
"""The first whose key is in a request's path is the one that it needs. Confluence does not say which is missing."""

_SMALLEST_PAGE = 5
_MOST_EMPTY_PAGES = 2000


class Api:
    def __init__(self, context: Context, address: Address) -> None:
        self.base = address.base
        token, email = context.secrets[TOKEN], context.secrets.get(EMAIL)
        origin = self.base.removesuffix("/wiki")
        anonymous = Http(context, origin)
        # Cloud can have a company's own domain, and Data Center can be at /wiki.
        cloud_id = _cloud_id(anonymous) if origin != self.base and not address.is_at_atlassian else ""
        self.is_cloud = address.is_at_atlassian or bool(cloud_id)
        if self.is_cloud and not email:
            raise SourceError("token_missing", variable=EMAIL)
        basic = b64encode(f"{email}:{token}".encode()).decode()
        headers = {"Authorization": f"Basic {basic}" if self.is_cloud else f"Bearer {token}"}
        self._http = Http(context, self.base, headers, is_throttled=_is_throttled)
        try:
            self.confirm_account()
        except SourceError as error:
            if not (self.is_cloud and error.cause.code == "token_refused" and (id := cloud_id or _cloud_id(anonymous))):
                raise
            # A token with scopes works only through Atlassian's gateway.
            gateway = f"{context.endpoint}/ex/confluence/{quote(id, safe='')}/wiki"
            self._http = Http(context, gateway, headers, is_throttled=_is_throttled)
            self.confirm_account()

    def confirm_account(self) -> None:
        """A token that has run out can be taken for no token, and what anybody may see is then listed without error."""
        reply = self.request("/rest/api/user/current", accept=(403, 404))
        if reply.status == 404 and not self.is_cloud:  # The context path is wrong.
            raise refusal(reply)
        if reply.status != 200 or reply.json().get("type") == "anonymous":
            raise SourceError("token_refused")

    def request(self, path: str, accept: Collection[int] = (), **params: Any) -> Reply:
        reply = _signed_in(path, self._http.request("GET", path, params=params, accept=(401, 403, 404, *accept)))
        if reply.status in (403, 404) and reply.status not in accept:
            self.confirm_account()
            raise refusal(reply)
        return reply

    def find(self, path: str, **params: Any) -> Any:
        """None if it is not there, or not for this account."""
        reply = self.request(path, accept=(403, 404), **params)
        return reply.json() if reply.status == 200 else None

    def download(self, path: str) -> bytes:
        reply = _signed_in(path, self._http.download(path, accept=(401,)))
        if urlsplit(reply.url).path.endswith(("/login.action", "/login")):
            raise SourceError("login_page")
        is_a_page = "text/html" in reply.headers.get("content-type", "")
        if is_a_page and "attachment" not in reply.headers.get("content-disposition", ""):
            raise SourceError("login_page")
        return reply.body

    def search(self, cql: str, expand: str = "") -> Iterator[Any]:
        return self.listing("/rest/api/content/search", cql=f"{cql} order by created", expand=expand or None)

    def listing(self, path: str, **params: Any) -> Iterator[Any]:
        """A result may come twice."""
        limit, empty_pages = 250, 0
        position: dict[str, str] = {}
        while True:
            reply = self.request(path, (504,) if limit > _SMALLEST_PAGE else (), **params, **position, limit=limit)
            if reply.status == 504:
                limit //= 2
                continue
            page = reply.json()
            yield from page["results"]
            if not (link := page.get("_links", {}).get("next")):
                return
            following = _next_position(link, int(position.get("start", 0)), page)
            empty_pages = 0 if page["results"] else empty_pages + 1
            if following == position or empty_pages > _MOST_EMPTY_PAGES:
                raise SourceError("cut_short")
            position = following


def quoted(text: str) -> str:
    """For CQL."""
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _next_position(link: str, start: int, page: Any) -> dict[str, str]:
    """Only the position is taken from the link, whose host and context path can be wrong behind a proxy."""
    given = dict(parse_qsl(urlsplit(link).query))
    if "cursor" in given:
        return {name: given[name] for name in ("cursor", "next", "start") if name in given}
    # Data Center lowers the limit without a word, and can still count on from the one that was asked for.
    return {"start": str(start + (len(page["results"]) or page.get("limit") or 1))}


def _signed_in(path: str, reply: Reply) -> Reply:
    if reply.status != 401:
        return reply
    if b"scope does not match" in reply.body:
        raise SourceError("scope_missing", scope=next(scope for part, scope in SCOPES.items() if part in path))
    raise refusal(reply)


def _cloud_id(site: Http) -> str:
    try:
        reply = site.request("GET", "/_edge/tenant_info", accept=range(300, 429))
        return str(reply.json()["cloudId"]) if reply.status == 200 else ""
    except SourceError as error:
        if error.cause.code in ("login_page", "bad_reply"):
            return ""
        raise


def _is_throttled(reply: Reply) -> bool:
    """Data Center, or a proxy in front of it, can say so with 403."""
    says_so = "retry-after" in reply.headers or reply.headers.get("x-ratelimit-remaining") == "0"
    return reply.status == 403 and (says_so or b"rate limit" in reply.body[:2000].lower())
