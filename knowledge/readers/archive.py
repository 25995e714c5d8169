"""ZIP files, such as the exports of Notion and Confluence."""

import re
from functools import partial
from pathlib import PurePosixPath
from zipfile import ZipFile, ZipInfo

from knowledge.readers import limits
from knowledge.readers.containers import parsing, text_of
from knowledge.readers.document import Unreadable
from knowledge.readers.formats import include, is_clutter
from knowledge.readers.model import Block, Content

_ENCRYPTED = 0x1
_UTF8_NAME = 0x800


def read_archive(data: bytes) -> Content:
    archive = limits.open_zip(data)
    members = [member for member in archive.infolist() if not member.is_dir()]
    if members and all(member.flag_bits & _ENCRYPTED for member in members):
        raise Unreadable("password")
    paths = dict(zip(_paths(members), members, strict=True))
    blocks: list[Block] = []
    for path, member in sorted(paths.items(), key=lambda item: item[0]):
        # Notion exports a database twice: as its view shows it, and whole.
        has_fuller_twin = path.suffix == ".csv" and path.with_stem(f"{path.stem}_all") in paths
        if not has_fuller_twin and not any(map(is_clutter, path.parts)):
            blocks += include(path, partial(_unpack, archive, member))
    return Content(blocks)


def _paths(members: list[ZipInfo]) -> list[PurePosixPath]:
    """Windows writes names in the local encoding, without saying which."""
    raw = b"\n".join(member.orig_filename.encode("cp437") for member in members if not member.flag_bits & _UTF8_NAME)
    try:
        text = text_of(raw)
    except Unreadable:
        # The format's own encoding, if that gives a few accented letters and not a jumble.
        if re.search(r"[^\0-\x7fÀ-ÿ]|[À-ÿ]{3}", text := raw.decode("cp437")):
            raise
    decoded = iter(text.split("\n"))
    names = (member.filename if member.flag_bits & _UTF8_NAME else next(decoded) for member in members)
    return [PurePosixPath(name.replace("\\", "/")) for name in names]


def _unpack(archive: ZipFile, member: ZipInfo) -> bytes:
    if member.flag_bits & _ENCRYPTED:
        raise Unreadable("password")
    limits.check_size(member.file_size)
    with parsing("not_unpackable"), archive.open(member) as packed:
        return packed.read(member.file_size)
