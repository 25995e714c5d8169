"""A Confluence space, or one page with all that is below it, in Cloud or Data Center."""

import json
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from cachetools import TTLCache

from knowledge.audience import COMPANY, PUBLIC
from knowledge.sources.confluence.address import Address, parse
from knowledge.sources.confluence.api import EMAIL, SCOPES, TOKEN, Api, quoted
from knowledge.sources.confluence.space import Space, Viewers, find_space, viewers_of
from knowledge.sources.confluence.tree import Entry, Tree
from knowledge.sources.connector import (
    Connector,
    Content,
    Context,
    Incomplete,
    Item,
    Listed,
    Missing,
    Restricted,
    Secret,
    SourceError,
    path_of,
)
from knowledge.sources.once import once

_RECHECK_SECONDS = 60


class Confluence(Connector):
    service = "Confluence"
    paths_are_titles = True

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._address = parse(context.address)
        self._other_roots: dict[str, str | None] = {}
        self._just_checked: TTLCache[str, bool] = TTLCache(1000, _RECHECK_SECONDS)
        self._name_of = lru_cache(1000)(self._ask_for_name)

    @classmethod
    def recognises(cls, address: str) -> bool:
        try:
            parsed = parse(address)
        except ValueError:
            return ".atlassian.net/" in address
        signs = ("/wiki/spaces/", "/display/", ".action?")
        is_a_page = bool(parsed.space and parsed.page) or address.rstrip("/").endswith(f"/{parsed.space}/overview")
        return parsed.is_at_atlassian or is_a_page or "confluence" in parsed.base or any(s in address for s in signs)

    @classmethod
    def canonical(cls, address: str) -> str:
        return str(parse(address))

    @classmethod
    def secrets(cls, address: str) -> tuple[Secret, ...]:
        parsed = parse(address)
        for_cloud = (
            "Make an API token at https://id.atlassian.com/manage-profile/security/api-tokens. "
            f"One with scopes needs {', '.join(sorted(set(SCOPES.values())))}."
        )
        for_data_center = (
            f"Make a personal access token at {parsed.base}/plugins/personalaccesstokens/usertokens.action."
        )
        email = "The email address of the account that made the token."
        if parsed.is_at_atlassian:
            return Secret(TOKEN, for_cloud), Secret(EMAIL, email, is_hidden=False)
        if parsed.base.endswith("/wiki"):
            either = Secret(TOKEN, f"Data Center: {for_data_center} Cloud: {for_cloud}")
            return either, Secret(EMAIL, f"{email} Only Cloud needs it.", is_optional=True, is_hidden=False)
        return (Secret(TOKEN, for_data_center),)

    @once
    def _api(self) -> Api:
        return Api(self.context, self._address)

    def items(self) -> Iterator[Listed]:
        space, tree = self._open()
        self._check_viewers(space)
        root = self._root(space)
        try:
            for chain in tree.search_pages():
                if not root or root in chain:
                    yield Restricted(chain[-1])
        except SourceError as error:
            if error.cause.code not in ("service_error", "cut_short"):
                raise
            yield Incomplete(error.cause)  # Search can be down alone. Each page is then asked for its restrictions.
        tree.list_pages()
        yield from self._look_for_missing("page")
        yield from self._look_for_missing("blogpost")
        for entry in tree.entries.values():
            if listed := self._listed(entry, space, root):
                yield listed
        tree.list_attachments()
        yield from self._look_for_missing("attachment")
        for entry in tree.entries.values():
            if entry.type == "attachment" and (listed := self._listed(entry, space, root)):
                yield listed
        self._api.confirm_account()

    def _look_for_missing(self, type: str) -> Iterator[Missing]:
        entries = self._tree.entries
        if unlisted := [id for id in (self.context.memory.get(type) or "").split() if id not in entries]:
            for id in unlisted:
                self._tree.look_again(type, id)
            self._api.confirm_account()
            yield from (Missing(id) for id in unlisted if id not in entries)
        self.context.memory[type] = " ".join(entry.id for entry in entries.values() if entry.type == type)

    def _open(self) -> tuple[Space, Tree]:
        if not (space := find_space(self._api, self._address)):
            self._api.confirm_account()
            raise SourceError("space_not_found")
        self._tree = Tree(self.context, self._api, space)
        return space, self._tree

    def _check_viewers(self, space: Space) -> bool:
        """False if Confluence does not say who they are. A channel as the audience is the admin's own choice."""
        if self.context.label not in (COMPANY, PUBLIC):
            return True
        memory, readers = self.context.memory, {name.casefold() for name in self.context.readers}
        if told := viewers_of(self._api, self._address, space):
            memory["viewers"] = json.dumps(told)
        if not (last_told := memory.get("viewers")):
            return False
        viewers = Viewers(*json.loads(last_told))  # So that no answer does not open it again.
        if not viewers.is_everyone and readers.isdisjoint(map(str.casefold, viewers.groups + viewers.people)):
            raise SourceError("space_not_open", groups=", ".join(sorted(viewers.groups)[:10]) or "—")
        return bool(told)

    def _root(self, space: Space) -> str:
        """The id of the page or folder that was asked for, or none for the whole space."""
        root = self._id_in(self._address, space)
        if root is None or (root and not self._tree.may_be_root(root)):
            self._api.confirm_account()
            raise SourceError("space_not_found")
        return root

    def _id_in(self, address: Address, space: Space) -> str | None:
        """A title is looked up once, so that the page can be renamed."""
        id, note = address.page, f"id of {address}"
        if address.title and not (id := self.context.memory.get(note) or ""):
            titled = self._api.search(f"space={quoted(space.key)} and type=page and title={quoted(address.title)}")
            if not (id := next((page["id"] for page in titled), "")):
                return None
            self.context.memory[note] = id
        return "" if id == space.home else id

    def depth_in(self, address: str, item: Item) -> int:
        if address not in self._other_roots:
            other, space = parse(address), self._current[2]
            is_here = other.base == self._address.base and (other.page or other.space.lower() == space.key.lower())
            self._other_roots[address] = self._id_in(other, space) if is_here else None
        chain = ["", *item.within, item.id]
        return chain.index(root) if (root := self._other_roots[address]) is not None and root in chain else -1

    def _listed(self, entry: Entry, space: Space, root: str) -> Listed | None:
        tree, page = self._tree, entry.parent or entry.id
        if entry.type == "attachment" and not (entry.parent and entry.parent in tree.entries):
            return None
        chain = tree.chain(page)
        if chain and root and root not in chain:
            return None
        if not chain or not all(tree.is_open(id) and tree.title(id) for id in chain):
            return Restricted(entry.id)
        titles = [tree.title(id) for id in chain if id != space.home] or [tree.title(page)]
        is_file, changed = entry.type == "attachment", entry.changed
        self._current = entry, chain, space
        return Item(
            entry.id,
            path_of(*titles, entry.title) if is_file else path_of(*titles),
            str(entry.version),
            url=entry.link,
            format="" if is_file else ".html",
            title="" if is_file else entry.title,
            dated=changed.date() if changed else None,
            within=tuple(id for id in chain if id != entry.id),
            size=entry.size,
            changed_at=changed.timestamp() if changed else 0,
        )

    def fetch(self, item: Item) -> Content | Restricted:
        from knowledge.sources.confluence.storage import as_html

        (entry, chain, space), api = self._current, self._api
        try:
            if entry.type == "attachment":
                content = Content(self._download(entry), anchor=lambda section: "")
            else:
                storage = self._storage(entry.type, entry.id)
                content = Content(
                    as_html(storage, entry.title, api.base, space.key, self._name_of, is_cloud=api.is_cloud)
                )
        except SourceError as error:
            if error.cause.code in ("forbidden", "not_found"):
                api.confirm_account()
            raise
        return content if self._is_still_open(chain) else Restricted(item.id)

    def _is_still_open(self, chain: list[str]) -> bool:
        """In a long sync, the listing's restrictions are older than the text that was just fetched."""
        for id in chain:
            if id == chain[-1] or id not in self._just_checked:
                self._just_checked[id] = self._tree.is_open(id, anew=True)
            if not self._tree.is_open(id):
                return False
        return True

    def _storage(self, type: str, id: str) -> str:
        """A rendered page would also hold what its macros bring in from pages that the audience may not view."""
        if self._api.is_cloud:
            reply = self._api.request(f"/api/v2/{type}s/{id}", (), **{"body-format": "storage"})
        else:
            reply = self._api.request(f"/rest/api/content/{id}", expand="body.storage")
        return str(reply.json()["body"]["storage"]["value"])

    def _download(self, entry: Entry) -> bytes:
        in_cloud = f"/rest/api/content/{entry.parent}/child/attachment/{entry.id}/download"
        return self._api.download(in_cloud if self._api.is_cloud else entry.download)

    def _ask_for_name(self, parameter: str, person: str) -> str:
        reply = self._api.request("/rest/api/user", (400, 403, 404), **{parameter: person})
        return str(reply.json().get("displayName", "")) if reply.status == 200 else ""

    def probe(self) -> str:
        api, (space, _) = self._api, self._open()
        are_viewers_known = self._check_viewers(space)
        root = self._root(space)
        for page in islice(api.search(f"space={quoted(space.key)} and type=page"), 1):
            self._storage("page", page["id"])
            if api.is_cloud:
                api.find(f"/api/v2/pages/{page['id']}/ancestors")
        if api.is_cloud:  # The scope is checked before the thing is looked for.
            api.find("/api/v2/folders/1")
            api.find(f"/api/v2/spaces/{space.id}/role-assignments")
            api.find("/api/v2/attachments/att1")
        unknown = (
            " Confluence does not tell this account who may view the space, so make sure that all of the audience may."
        )
        guests = " Guests in Slack get answers from it, whether or not they may open Confluence."
        notes = unknown * (not are_viewers_known) + guests * (self.context.label == PUBLIC)
        part = f'"{self._tree.title(root)}", and what is below it, in ' if root else ""
        return f'It reads {part}the space "{space.name}".{notes}'
