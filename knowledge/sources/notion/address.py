"""The addresses that Notion shows for a page or a database."""

import re
from urllib.parse import parse_qsl, urlsplit

from knowledge.sources.notion.api import bare

_ID = re.compile(r"[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}$", re.IGNORECASE)
_HOST = re.compile(r"(.+\.)?notion\.(so|com|site)")


def is_at_notion(address: str) -> bool:
    return bool(_HOST.fullmatch(urlsplit(_with_scheme(address)).hostname or ""))


def _with_scheme(address: str) -> str:
    address = address.strip()
    return address if "://" in address else f"https://{address}"


def page_id(address: str) -> str:
    """`p` is a page that is open over a database. `v` is a view, which is not the database's id."""
    parts = urlsplit(_with_scheme(address))
    for text in (dict(parse_qsl(parts.query)).get("p", ""), parts.path.rstrip("/"), parts.netloc):
        if found := _ID.search(text):
            return bare(found[0])
    raise ValueError('paste the address of a page or a database, from "Copy link" in its ••• menu')
