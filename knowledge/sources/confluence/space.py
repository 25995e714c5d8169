"""Finds a space, and tells whether the whole company may view it."""

import re
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import quote

from knowledge.sources.confluence.address import Address
from knowledge.sources.confluence.api import Api

_EVERYONE = re.compile(r"anonymous|all.licensed.users|authenticated", re.IGNORECASE)


@dataclass(frozen=True)
class Space:
    id: str
    key: str
    name: str
    home: str
    """The id of its overview page."""


class Viewers(NamedTuple):
    is_everyone: bool
    groups: tuple[str, ...]
    people: tuple[str, ...]


def find_space(api: Api, address: Address) -> Space | None:
    if api.is_cloud:
        if address.space:
            found = next(iter((api.find("/api/v2/spaces", keys=address.space) or {}).get("results", ())), None)
        else:
            page = api.find(f"/api/v2/pages/{address.page}")
            found = page and api.find(f"/api/v2/spaces/{page['spaceId']}")
        return Space(str(found["id"]), found["key"], found["name"], str(found.get("homepageId"))) if found else None
    page = None if address.space else api.find(f"/rest/api/content/{address.page}", expand="space")
    key = page["space"]["key"] if page else address.space
    found = key and api.find(f"/rest/api/space/{quote(key)}", expand="homepage")
    return (
        Space(str(found["id"]), found["key"], found["name"], found.get("homepage", {}).get("id", "")) if found else None
    )


def viewers_of(api: Api, address: Address, space: Space) -> Viewers | None:
    """None if Confluence does not tell this account."""
    if (grants := _cloud_grants(api, space) if api.is_cloud else _data_center_grants(api, space)) is None:
        return None
    groups = tuple(name for kind, name in grants if kind == "group")
    usual = {"confluence-users", f"confluence-users-{address.host.partition('.')[0]}"}
    is_a_class = any(kind not in ("user", "group") and _EVERYONE.search(f"{kind} {name}") for kind, name in grants)
    is_everyone = is_a_class or not usual.isdisjoint(groups) or (api.is_cloud and _hold_every_licence(api, groups))
    return Viewers(is_everyone, groups, tuple(name for kind, name in grants if kind == "user"))


def _hold_every_licence(api: Api, groups: tuple[str, ...]) -> bool:
    """The default group is named after the site, which may have been renamed or have a domain of its own."""
    found = api.find("/rest/api/group", accessType="user", limit=200) if groups else None
    licensed = {group["name"] for group in found["results"]} if found and "next" not in found.get("_links", {}) else ()
    return bool(licensed) and set(groups).issuperset(licensed)


def _cloud_grants(api: Api, space: Space) -> list[tuple[str, str]]:
    grants = {
        (each["principal"]["type"].lower(), each["principal"]["id"])
        for each in api.listing(f"/api/v2/spaces/{space.id}/permissions")
        if (each["operation"]["key"], each["operation"]["targetType"]) == ("read", "space")
    }
    if not grants or any(kind == "role" and not _EVERYONE.search(id) for kind, id in grants):  # Every role may view.
        assigned = (each["principal"] for each in api.listing(f"/api/v2/spaces/{space.id}/role-assignments"))
        grants |= {(each["principalType"].lower(), each["principalId"]) for each in assigned}
    return [(kind, _group_name(api, id) if kind == "group" else id) for kind, id in sorted(grants)]


def _group_name(api: Api, id: str) -> str:
    return str((api.find("/rest/api/group/by-id", id=id) or {}).get("name", id))


def _data_center_grants(api: Api, space: Space) -> list[tuple[str, str]] | None:
    """It has no such request before 9.1, and answers all but admins with 500."""
    reply = api.request(f"/rest/api/space/{quote(space.key)}/permissions", accept=(403, 404, 405, 500))
    if reply.status != 200:
        return None
    return [
        (each["subject"]["type"], each["subject"].get("name") or each["subject"].get("userKey", ""))
        for each in reply.json()
        if (each["operation"]["operationKey"], each["operation"]["targetType"]) == ("read", "space")
    ]
