"""Google Drive's API, version 3, and the token service of a service account."""

import json
import re
import time
from base64 import urlsafe_b64decode
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from hashlib import md5
from itertools import count
from secrets import token_hex

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from tests.fakes.document_service import DocumentService, download
from tests.fakes.server import Response

GOOGLE = "application/vnd.google-apps."
ACCOUNT = "jibiki@example-project.iam.gserviceaccount.com"
_OFFICE = "application/vnd.openxmlformats-officedocument."
_EXPORTS = {
    "document": f"{_OFFICE}wordprocessingml.document",
    "spreadsheet": f"{_OFFICE}spreadsheetml.sheet",
    "presentation": f"{_OFFICE}presentationml.presentation",
}
_FIELDS = """nextPageToken incompleteSearch files kind id name mimeType trashed modifiedTime md5Checksum size
    resourceKey driveId shortcutDetails capabilities canDownload canListChildren canShare inheritedPermissionsDisabled
    hasAugmentedPermissions exportLinks permissionIds permissions type role emailAddress domain allowFileDiscovery view
    deleted permissionDetails webViewLink"""
_REASONS = {401: "authError", 403: "insufficientFilePermissions", 404: "notFound", 429: "rateLimitExceeded"}


def user(address, role="reader"):
    return {"type": "user", "emailAddress": address, "role": role}


def group(address):
    return {"type": "group", "emailAddress": address, "role": "reader"}


def domain(name="example.com", discoverable=True):
    return {"type": "domain", "domain": name, "allowFileDiscovery": discoverable, "role": "reader"}


def anyone(discoverable=False):
    return {"type": "anyone", "allowFileDiscovery": discoverable, "role": "reader"}


@cache
def _private_key():
    return rsa.generate_private_key(65537, 2048)


def _grantee_id(grant):
    if grant["type"] == "anyone":
        return "anyone" if grant["allowFileDiscovery"] else "anyoneWithLink"
    digits = str(int(md5((grant.get("emailAddress") or grant["domain"]).encode()).hexdigest(), 16))[:20]
    return digits + {None: "", True: "i", False: "k"}[grant.get("allowFileDiscovery")]


def _selected(value, fields):
    """Applies a `fields` mask, as in `files(id,capabilities/canDownload)`."""
    if isinstance(value, list):
        return [_selected(each, fields) for each in value]
    chosen = {}
    for name, inner, below in re.findall(r"(\w+)(?:\(((?:[^()]|\([^()]*\))*)\)|/(\w+))?", fields):
        if name in value:
            part = _selected(value[name], inner or below) if inner or below else value[name]
            chosen[name] = chosen.get(name, {}) | part if below else part
    return chosen


@dataclass
class File:
    id: str
    name: str
    data: bytes
    parent: str | None
    modified: int
    google: str | None = None
    """folder, shortcut, form, or the document, spreadsheet or presentation whose export `data` is."""
    mime_type: str = "application/octet-stream"
    grants: list = field(default_factory=list)
    inherits: bool = True
    """False without `is_limited` is the older way to restrict a file in My Drive."""
    is_limited: bool = False
    trashed: bool = False
    target: str | None = None
    resource_key: str | None = None
    can_download: bool = True
    hides_permissions: bool = False


