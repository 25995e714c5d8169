"""Confluence Cloud and Data Center, with one space."""

import re
from base64 import b64encode
from dataclasses import dataclass, field
from itertools import count
from urllib.parse import quote, quote_plus, urlencode

from tests.fakes.document_service import DocumentService, SignedFiles, download
from tests.fakes.server import Response

SCOPES = frozenset(
    f"read:{name}:confluence"
    for name in (
        "page",
        "space",
        "content.metadata",
        "content-details",
        "attachment",
        "group",
        "folder",
        "space.permission",
    )
)
_OWN_RESTRICTIONS = ("restrictions.read.restrictions.user", "restrictions.read.restrictions.group")


@dataclass
class Content:
    id: str
    title: str
    body: str | bytes
    parent: str | None
    type: str
    """page, blogpost, folder or attachment."""
    status: str = "current"
    """Or archived, draft or trashed."""
    version: int = 1
    users: list = field(default_factory=list)
    groups: list = field(default_factory=list)
    """Its own view restriction."""
    editors: list = field(default_factory=list)
    is_hidden: bool = False
    """From the token's account too, with all that is below it."""
    is_indexed: bool = True
    """Search lags behind."""
    hides_restrictions: bool = False


class FakeConfluence(DocumentService):
    email = "jibiki@example.com"
    cloud_id = "11111111-2222-3333-4444-555555555555"
    space_id = "98306"

    def __init__(self, *, cloud=True, key="HR", context="/confluence"):
        self.cloud, self.key, self.context = cloud, key, "/wiki" if cloud else context
        self.token = "ATATT-confluence-test"
        self.scopes = None
        """A set makes the token a scoped one, which works only through the gateway."""
        self.space_readers = [("group", "confluence-users")]
        """Each is a user, a group or anonymous."""
        self.space_is_hidden = False
        self.uses_roles = False
        """Then the permissions name a role, and its holders are listed apart."""
        self.licensed_groups = ["confluence-users"]
        self.is_admin = True
        self.version = (9, 2)
        self.most_before_timeout = None
        """A listing with a higher limit gets 504."""
        self.people = {}
        self.contents = {}
        self._ids = count(425986)
        self.media = SignedFiles()
        super().__init__()
        self.base = self.url + self.context
        self.address = f"{self.base}/spaces/{key}/overview" if cloud else f"{self.base}/display/{key}"
        self.home = self.add("Home", "")

    def close(self):
        self.media.close()
        super().close()

    def add(self, title, body="", parent=None, type="page", **state):
        """`body` is in storage format."""
        content = Content(str(next(self._ids)), title, body, parent, type, **state)
        content.id = f"att{content.id}" if type == "attachment" and self.cloud else content.id
        with self._lock:
            self.contents[content.id] = content
        return content.id

    def attach(self, page, name, data, **state):
        return self.add(name, data, page, "attachment", **state)

    def edit(self, id, body):
        self.contents[id].body = body
        self.contents[id].version += 1

    def rename(self, id, title):
        self.contents[id].title = title
        self.contents[id].version += 1

    def delete(self, id):
        self.contents[id].status = "trashed"

    def restrict(self, id, groups=("hr-team",), users=()):
        """No version changes."""
        self.contents[id].groups, self.contents[id].users = list(groups), list(users)

    def link(self, id):
        return self.base + self._webui(self.contents[id])

    def error(self, status, message="Failed"):
        return Response({"statusCode": status, "message": message}, status, {"Retry-After": 1} if status == 429 else {})

    def answer(self, request):
        if self.cloud and request.path == "/_edge/tenant_info":
            return {"cloudId": self.cloud_id}
        path = request.path.removeprefix(f"/ex/confluence/{self.cloud_id}") if self.cloud else request.path
        by_gateway = path != request.path
        if not path.startswith(self.context + "/"):
            return self.error(404)
        path = path.removeprefix(self.context)
        basic = b64encode(f"{self.email}:{self.token}".encode()).decode()
        is_known = request.headers.get("authorization") == (f"Basic {basic}" if self.cloud else f"Bearer {self.token}")
        if by_gateway and not is_known:
            return Response({"code": 401, "message": "Unauthorized"}, 401)
        if not is_known or (self.scopes is not None and not by_gateway):
            return self._as_anonymous(path)
        for pattern, scope, reply in self._routes():
            if found := re.fullmatch(pattern, path):
                if self.scopes is not None and f"read:{scope}:confluence" not in self.scopes:
                    return Response({"code": 401, "message": "Unauthorized; scope does not match"}, 401)
                if self.most_before_timeout and int(request.query.get("limit", 0)) > self.most_before_timeout:
                    return self.error(504)
                return reply(request.query, *found.groups())
        return self.error(404)

    def _as_anonymous(self, path):
        """A token that is not taken is no error: the site shows what it shows to anybody."""
        if path == "/rest/api/user/current":
            return {"type": "anonymous", "displayName": "Anonymous"}
        if re.search(r"/search$|/v2/spaces$", path):
            return {"results": [], "size": 0, "_links": {"base": self.base}}
        return self.error(404)

    def _routes(self):
        yield "/rest/api/user/current", "content-details", lambda _: {"type": "known", "displayName": "Jibiki"}
        yield "/rest/api/user", "content-details", self._user
        yield "/rest/api/content/search", "content-details", self._search
        yield r"/rest/api/content/(\w+)/restriction/byOperation/read", "content-details", self._read_restriction
        if self.cloud:
            yield "/api/v2/spaces", "space", self._spaces
            yield f"/api/v2/spaces/{self.space_id}", "space", lambda _: self._spaces({"keys": self.key})["results"][0]
            yield f"/api/v2/spaces/{self.space_id}/permissions", "space", self._space_permissions
            yield f"/api/v2/spaces/{self.space_id}/pages", "page", self._pages
            yield r"/api/v2/(page|blogpost)s/(\d+)", "page", self._one_v2
            yield r"/api/v2/(folder)s/(\d+)", "folder", self._one_v2
            yield f"/api/v2/spaces/{self.space_id}/role-assignments", "space.permission", self._role_assignments
            yield "/rest/api/group", "group", lambda _: {"results": [{"name": each} for each in self.licensed_groups]}
            yield r"/api/v2/(attachment)s/(\w+)", "attachment", self._one_v2
            yield r"/api/v2/(page|folder)s/(\d+)/ancestors", "content.metadata", self._ancestors_v2
            yield r"/rest/api/content/(\d+)/child/attachment/(\w+)/download", "attachment", self._redirect
            yield "/rest/api/group/by-id", "group", self._group
        else:
            yield r"/rest/api/space/([^/]+)", "", self._space
            yield r"/rest/api/space/([^/]+)/permissions", "", self._space_permissions_v1
            yield r"/rest/api/content/(\d+)", "", self._one_v1
            yield r"/download/attachments/(\d+)/([^/]+)", "", self._download

    def _ancestors(self, content):
        chain = []
        while content.parent:
            chain.insert(0, content := self.contents[content.parent])
        return chain

    def _visible(self, id):
        content = self.contents.get(id)
        if content and not self.space_is_hidden and content.status in ("current", "archived"):
            chain = [*self._ancestors(content), content]
            is_orphan = content.type == "attachment" and chain[-2].status == "trashed"
            return None if is_orphan or any(each.is_hidden for each in chain) else content
        return None

    def _webui(self, content):
        if content.type == "attachment":
            preview = quote(f"/{content.parent}/{content.id.removeprefix('att')}/{content.title}", safe="")
            return f"/pages/viewpageattachments.action?pageId={content.parent}&preview={preview}"
        if self.cloud:
            return f"/spaces/{self.key}/pages/{content.id}/{quote_plus(content.title)}"
        is_plain = content.title.isascii() and content.title.replace(" ", "").isalnum()
        return (
            f"/display/{self.key}/{quote_plus(content.title)}"
            if is_plain
            else f"/pages/viewpage.action?pageId={content.id}"
        )

    def _user(self, query):
        name = self.people.get(query.get("accountId" if self.cloud else "key"))
        return {"type": "known", "displayName": name, "email": ""} if name else self.error(404)

    def _group(self, query):
        return {"type": "group", "id": query["id"], "name": bytes.fromhex(query["id"]).decode()}

    def _spaces(self, query):
        space = {"id": self.space_id, "key": self.key, "name": "People", "homepageId": self.home, "status": "current"}
        is_found = query.get("keys") == self.key and not self.space_is_hidden
        return {"results": [space] * is_found, "_links": {"base": self.base}}

    def _space(self, query, key):
        if key.lower() not in (self.key.lower(), quote(self.key).lower()) or self.space_is_hidden:
            return self.error(404, "No space with key")
        home = {"homepage": {"id": self.home}} if "homepage" in query.get("expand", "") else {}
        return {"id": int(self.space_id), "key": self.key, "name": "People", "_links": {"base": self.base}} | home

    def _space_permissions(self, query):
        def grant(kind, name, operation):
            who = {"type": kind, "id": name.encode().hex()}
            who = {"type": "role", "id": "ANONYMOUS"} if kind == "anonymous" else who
            return {"id": "1", "principal": who, "operation": {"key": operation, "targetType": "space"}}

        readers = [("role", "viewer")] if self.uses_roles else self.space_readers
        grants = [grant("group", "site-admins", "administer"), *(grant(*each, "read") for each in readers)]
        return self._page_v2(f"spaces/{self.space_id}/permissions", query, grants, lambda each: each)

    def _role_assignments(self, query):
        def shape(reader):
            kind, name = reader
            id = name if kind == "access_class" else name.encode().hex()
            return {"principal": {"principalType": kind.upper(), "principalId": id}, "roleId": "viewer"}

        return self._page_v2(f"spaces/{self.space_id}/role-assignments", query, self.space_readers, shape)

    def _space_permissions_v1(self, query, key):
        if self.version < (9, 1) or not self.is_admin:
            return self.error(404 if self.version < (9, 1) else 500)
        fields = {"group": "name", "user": "userKey", "anonymous": "displayName"}
        operation = {"operationKey": "read", "targetType": "space"}
        return [
            {"operation": operation, "subject": {"type": kind, fields[kind]: name}, "spaceKey": self.key}
            for kind, name in self.space_readers
        ]

    def _page_v2(self, path, query, found, shape):
        if not 1 <= (limit := int(query.get("limit", 25))) <= 250:
            return self.error(400)
        start = int(query.get("cursor", "c0")[1:])
        end = start + min(limit, self.page_size)
        more = {"next": f"/wiki/api/v2/{path}?{urlencode(query | {'cursor': f'c{end}'})}"} if end < len(found) else {}
        return {"results": [shape(each) for each in found[start:end]], "_links": {"base": self.base} | more}

    def _pages(self, query):
        wanted = query.get("status", "current,archived").split(",")
        found = [each for each in self.contents.values() if each.type == "page" and each.status in wanted]
        found = [each for each in found if self._visible(each.id)]
        return self._page_v2(f"spaces/{self.space_id}/pages", query, found, self._as_v2)

    def _as_v2(self, content):
        parent = self.contents.get(content.parent)
        shape = {"id": content.id, "status": content.status, "title": content.title, "body": {}}
        shape |= {"version": {"number": content.version, "createdAt": "2026-11-19T09:00:00.000Z"}}
        shape |= {"_links": {"webui": self._webui(content)}}
        if content.type == "attachment":
            owner = "pageId" if parent.type == "page" else "blogPostId"
            return shape | {owner: content.parent, "fileSize": len(content.body)}
        shape |= {"spaceId": self.space_id}
        return shape | (
            {"parentId": content.parent, "parentType": parent and parent.type} if content.type == "page" else {}
        )

    def _one_v2(self, query, type, id):
        content = self.contents.get(id)
        is_in_trash = content and content.status == "trashed"
        if not (is_in_trash or self._visible(id)) or content.type != type:
            return self.error(404)
        form = query.get("body-format")
        return self._as_v2(content) | ({"body": self._body(content, form)} if form else {})

    def _body(self, content, form):
        """A rendered page holds what it includes, whoever may read that."""
        self.bodies.append(content.id)
        included = (
            [each.body for each in self.contents.values() if f'title="{each.title}"' in content.body]
            if form != "storage"
            else []
        )
        return {form: {"representation": form, "value": content.body + "".join(included)}}

    def _ancestors_v2(self, query, type, id):
        """A reply can be shorter than its limit and still stop below the top."""
        if not (content := self._visible(id)) or content.type != type:
            return self.error(404)
        chain = self._ancestors(content)[-min(int(query.get("limit", 25)), 2) :]
        return {"results": [{"id": each.id, "type": each.type} for each in chain], "_links": {"base": self.base}}

    def _restriction(self, content, operation="read"):
        """Its own only, never those that it inherits."""
        users, groups = (content.users, content.groups) if operation == "read" else (content.editors, [])
        lists = {
            "user": [{"type": "known", "accountId": name, "email": ""} for name in users],
            "group": [{"type": "group", "name": name} for name in groups],
        }
        return {
            "operation": operation,
            "restrictions": {kind: {"results": found, "start": 0, "size": len(found)} for kind, found in lists.items()},
        }

    def _read_restriction(self, query, id):
        if not (content := self._visible(id)):
            return self.error(404)
        return self.error(403) if content.hides_restrictions else self._restriction(content)

    def _as_v1(self, content, expand):
        shape = {"id": content.id, "type": content.type, "status": content.status, "title": content.title}
        shape["_links"] = {"webui": self._webui(content)}
        if "version" in expand:
            shape["version"] = {"number": content.version, "when": "2026-11-19T09:00:00.000Z"}
        if "space" in expand:
            shape["space"] = {"key": self.key}
        if content.type == "attachment":
            shape["extensions"] = {"fileSize": len(content.body)}
            shape["_links"]["download"] = f"/download/attachments/{content.parent}/{quote(content.title)}?api=v2"
            return shape | (
                {"container": self._as_v1(self.contents[content.parent], ())} if "container" in expand else {}
            )
        if "ancestors" in expand:
            shape["ancestors"] = [self._as_v1(each, ()) for each in self._ancestors(content) if each.type == "page"]
        if all(each in expand for each in _OWN_RESTRICTIONS) and not content.hides_restrictions:
            shape["restrictions"] = {name: self._restriction(content, name) for name in ("read", "update")}
        for form in ("storage", "view", "export_view"):
            if f"body.{form}" in expand:
                shape["body"] = self._body(content, form)
        return shape

    def _one_v1(self, query, id):
        content = self._visible(id)
        return self._as_v1(content, query.get("expand", "").split(",")) if content else self.error(404)

    def _matching(self, cql):
        found = [each for each in self.contents.values() if each.is_indexed and each.status == "current"]
        for clause in re.sub(r" order by \w+( asc)?$", "", cql).split(" and "):
            name, values = re.fullmatch(r"(space|type|title|id) ?(?:=|in) ?\(?(.+?)\)?", clause).groups()
            if name == "space" and values.startswith("~"):
                raise ValueError("A personal space's key needs quotes.")
            wanted = [a or b for a, b in re.findall(r'"((?:[^"\\]|\\.)*)"|(\w+)', values)]
            wanted = [re.sub(r"\\(.)", r"\1", each) for each in wanted]
            found = [each for each in found if (self.key if name == "space" else getattr(each, name)) in wanted]
        return found

    def _search(self, query):
        try:
            found = self._matching(query["cql"])
        except (AttributeError, KeyError, ValueError):
            return self.error(400, "Could not parse cql")
        expand, asked = query.get("expand", "").split(","), int(query.get("limit", 25))
        limit = min(asked, 250 if self.cloud else 100, self.page_size)
        start = int(query.get("cursor", "c0")[1:] if self.cloud else query.get("start", 0))
        # What the account may not see is taken out last, so a page with a next link can be empty.
        results = [each for each in found[start : start + limit] if self._visible(each.id)]
        above = [ancestor for each in results for ancestor in self._ancestors(each)]
        if (
            self.cloud
            and "ancestors.restrictions" in query.get("expand", "")
            and any(each.status in ("draft", "trashed") for each in above)
        ):
            return self.error(404, "No content found with id")
        links = {"base": self.base, "context": self.context}
        if start + limit < len(found):
            # Data Center counts on from the limit that was asked for, not from the one that it used.
            position = {"cursor": f"c{start + limit}"} if self.cloud else {"start": start + asked}
            links["next"] = f"/rest/api/content/search?{urlencode(query | position)}"
        shapes = [self._as_v1(each, expand) for each in results]
        return {"results": shapes, "start": start, "limit": limit, "size": len(shapes), "_links": links}

    def _serve(self, content):
        self.bodies.append(content.id)
        return content.body

    def _redirect(self, query, page, id):
        if not (content := self._visible(id)) or content.parent != page:
            return self.error(404)
        return Response(b"", 302, {"Location": self.media.sign(id, content.title, lambda: self._serve(content))})

    def _download(self, query, page, name):
        for each in self.contents.values():
            if each.parent == page and quote(each.title) == name and self._visible(each.id):
                return download(self._serve(each))
        return self.error(404)
