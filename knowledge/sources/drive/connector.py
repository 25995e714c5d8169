"""A folder in Google Drive, or a shared drive."""

import mimetypes
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlsplit

from knowledge.audience import COMPANY, PUBLIC
from knowledge.readers.causes import Cause
from knowledge.readers.formats import DOCUMENTS
from knowledge.sources.connector import (
    TITLE_NOTE,
    Connector,
    Content,
    Incomplete,
    Item,
    Listed,
    Missing,
    Restricted,
    Secret,
    SourceError,
    Unread,
    path_of,
)
from knowledge.sources.drive.account import KEY
from knowledge.sources.drive.api import Api
from knowledge.sources.drive.sharing import Sharing
from knowledge.sources.once import once
from knowledge.sources.scratch import Scratch

_GOOGLE, _OFFICE = "application/vnd.google-apps.", "application/vnd.openxmlformats-officedocument."
_FOLDER, _SHORTCUT, _DOC = f"{_GOOGLE}folder", f"{_GOOGLE}shortcut", f"{_GOOGLE}document"
_EXPORTS = {
    _DOC: (".docx", f"{_OFFICE}wordprocessingml.document"),
    f"{_GOOGLE}spreadsheet": (".xlsx", f"{_OFFICE}spreadsheetml.sheet"),
    f"{_GOOGLE}presentation": (".pptx", f"{_OFFICE}presentationml.presentation"),
}
_SUFFIXES = {mime_type: suffix for suffix, mime_type in _EXPORTS.values()}
_MOST_FAILURES = 10


class _Found(NamedTuple):
    file: Any
    names: tuple[str, ...]
    """Its path."""
    within: tuple[str, ...]