class FakeDrive(DocumentService):
    def __init__(self, *, shared_drive=False, role="reader"):
        self.shared_drive, self.role = shared_drive, role
        self.key_is_valid = self.api_is_enabled = True
        self.gives_permission_ids = True
        self.search_is_incomplete = False
        self.most_exported = 10_000_000
        self.tokens = set()
        self.files, self._below = {}, {}
        self._ticks = count(1_760_000_000)
        super().__init__()
        self.root = None
        grants = [user("owner@example.com", "owner"), user(ACCOUNT, role), domain()]
        self.root = self.add_folder("Handbook", grants=grants)
        self.address = f"https://drive.google.com/drive/folders/{self.root}"

    @property
    def key(self):
        """The text of the service account's key file."""
        pem = _private_key().private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        account = {"type": "service_account", "client_email": ACCOUNT, "private_key_id": "1"}
        return json.dumps(account | {"private_key": pem.decode(), "token_uri": f"{self.url}/token"})

    def add(self, name, data=b"", parent=None, **state):
        """`parent="outside"` puts it in no folder of the source's."""
        start = "0A" if self.shared_drive and not self.files else "1"
        id = start + md5(str(len(self.files)).encode()).hexdigest()[:28] + "-_Ab"
        file = File(id, name, data, None if parent == "outside" else parent or self.root, next(self._ticks), **state)
        with self._lock:
            self.files[id] = file
            self._below.setdefault(file.parent, []).append(file)
        return id

    def add_folder(self, name, parent=None, **state):
        return self.add(name, b"", parent, google="folder", **state)

    def add_shortcut(self, target, parent=None):
        return self.add(self.files[target].name, b"", parent, google="shortcut", target=target)

    def edit(self, id, data):
        self.files[id].data, self.files[id].modified = data, next(self._ticks)

    def rename(self, id, name):
        self.files[id].name = name

    def move(self, id, parent):
        file = self.files[id]
        self._below[file.parent].remove(file)
        self._below.setdefault(parent, []).append(file)
        file.parent = parent

    def delete(self, id):
        self.files[id].trashed = True

    def restrict(self, id, grants=None):
        """By default the service account keeps its access. No time changes."""
        file = self.files[id]
        file.grants = [user("hr@example.com", "owner"), user(ACCOUNT, self.role)] if grants is None else grants
        file.inherits, file.is_limited = False, file.google == "folder" or self.shared_drive

    def link(self, id):
        match self.files[id].google:
            case None:
                return f"https://drive.google.com/file/d/{id}/view?usp=drivesdk"
            case "folder":
                return f"https://drive.google.com/drive/folders/{id}"
            case kind:
                return f"https://docs.google.com/{kind.replace('sheet', 'sheets')}/d/{id}/edit?usp=drivesdk"

    def error(self, status, reason=None):
        reason = reason or _REASONS.get(status, "backendError")
        errors = [{"domain": "global", "reason": reason, "message": reason}]
        return Response({"error": {"code": status, "message": reason, "errors": errors}}, status)

    def answer(self, request):
        if request.path == "/token":
            return self._token(request.data)
        if request.headers.get("authorization", "").removeprefix("Bearer ") not in self.tokens or not self.key_is_valid:
            return self.error(401)
        if not self.api_is_enabled:
            return self.error(403, "accessNotConfigured")
        query = request.query
        if not set(re.findall(r"\w+", query.get("fields", ""))) <= set(re.findall(r"\w+", _FIELDS)):
            return self.error(400, "invalidParameter")
        if request.path == "/drive/v3/files":
            return self._list(query, request)
        found = re.fullmatch(r"/(?:drive/v3/files|feeds/download)/([\w-]+)(/export|/permissions)?", request.path)
        file = found and self.files.get(found[1])
        is_export = found and (found[2] == "/export" or request.path.startswith("/feeds"))
        needs_flag = self.shared_drive and not is_export and query.get("supportsAllDrives") != "true"
        if not file or needs_flag or not self._is_seen(file) or not self._has_key(file, request):
            return self.error(404)
        if found[2] == "/permissions":
            return self._permissions(file, query)
        if is_export or query.get("alt") == "media":
            return self._content(file, query, is_export, is_limited=found[2] == "/export")
        return _selected(self._file(file), query.get("fields", "kind,id,name,mimeType"))

    def _token(self, form):
        signed, _, signature = form.get("assertion", "").rpartition(".")
        try:
            signature = urlsafe_b64decode(signature + "==")
            _private_key().public_key().verify(signature, signed.encode(), padding.PKCS1v15(), hashes.SHA256())
            claims = json.loads(urlsafe_b64decode(signed.partition(".")[2] + "=="))
        except (InvalidSignature, ValueError):
            claims = None
        if not (claims and self.key_is_valid and claims["iss"] == ACCOUNT and claims["exp"] > time.time()):
            return Response({"error": "invalid_grant", "error_description": "Invalid JWT Signature."}, 400)
        if claims["scope"] != "https://www.googleapis.com/auth/drive.readonly":
            return Response({"error": "invalid_scope"}, 400)
        self.tokens.add(token := f"ya29.{token_hex(12)}")
        return {"access_token": token, "expires_in": 3599, "token_type": "Bearer"}

    def _grants(self, file):
        parent = self.files.get(file.parent)
        above = [each for each in self._grants(parent) if "view" not in each] if parent else []
        if not file.inherits:  # Whoever sees the parent still sees a limited folder's name.
            above = (
                [each | {"view": "metadata"} for each in above] if file.is_limited and file.google == "folder" else []
            )
        inherited = [each | {"permissionDetails": [{"inherited": True}]} for each in above]
        own = [each | {"permissionDetails": [{"inherited": False}]} for each in file.grants]
        return list({(id := _grantee_id(each)): each | {"id": id} for each in inherited + own}.values())

    def _is_seen(self, file, views=(None, "metadata")):
        return any(
            each.get("view") in views and (each.get("emailAddress") == ACCOUNT or each["type"] == "anyone")
            for each in self._grants(file)
        )

    def _has_key(self, file, request):
        keys = request.headers.get("x-goog-drive-resource-keys", "").split(",")
        return not file.resource_key or f"{file.id}/{file.resource_key}" in keys

    def _is_in_trash(self, file):
        return file.trashed or (file.parent and self._is_in_trash(self.files[file.parent]))

    def _may_list_permissions(self, file):
        return self.role != "reader" and not file.hides_permissions

    def _file(self, file):
        may_open, grants = self._is_seen(file, (None,)), self._grants(file)
        modified = datetime.fromtimestamp(file.modified, UTC).strftime("%Y-%m-%dT%H:%M:%S.000Z")
        shape = {"kind": "drive#file", "id": file.id, "name": file.name, "modifiedTime": modified}
        shape |= {
            "mimeType": GOOGLE + file.google if file.google else file.mime_type,
            "webViewLink": self.link(file.id),
        }
        shape |= {"trashed": bool(self._is_in_trash(file)), "inheritedPermissionsDisabled": file.is_limited}
        shape["capabilities"] = {
            "canDownload": may_open and file.can_download,
            "canListChildren": may_open and file.google == "folder",
            "canShare": self.role != "reader",
        }
        if not file.google:
            shape |= {"md5Checksum": md5(file.data).hexdigest(), "size": str(len(file.data))}
        if file.google in _EXPORTS:
            kind = _EXPORTS[file.google]
            shape["exportLinks"] = {kind: f"{self.url}/feeds/download/{file.id}?mimeType={kind}"}
        if file.resource_key:
            shape["resourceKey"] = file.resource_key
        if target := self.files.get(file.target):
            key = {"targetResourceKey": target.resource_key} if target.resource_key else {}
            shape["shortcutDetails"] = {"targetId": target.id} | key
        if self.gives_permission_ids and not file.hides_permissions:
            shape["permissionIds"] = [each["id"] for each in grants]
        if self.shared_drive:
            shape |= {"driveId": self.root, "hasAugmentedPermissions": bool(file.grants)}
        elif self._may_list_permissions(file):
            shape["permissions"] = grants
        return shape

    def _paged(self, name, found, query, most, shape, default):
        start = int(query.get("pageToken", "p0")[1:])
        end = start + min(int(query.get("pageSize", 100)), most, self.page_size)
        reply = {name: [shape(each) for each in found[start:end]], "incompleteSearch": self.search_is_incomplete}
        reply |= {"nextPageToken": f"p{end}"} if end < len(found) else {}
        return _selected(reply, query.get("fields", f"nextPageToken,incompleteSearch,{name}({default})"))

    def _list(self, query, request):
        if not (asked := re.fullmatch(r"'([\w-]+)' in parents( and trashed ?= ?false)?", query.get("q", ""))):
            return self.error(400, "invalid")
        folder = self.files.get(asked[1])
        has_flags = query.get("supportsAllDrives") == query.get("includeItemsFromAllDrives") == "true"
        # A folder that cannot be opened is no error. It is empty.
        is_open = folder and self._has_key(folder, request) and (has_flags or not self.shared_drive)
        found = [each for each in self._below.get(asked[1], []) if is_open and self._is_seen(each)]
        found = [each for each in found if not (asked[2] and self._is_in_trash(each))]
        found = found[:0] if self.search_is_incomplete else found
        return self._paged("files", found, query, 1000, self._file, "kind,id,name,mimeType")

    def _permissions(self, file, query):
        if not self._may_list_permissions(file):
            return self.error(403)
        return self._paged("permissions", self._grants(file), query, 100, dict, "id,type,role")

    def _content(self, file, query, is_export, is_limited):
        if not file.can_download:
            return self.error(403, "cannotExportFile" if is_export else "cannotDownloadFile")
        if bool(is_export) != bool(file.google):
            return self.error(403, "fileNotExportable" if is_export else "fileNotDownloadable")
        if is_export and query.get("mimeType") != _EXPORTS.get(file.google):
            return self.error(400, "badRequest")
        if is_limited and len(file.data) > self.most_exported:
            return self.error(403, "exportSizeLimitExceeded")
        self.bodies.append(file.id)
        return download(file.data)
