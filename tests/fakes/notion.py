"""Notion's API, version 2026-03-11."""

import re
import time
from collections import deque
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import count
from uuid import NAMESPACE_URL, UUID, uuid5

from tests.fakes.document_service import DocumentService, SignedFiles
from tests.fakes.server import Response

_CODES = {
    400: "validation_error",
    401: "unauthorized",
    403: "restricted_resource",
    404: "object_not_found",
    429: "rate_limited",
    529: "service_overload",
}
_BLOCK_TYPES = {"<details": "toggle", "<callout": "callout", "<columns": "column_list", "<column": "column"}
_BLOCK_TYPES |= {"<synced_block": "synced_block", "<table": "table", "<tr": "table_row", "<unknown": "unsupported"}
_BLOCK_TYPES |= {"- ": "bulleted_list_item"}


def rich(text):
    return [{"type": "text", "text": {"content": text, "link": None}, "plain_text": text, "href": None}] if text else []


def _time(seconds):
    """In whole minutes."""
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:00.000Z")


@dataclass
class Record:
    id: str
    kind: str
    """page, database or file."""
    title: str
    body: str | bytes
    parent: str | None
    created: float
    edited: float
    properties: dict = field(default_factory=dict)
    in_trash: bool = False
    is_archived: bool = False
    is_shared: bool = True
    is_indexed: bool = True
    """Search lags, and is not complete."""
    is_wiki: bool = False
    shows: str | None = None
    """The database that a linked view shows."""
    revision: int = 0


