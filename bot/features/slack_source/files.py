"""Which of a channel's files and canvases are read."""

from pathlib import PurePosixPath
from typing import Any, Literal

from knowledge.language.text import well_formed
from knowledge.value import Value

Description = dict[str, Any]
"""Slack's file object."""


class SharedFile(Value):
    id: str
    by: str
    """Who shared it."""
    message: str
    """The `ts` of that message."""
    owner: str = ""
    edited: int = 0
    """For a canvas, in seconds since 1970."""
    name: str = ""
    url: str | None = None
    version: str = ""
    size: int = 0
    is_canvas: bool = False
    trouble: Literal["hidden_by_limit", "linked_file", "restricted"] | None = None


def is_canvas(file: Description) -> bool:
    return file.get("filetype") in ("quip", "canvas") or file.get("mode") in ("quip", "canvas")


def is_stub(file: Description) -> bool:
    """In a channel that is shared with another company, a message has only the file's id."""
    return file.get("file_access") == "check_file_info"


def may_be_a_document(file: Description) -> bool:
    """Pictures in a channel are screenshots of someone's trouble, and jokes."""
    is_gone = file.get("mode") == "tombstone" or file.get("file_access") == "file_not_found"
    return not is_gone and not str(file.get("mimetype")).startswith(("image/", "video/", "audio/"))


def shared_file(file: Description, by: str, ts: str, channel: str) -> SharedFile:
    """A canvas must have been described by `files.info`, since a message does not say whom it is shared with."""
    known = {"id": file["id"], "by": by, "message": ts, "owner": file.get("user", ""), "is_canvas": is_canvas(file)}
    if file.get("mode") == "hidden_by_limit":
        return SharedFile(**known, name=file["id"], trouble="hidden_by_limit")
    if file.get("file_access", "visible") != "visible" or (is_canvas(file) and not _is_open_to(channel, file)):
        return SharedFile(**known, trouble="restricted")
    name = well_formed(file.get("title" if is_canvas(file) else "name") or file.get("title") or file["id"])
    if not is_canvas(file) and not PurePosixPath(name).suffix and file.get("mode") == "snippet":
        name += ".txt"
    edited = max(int(file.get(key) or 0) for key in ("updated", "edit_timestamp", "timestamp", "created"))
    return SharedFile(
        **known,
        edited=edited * is_canvas(file),
        name=name,
        url=file.get("permalink"),
        version=f"{edited} {file.get('size')}",
        size=int(file.get("size") or 0),
        trouble="linked_file" if file.get("is_external") else None,
    )


def canvases_in_tabs(channel: dict[str, Any]) -> list[str]:
    """From `conversations.info`. A tab outlives its canvas."""
    properties = channel.get("properties") or {}
    tabs = (tab.get("data") or {} for tab in properties.get("tabs") or () if tab.get("type") == "canvas")
    ids = (each.get("file_id") for each in (properties.get("canvas") or {}, *tabs))
    return list(dict.fromkeys(filter(None, ids)))


def _is_open_to(channel: str, canvas: Description) -> bool:
    """That Jibiki can open it proves nothing: it may have been shared in another of its channels."""
    shares = canvas.get("shares") or {}
    places = (canvas.get("channels"), canvas.get("groups"), shares.get("public"), shares.get("private"))
    is_shared = any(channel in (place or ()) for place in places) or canvas.get("linked_channel_id") == channel
    is_for_all = canvas.get("org_or_workspace_access") in ("read", "write")
    return (is_shared or is_for_all) and not canvas.get("excluded_from_slack_ai")
