"""Reads the files that come with a question. Their text is kept for a few minutes, and only in memory."""

import threading
import time
from collections.abc import Sequence

from cachetools import TTLCache

from bot.slack.api import SlackBusy, SlackRefused
from bot.slack.client import SlackClient
from bot.slack.files import download, file_info
from bot.slack.payloads import SharedFile
from graphs.answer.attached import Attached
from knowledge.evidence import Evidence
from knowledge.index.split import split
from knowledge.readers.causes import Cause, Code
from knowledge.readers.document import Document, Unreadable
from knowledge.readers.isolation import Reader
from knowledge.readers.limits import MEGABYTE
from knowledge.shortfall import Shortfall

# Someone is waiting, so these are lower than a sync's limits.
MOST_FILES = 10
MOST_MEGABYTES = 50
MOST_SECONDS = 120

_REFUSALS: dict[str, Code] = {"missing_scope": "needs_files_scope", "external": "linked_file"}
_lately_read: TTLCache[tuple[str, str], Document] = TTLCache(
    20_000_000, ttl=600, getsizeof=lambda document: min(len(document.text), 20_000_000)
)
_cache_lock = threading.Lock()
_readers = threading.Semaphore(2)  # Each is a process.


def read_attachments(client: SlackClient, files: Sequence[SharedFile], channel: str) -> Attached:
    passages: list[Evidence] = []
    unread: list[Shortfall] = []
    with _readers, Reader() as reader:
        deadline = time.monotonic() + MOST_SECONDS
        for number, file in enumerate(files, 1):
            try:
                if number > MOST_FILES:
                    raise Unreadable("too_many_attachments", most=MOST_FILES)
                document, url = _read(client, reader, file, deadline)
            except Unreadable as error:
                unread.append(_shortfall(file, error.causes, channel))
                continue
            passages += [
                Evidence(title=file.name, section=chunk.section, text=chunk.text, url=url, position=at)
                for at, chunk in enumerate(split(document))
            ]
            if document.gaps:
                unread.append(_shortfall(file, document.gaps, channel).model_copy(update={"is_partial": True}))
    return Attached(passages, unread, channel)


def _read(client: SlackClient, reader: Reader, file: SharedFile, deadline: float) -> tuple[Document, str | None]:
    def check_the_time() -> None:
        if time.monotonic() > deadline:
            raise Unreadable("out_of_time", seconds=MOST_SECONDS)

    check_the_time()
    key = client.base_url, file.id
    try:
        info = file_info(client, file.id)  # Every time, since it may have been deleted.
        with _cache_lock:
            document = _lately_read.get(key)
        if document is None:
            data = download(client, info, MOST_MEGABYTES * MEGABYTE)
            document = reader.read_bytes(data, _with_suffix(str(info.get("name") or file.name), info), check_the_time)
    except SlackRefused as error:
        if error.code == "too_large":
            raise Unreadable("too_large", megabytes=MOST_MEGABYTES) from error
        raise Unreadable(_REFUSALS.get(error.code, "not_given")) from error
    except SlackBusy as error:
        raise Unreadable("not_given") from error
    with _cache_lock:
        _lately_read[key] = document
    return document, str(info["permalink"]) if info.get("permalink") else None


def _with_suffix(name: str, info: dict[str, object]) -> str:
    """A snippet has none, and a log has one that no reader knows."""
    is_text = info.get("filetype") == "text" or info.get("mode") == "snippet"
    return f"{name}.txt" if is_text and not name.lower().endswith((".csv", ".tsv", ".md", ".html")) else name


def _shortfall(file: SharedFile, causes: tuple[Cause, ...], channel: str) -> Shortfall:
    return Shortfall(kind="unread_attachment", document=file.name, causes=causes, label=channel)