class FakeNotion(DocumentService):
    """A page's Markdown may hold `{ID}` on a line, where that sub-page, database or file then stands."""

    def __init__(self):
        self.token = "ntn_notion_test"
        self.may_read_content = True
        self.per_second = 3
        """On average, after a burst of ten. None lifts the limit."""
        self.most_rows = 10_000
        self.most_blocks = 20_000
        """A page's Markdown is cut after so many top-level blocks."""
        self.edits_are_old = True
        """Each edit falls in a minute of its own, long ago. False dates edits now, as Notion does."""
        self.throttled = 0
        self._frozen = None
        self.records, self._below, self._blocks = {}, {}, {}
        self._minutes, self._times = count(29_000_000), deque(maxlen=40)
        self.files = SignedFiles()
        super().__init__()
        self.root = self._new("page", "Handbook", "", None)
        self.address = self.link(self.root)

    def close(self):
        self.files.close()
        super().close()

    def _now(self):
        return next(self._minutes) * 60 if self.edits_are_old else time.time()

    def _new(self, kind, title, body, parent, **state):
        now = self._now()
        record = Record(str(uuid5(NAMESPACE_URL, str(len(self.records)))), kind, title, body, parent, now, now, **state)
        with self._lock:
            self.records[record.id] = record
            self._below.setdefault(parent, []).append(record)
        if parent and self.records[parent].kind == "page":
            self.records[parent].edited = now
        return record.id

    def add(self, title, markdown="", parent=None, **state):
        """A row if the parent is a database. A property is text, a number, a bool, a list or Notion's own value."""
        return self._new("page", title, markdown, parent or self.root, **state)

    def add_outside(self, title, markdown=""):
        """A page that the connection sees, but which is not below the root."""
        return self._new("page", title, markdown, None)

    def add_database(self, title, parent=None, **state):
        """`properties` are the formats of its number columns."""
        return self._new("database", title, "", parent or self.root, **state)

    def attach(self, page, name, data):
        return self._new("file", name, data, page)

    def edit(self, id, body):
        record = self.records[id]
        record.body, record.edited, record.revision = body, self._now(), record.revision + 1
        if record.kind == "file":
            self.records[record.parent].edited = record.edited

    def rename(self, id, title):
        self.records[id].title, self.records[id].edited = title, self._now()

    def move(self, id, parent):
        """Leaves the old parent's time alone, which is the worst case."""
        record = self.records[id]
        self._below[record.parent].remove(record)
        self._below.setdefault(parent, []).append(record)
        record.parent, self.records[parent].edited = parent, self._now()

    def delete(self, id):
        record = self.records[id]
        record.in_trash = True
        if record.kind == "file":
            self.records[record.parent].edited = self._now()

    def restrict(self, id):
        """Takes it from the connection. No time changes."""
        self.records[id].is_shared = False

    def link(self, id):
        record = self.records[id]
        words = re.findall(r"[A-Za-z0-9]+", record.title) if record.kind == "page" else []
        return f"https://app.notion.com/p/{'-'.join([*words, UUID(id).hex])}"

    def error(self, status, message="Failed"):
        body = {"object": "error", "status": status, "code": _CODES.get(status, "internal_server_error")}
        return Response(body | {"message": message}, status, {"Retry-After": 1} if status in (429, 529) else {})

    def answer(self, request):
        if request.headers.get("authorization") != f"Bearer {self.token}":
            return self.error(401, "API token is invalid.")
        if request.headers.get("notion-version") != "2026-03-11":
            return self.error(400, "Notion-Version header failed validation")
        if self._is_too_fast():
            self.throttled += 1
            return self.error(429)
        if request.path == "/v1/users/me":
            return {"object": "user", "type": "bot", "name": "Jibiki", "bot": {"workspace_name": "Example"}}
        if not self.may_read_content:
            return self.error(403, "Insufficient permissions for this endpoint.")
        if (request.method, request.path) == ("POST", "/v1/search"):
            return self._search(request.data)
        routes = {
            "GET pages": self._get_page,
            "GET pages markdown": self._get_markdown,
            "GET blocks": self._get_block,
            "GET blocks children": self._get_children,
            "GET databases": self._get_database,
            "GET data_sources": self._get_data_source,
            "POST data_sources query": self._query,
        }
        _, _, kind, id, *rest = [*request.path.split("/"), ""]
        if not (reply := routes.get(" ".join([request.method, kind, *rest]).strip())):
            return self.error(400, "Invalid request URL.")
        return reply(str(UUID(id)), request.data)

    def _is_too_fast(self):
        if not self.per_second:
            return False
        now = time.monotonic()
        if any(later > 10 + (now - then) * self.per_second for later, then in enumerate(reversed(self._times), 1)):
            return True
        self._times.append(now)
        return False

    def _chain(self, record):
        while record:
            yield record
            record = self.records.get(record.parent)

    def _shared(self, id):
        record = self.records.get(id)
        return record if record and all(each.is_shared for each in self._chain(record)) else None

    def _is_in_trash(self, record):
        return any(each.in_trash for each in self._chain(record))

    def _source_id(self, database):
        return str(UUID(int=UUID(database.shows or database.id).int ^ 1))

    def _parent(self, record):
        if not (parent := self.records.get(record.parent)):
            return {"type": "workspace", "workspace": True}
        if parent.kind == "database":
            return {"type": "data_source_id", "data_source_id": self._source_id(parent), "database_id": parent.id}
        if f"\t{{{record.id}}}" in parent.body:
            holder = next(
                each for each in self._all_blocks(parent) if any(c["id"] == record.id for c in each["children"])
            )
            return {"type": "block_id", "block_id": holder["id"]}
        return {"type": "page_id", "page_id": parent.id}

    def _common(self, record):
        times = {"created_time": _time(record.created), "last_edited_time": _time(record.edited)}
        state = {"in_trash": self._is_in_trash(record), "is_locked": False, "icon": None, "cover": None}
        addresses = {"url": self.link(record.id), "public_url": None}
        return {"object": record.kind, "id": record.id, "parent": self._parent(record)} | times | state | addresses

    def _property(self, value):
        match value:
            case bool():
                return {"type": "checkbox", "checkbox": value}
            case int() | float():
                return {"type": "number", "number": value}
            case str():
                return {"type": "rich_text", "rich_text": rich(value)}
            case list():
                return {"type": "multi_select", "multi_select": [{"name": each} for each in value]}
            case (str(name), bytes(data)):
                url = self.files.sign(uuid5(NAMESPACE_URL, data.hex()), name, lambda: data)
                return {"type": "files", "files": [{"name": name, "type": "file", "file": {"url": url}}]}
        return value

    def _page(self, record):
        name = "Name" if self._parent(record)["type"] == "data_source_id" else "title"
        properties = {key: self._property(value) for key, value in record.properties.items()}
        properties[name] = {"id": "title", "type": "title", "title": rich(record.title)}
        user = {"object": "user", "id": "7775f3a3-893f-43fa-b625-460c61094c78"}
        people = {"created_by": user, "last_edited_by": user}
        return self._common(record) | people | {"is_archived": record.is_archived, "properties": properties}

    def _get_page(self, id, _):
        if not (record := self._shared(id)):
            return self.error(404)
        return self._page(record) if record.kind == "page" else self.error(400, f"{id} is a database, not a page.")

    def _get_database(self, id, _):
        if not (record := self._shared(id)):
            return self.error(404)
        if record.kind != "database":
            return self.error(400, f"{id} is a page, not a database.")
        if record.shows and not self._shared(record.shows):
            return self.error(
                400, f"Database with ID {id} does not contain any data sources accessible by this API bot."
            )
        own = {"title": rich(record.title), "description": [], "is_inline": False}
        return self._common(record) | own | {"data_sources": [{"id": self._source_id(record), "name": record.title}]}

    def _get_data_source(self, id, _):
        if not (database := self._shared(str(UUID(int=UUID(id).int ^ 1)))):
            return self.error(404)
        columns = {name: {"type": "number", "number": {"format": form}} for name, form in database.properties.items()}
        return {"object": "data_source", "id": id, "title": rich(database.title), "properties": columns}

    def _list(self, found, options, shape, kind="page_or_data_source", most=None):
        if (size := int(options.get("page_size", 100))) > 100:
            return self.error(400, "page_size should be ≤ 100")
        start = int(options.get("start_cursor") or 0)
        total = min(len(found), most or len(found))
        end = min(start + min(size, self.page_size), total)
        reply = {"object": "list", "results": [shape(each) for each in found[start:end]], "type": kind, kind: {}}
        reply |= {"has_more": end < total, "next_cursor": str(end) if end < total else None}
        cut = {"type": "incomplete", "incomplete_reason": "query_result_limit_reached"}
        return reply | ({"request_status": cut} if end == total < len(found) else {})

    def _is_listed(self, record):
        return record.kind == "page" and self._shared(record.id) and not self._is_in_trash(record)

    def freeze_search(self):
        """From now on it gives what it would give now, whatever is edited, moved, trashed or unshared."""
        self._frozen = [self._page(each) for each in self.records.values() if self._is_listed(each)]

    def _search(self, options):
        if self._frozen is not None:
            return self._list(self._frozen, options, dict, most=self.most_rows)

        found = [each for each in self.records.values() if each.is_indexed and self._is_listed(each)]
        newest_first = options.get("sort", {}).get("direction") != "ascending"
        found.sort(key=lambda each: each.edited, reverse=newest_first)
        return self._list(found, options, self._page, most=self.most_rows)

    def _query(self, id, options):
        if not (database := self._shared(str(UUID(int=UUID(id).int ^ 1)))):
            return self.error(404)
        rows = self._below.get(database.id, [])
        if database.is_wiki:  # It lists the pages below its rows too.
            rows = [each for each in self.records.values() if database in self._chain(each) and each is not database]
        since = options.get("filter", {}).get("created_time", {}).get("on_or_after", "")
        rows = [each for each in rows if self._is_listed(each) or (each.kind == "database" and self._shared(each.id))]
        rows = [each for each in rows if not since or _time(each.created) >= since]
        if options.get("sorts") != [{"timestamp": "created_time", "direction": "ascending"}]:
            rows = rows[::-1]

        def shape(record):
            if record.kind == "page":
                return self._page(record)
            source = {"object": "data_source", "id": self._source_id(record), "database_parent": self._parent(record)}
            return self._common(record) | source | {"parent": {"type": "database_id", "database_id": record.id}}

        return self._list(rows, options, shape, most=self.most_rows)

    def _all_blocks(self, page):
        """Each line of the Markdown is a block, below the last line that has fewer tabs."""
        placed = [each for each in self._below.get(page.id, []) if f"{{{each.id}}}" not in page.body]
        lines = page.body.split("\n") * bool(page.body) + [f"{{{each.id}}}" for each in placed]
        top = {"id": page.id, "children": [], "depth": -1}
        blocks, above, in_code = [top], [top], False
        for number, line in enumerate(lines):
            text = line.lstrip("\t")
            is_inside = in_code or text.startswith(("</", "<summary")) or not text
            in_code ^= text.startswith("```")
            if is_inside and len(blocks) > 1:
                blocks[-1]["lines"].append(line)
                continue
            record = self.records.get(text[1:-1])
            if record and (record.in_trash or record.parent != page.id):
                continue
            id = record.id if record else str(uuid5(UUID(page.id), str(number)))
            block = {"id": id, "page": page.id, "record": record, "lines": [line], "text": text, "children": []}
            block["depth"] = len(line) - len(text)
            while above[-1]["depth"] >= block["depth"]:
                above.pop()
            above[-1]["children"].append(block)
            block["parent"] = {"block_id": above[-1]["id"]} if len(above) > 1 else {"page_id": page.id}
            above.append(block)
            blocks.append(block)
            self._blocks[id] = block
        return blocks

    def _holder(self, id):
        if (record := self._shared(id)) and record.kind == "page":
            return self._all_blocks(record)[0]
        block = self._blocks.get(id)
        return block if block and self._shared(block["page"]) and not block["record"] else None

    def _signed(self, record):
        def contents():
            self.bodies.append(record.id)
            return record.body

        return self.files.sign(uuid5(UUID(record.id), str(record.revision)), record.title, contents)

    def _block(self, block):
        record, text = block["record"], block["text"]
        if record and record.kind == "file":
            kind = "pdf" if record.title.endswith(".pdf") else "file"
            value = {"type": "file", "file": {"url": self._signed(record)}, "caption": []}
            value |= {"name": record.title} if kind == "file" else {}
        elif record and record.is_shared:
            kind, value = f"child_{record.kind}", {"title": record.title}
        elif record:
            kind, value = "child_page", {"title": ""}
        elif heading := re.fullmatch(r"(#{1,4}) (.*?)( \{.*\})?", text):
            kind, value = f"heading_{len(heading[1])}", {"rich_text": rich(re.sub(r"[*\\]", "", heading[2]))}
        else:
            kind = next((kind for start, kind in _BLOCK_TYPES.items() if text.startswith(start)), "paragraph")
            value = {"rich_text": rich(text)}
            if kind == "synced_block":
                value = {"synced_from": {"type": "block_id", "block_id": self.root} if "_reference" in text else None}
        has_children = bool(block["children"] or (record and record.kind == "page" and record.body))
        edited = _time((record or self.records[block["page"]]).edited)
        common = {"object": "block", "id": block["id"], "last_edited_time": edited, "in_trash": False}
        common["parent"] = {"type": next(iter(block["parent"]))} | block["parent"]
        return common | {"has_children": has_children, "type": kind, kind: value}

    def _get_block(self, id, _):
        if (record := self._shared(id)) and record.kind != "file":
            kind = f"child_{record.kind}"
            return self._common(record) | {"object": "block", "type": kind, kind: {"title": record.title}}
        block = self._blocks.get(id)
        return self._block(block) if block and self._shared(block["page"]) else self.error(404)

    def _get_children(self, id, options):
        if not (holder := self._holder(id)):
            return self.error(404)
        if any('alt="ai_block"' in each["text"] for each in holder["children"]):
            return self.error(400, "Block type ai_block is not supported via the API.")
        self.bodies.append(id)
        return self._list(holder["children"], options, self._block, "block")

    def _lines(self, block, unknown):
        indent, record = "\t" * block["depth"], block["record"]
        if record and not record.is_shared:
            yield indent + self._unknown(block, unknown)
        elif record and record.kind == "file":
            yield f'{indent}<file src="{self._signed(record)}"></file>'
        elif record:
            yield f'{indent}<{record.kind} url="{self.link(record.id)}">{record.title}</{record.kind}>'
        yield from block["lines"][bool(record) :]
        for child in block["children"]:
            yield from self._lines(child, unknown)

    def _unknown(self, block, unknown):
        unknown.append(block["id"])
        return f'<unknown url="https://app.notion.com/p/{UUID(block["page"]).hex}#{UUID(block["id"]).hex}"/>'

    def _get_markdown(self, id, _):
        if not (holder := self._holder(id)):
            return self.error(404)
        self.bodies.append(id)
        blocks, unknown = [holder] if "lines" in holder else holder["children"], []
        lines = [line for block in blocks[: self.most_blocks] for line in self._lines(block, unknown)]
        lines += [self._unknown(block, unknown) for block in blocks[self.most_blocks :]]
        reply = {"object": "page_markdown", "id": id, "markdown": "\n".join(lines)}
        return reply | {"truncated": bool(unknown), "unknown_block_ids": unknown}