class Drive(Connector):
    service = "Google Drive"
    paths_are_titles = True

    @classmethod
    def recognises(cls, address: str) -> bool:
        return bool(re.match(r"(https?://)?(drive|docs)\.google\.com/", address.strip(), re.IGNORECASE))

    @classmethod
    def canonical(cls, address: str) -> str:
        id, key = _parse(address)
        return f"https://drive.google.com/drive/folders/{id}" + (f"?resourcekey={key}" if key else "")

    @classmethod
    def secrets(cls, address: str) -> tuple[Secret, ...]:
        how = (
            "At https://console.cloud.google.com, enable the Google Drive API, and make a service account with a JSON "
            "key. Share the folder with the account's email address, and copy the key file's full path."
        )
        return (Secret(KEY, how, is_hidden=False),)

    @once
    def _api(self) -> Api:
        return Api(self.context)

    def items(self) -> Iterator[Listed]:
        root = self._open_root()
        self._seen, self._shortcuts = Scratch[bool](self.context), Scratch[_Found](self.context)
        self._failures = 0
        self._seen[root["id"]] = True
        self.context.memory[TITLE_NOTE] = root["name"]
        yield from self._walk(_Found(root, (), ()))
        # Last, so that what is in the folder anyway keeps its own place.
        for shortcut, names, above in self._shortcuts.values():
            within = (shortcut["id"], *above)
            id, key = shortcut["shortcutDetails"]["targetId"], shortcut["shortcutDetails"].get("targetResourceKey")
            if id in self._seen:
                continue
            self._seen[id] = True
            if not (target := self._api.find(id, key)) or not self._sharing.may_follow_to(target):
                yield Restricted(id)
            elif target.get("trashed"):
                yield Missing(id)
            else:
                found = _Found({"resourceKey": key} | target, (*names[:-1], target["name"]), within)
                yield from self._walk(found) if target["mimeType"] == _FOLDER else self._file(found)
        # A folder that was taken from the account meanwhile lists as empty.
        if not self._api.find(root["id"], root.get("resourceKey"), "id"):
            raise SourceError("not_shared", account=self._api.account.address)

    def _open_root(self) -> Any:
        id, key = _parse(self.context.address)
        root, account = self._api.find(id, key), self._api.account.address
        if root and root["mimeType"] != _FOLDER:
            raise SourceError("not_a_folder")
        if not root or root.get("trashed") or not _can(root, "canListChildren"):
            raise SourceError("not_shared", account=account)
        root = {"resourceKey": key} | root
        self._sharing = Sharing(self._api, root, self.context)
        self._sharing.check_folder(is_for_a_channel=self.context.label not in (COMPANY, PUBLIC))
        return root

    def _walk(self, top: _Found) -> Iterator[Listed]:
        waiting = [top]
        while waiting:
            folder, names, above = waiting.pop()
            within, ids = (*above, folder["id"]), set()
            try:
                for file in self._api.children(folder):
                    found = _Found(file, (*names, file["name"]), within)
                    ids.add(file["id"])
                    if file["id"] in self._seen:
                        continue
                    self._seen[file["id"]] = True
                    is_folder = file["mimeType"] == _FOLDER
                    if not self._sharing.is_open(file) or (is_folder and not _can(file, "canListChildren")):
                        yield Restricted(file["id"])
                    elif is_folder:
                        waiting.append(found._replace(file={name: file.get(name) for name in ("id", "resourceKey")}))
                    elif file["mimeType"] == _SHORTCUT:
                        self._shortcuts[file["id"]] = found
                    else:
                        yield from self._file(found)
                yield from self.context.missing(folder["id"], ids)
            except SourceError as error:
                self._failures += 1
                if error.cause.code not in ("service_error", "cut_short") or self._failures == _MOST_FAILURES:
                    raise
                yield Incomplete(error.cause)

    def _file(self, found: _Found) -> Iterator[Listed]:
        file, mime_type = found.file, found.file["mimeType"]
        changed = datetime.fromisoformat(file["modifiedTime"])
        item = Item(
            file["id"],
            path_of(*found.names),
            file.get("md5Checksum") or file["modifiedTime"],
            url=file["webViewLink"],
            dated=changed.date(),
            within=found.within,
            changed_at=changed.timestamp(),
        )
        if mime_type in _EXPORTS:
            item = replace(item, format=_EXPORTS[mime_type][0], title=file["name"])
        elif mime_type.startswith(_GOOGLE):  # A form or a drawing, whatever its name ends in.
            item = replace(item, format=f".g{mime_type.removeprefix(_GOOGLE)}")
        else:
            by_type = _SUFFIXES.get(mime_type) or mimetypes.guess_extension(mime_type) or ""
            has_suffix = re.fullmatch(r"\.[a-z]\w{0,7}", item.suffix, re.ASCII)
            item = replace(item, format="" if has_suffix else by_type, size=int(file.get("size", 0)))
        self._current = file
        if _can(file, "canDownload") or item.suffix not in DOCUMENTS:
            yield item
        else:
            yield Unread(item.id, item.path, Cause("download_disabled"))

    def fetch(self, item: Item) -> Content:
        from knowledge.sources.drive.headings import heading_anchors

        file, mime_type = self._current, self._current["mimeType"]
        data = self._api.export(file, _EXPORTS[mime_type][1]) if mime_type in _EXPORTS else self._api.download(file)
        return Content(data, heading_anchors(data) if mime_type == _DOC else lambda section: "")

    def probe(self) -> str:
        root = self._open_root()
        next(self._api.children(root), None)
        shared_with = sorted(grant.name or "anyone" for grant in self._sharing.grants or ())
        readers = f", which is shared with {', '.join(shared_with[:5])}{' and others' * (len(shared_with) > 5)}"
        hidden = (
            " Drive does not tell a Viewer whom it is shared with, so make sure that all of the audience may read it."
        )
        guests = " Guests in Slack get answers from it, whether or not they may open Drive."
        notes = hidden * (self._sharing.grants is None) + guests * (self.context.label == PUBLIC)
        return f'It reads "{root["name"]}"{readers if shared_with else ""}.{notes}'


def _can(file: Any, capability: str) -> bool:
    return bool(file.get("capabilities", {}).get(capability, True))


def _parse(address: str) -> tuple[str, str | None]:
    """The folder's id, and its resource key."""
    address = address.strip()
    parts = urlsplit(address if "://" in address else f"https://{address}")
    query = {name.lower(): value for name, value in parse_qsl(parts.query)}
    in_path = re.search(r"/folders/(?:[\w-]+/)*([\w-]+)/?$", parts.path, re.ASCII)
    is_old_form = parts.path.endswith(("/open", "/folderview", "/embeddedfolderview"))
    id, key = in_path[1] if in_path else query.get("id", "") * is_old_form, query.get("resourcekey")
    if not re.fullmatch(r"[\w-]{5,}", id, re.ASCII) or not re.fullmatch(r"[\w-]*", key or "", re.ASCII):
        raise ValueError("paste the address of a folder, such as https://drive.google.com/drive/folders/1AbC…")
    return id, key
