"""Finds a space, and tells whether the whole company may view it."""

import re
from dataclasses import dataclass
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


@dataclass(frozen=True)
class Viewers:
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
    people = tuple(name for kind, name in grants if kind == "user")
    return Viewers(is_a_class or not usual.isdisjoint(groups), groups, people)


def _cloud_grants(api: Api, space: Space) -> list[tuple[str, str]]:
    grants = []
    for each in api.listing(f"/api/v2/spaces/{space.id}/permissions"):
        if (each["operation"]["key"], each["operation"]["targetType"]) == ("read", "space"):
            kind, name = each["principal"]["type"].lower(), each["principal"]["id"]
            if kind == "group":
                name = (api.find("/rest/api/group/by-id", id=name) or {}).get("name", name)
            grants.append((kind, name))
    return grants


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
