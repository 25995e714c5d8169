"""Requests to Google Drive."""

from collections.abc import Iterator
from typing import Any

from knowledge.readers import limits
from knowledge.readers.document import Unreadable
from knowledge.sources.connector import Context, SourceError
from knowledge.sources.drive.account import Account
from knowledge.sources.http import MOST_JSON_BYTES, Http, Reply, refusal

_GRANT = "id,type,role,emailAddress,domain,allowFileDiscovery,view,deleted"
_FILE = (
    "id,name,mimeType,trashed,modifiedTime,md5Checksum,size,webViewLink,resourceKey,driveId,shortcutDetails,"
    "capabilities(canDownload,canListChildren),inheritedPermissionsDisabled,hasAugmentedPermissions,permissionIds,"
    f"permissions({_GRANT})"
)
_THROTTLED = ("rateLimitExceeded", "userRateLimitExceeded", "dailyLimitExceeded", "quotaExceeded")


class Api:
    def __init__(self, context: Context) -> None:
        self.account = Account(context)
        base, headers = f"{context.endpoint}/drive/v3", self.account.headers
        self._http = Http(context, base, headers, is_throttled=_is_throttled, also_own=["https://docs.google.com"])

    def find(self, id: str, key: str | None, fields: str = _FILE) -> Any:
        """None if it is deleted, or not shared with the account."""
        reply = self._get(f"/files/{id}", _keys(id, key), fields=fields, supportsAllDrives="true")
        return reply.json() if reply.status == 200 else None

    def children(self, folder: Any) -> Iterator[Any]:
        query = {"q": f"'{folder['id']}' in parents and trashed=false", "includeItemsFromAllDrives": "true"}
        for reply in self._pages("/files", folder, f"incompleteSearch,files({_FILE})", query | {"pageSize": "1000"}):
            if reply.status != 200:
                raise refusal(reply)
            page = reply.json()
            yield from page["files"]
            if page.get("incompleteSearch"):
                raise SourceError("cut_short")

    def permissions(self, file: Any) -> list[Any] | None:
        """None if the account may not see them."""
        grants = []
        for reply in self._pages(
            f"/files/{file['id']}/permissions", file, f"permissions({_GRANT})", {"pageSize": "100"}
        ):
            if reply.status != 200:
                return None
            grants += reply.json()["permissions"]
        return grants

    def download(self, file: Any) -> bytes:
        return _body(self._bytes(f"/files/{file['id']}", file, alt="media", supportsAllDrives="true"))

    def export(self, file: Any, mime_type: str) -> bytes:
        reply = self._bytes(f"/files/{file['id']}/export", file, mimeType=mime_type)
        if _reason(reply) != "exportSizeLimitExceeded":
            return _body(reply)
        # The address that a browser would use is said not to have the limit.
        links = (self.find(file["id"], file.get("resourceKey"), "exportLinks") or {}).get("exportLinks", {})
        try:
            if mime_type in links and (reply := self._bytes(links[mime_type], file)).body.startswith(b"PK"):
                return reply.body
        except SourceError as error:
            if error.cause.code != "token_refused":
                raise
        raise Unreadable("too_large", megabytes=10)

    def _bytes(self, url: str, file: Any, **params: str) -> Reply:
        return self._get(url, _keys(file["id"], file.get("resourceKey")), True, **params)

    def _pages(self, path: str, file: Any, fields: str, params: dict[str, str]) -> Iterator[Reply]:
        keys, token = _keys(file["id"], file.get("resourceKey")), None
        params |= {"fields": f"nextPageToken,{fields}", "supportsAllDrives": "true"}
        while True:
            yield (reply := self._get(path, keys, False, **params, pageToken=token))
            previous, token = token, reply.json().get("nextPageToken")
            if not token:
                return
            if token == previous:
                raise SourceError("cut_short")

    def _get(self, url: str, keys: dict[str, str], is_a_file: bool = False, **params: str | None) -> Reply:
        """Returns a 403 or a 404 that is about the one file."""
        most = limits.MOST_BYTES if is_a_file else MOST_JSON_BYTES
        reply = self._http.request(
            "GET", url, params=params, headers=keys, accept=(403, 404), most_bytes=most, may_leave=is_a_file
        )
        if _reason(reply) == "accessNotConfigured":
            raise SourceError("api_disabled")
        if _reason(reply) == "insufficientPermissions":
            raise SourceError("scope_missing", scope="drive.readonly")
        if reply.status == 403 and not _reason(reply) and not is_a_file:  # A proxy's refusal, or a check for robots.
            raise SourceError("service_error", status=403)
        return reply


def _keys(id: str, key: str | None) -> dict[str, str]:
    """What was shared by link before 2021 opens only with the key from that link."""
    return {"X-Goog-Drive-Resource-Keys": f"{id}/{key}"} if key else {}


def _body(reply: Reply) -> bytes:
    if _reason(reply) in ("cannotDownloadFile", "cannotExportFile", "cannotDownloadAbusiveFile"):
        raise Unreadable("download_disabled")
    if reply.status != 200:
        raise refusal(reply)
    return reply.body


def _reason(reply: Reply) -> str:
    try:
        return str(reply.json()["error"]["errors"][0]["reason"]) if reply.status == 403 else ""
    except (SourceError, LookupError, TypeError):
        return ""


def _is_throttled(reply: Reply) -> bool:
    return _reason(reply) in _THROTTLED
