import re
from html import escape

from knowledge.readers.document import Unreadable


def titled_page(title: str, body: str) -> bytes:
    """A web page from a wiki's title and HTML. A page that only holds other pages would answer with its bare title."""
    if not re.sub(r"<[^<>]*>", "", body).strip():
        raise Unreadable("no_text")
    head = f'<meta charset="utf-8"><title>{escape(title)}</title>'
    return f"<html><head>{head}</head><body><h1>{escape(title)}</h1>{body}</body></html>".encode(errors="replace")
