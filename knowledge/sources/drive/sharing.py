"""Whether a file is open to everyone who can read the source's folder, which stands for its audience."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from knowledge.audience import PUBLIC
from knowledge.sources.connector import Context, SourceError
from knowledge.sources.drive.api import Api


class Grant(NamedTuple):
    id: str
    kind: str
    """user, group, domain or anyone."""
    name: str
    needs_link: bool

    def covers(self, other: "Grant") -> bool:
        """A link in an answer would be the key to what only those with the link were meant to read."""
        is_of_domain = self.kind == "domain" and other.name.rpartition("@")[2] == self.name
        is_as_wide = self.kind == "anyone" or is_of_domain or (self.kind, self.name) == (other.kind, other.name)
        return is_as_wide and self.needs_link <= other.needs_link


class Sharing:
    def __init__(self, api: Api, root: Any, context: Context) -> None:
        self._api, self._root, self._context = api, root, context
        self.grants = self._grants(root)
        """The folder's own, or None if the account may not see them."""
        # Each id stands for one person, group or domain, the same on every file. Those of a limited folder include
        # whoever sees only its name, and a single one may be all that the account is shown.
        ids = () if root.get("inheritedPermissionsDisabled") else root.get("permissionIds", ())
        self._ids = frozenset(ids if len(ids) > 1 else ())
        domains = [grant for grant in self.grants or () if grant.kind == "domain"]
        self._needed = domains if domains and context.label != PUBLIC else self.grants
        readers = {name.casefold() for name in context.readers}
        self._readers = {grant.id for grant in self.grants or () if grant.name in readers}

    def check_folder(self, *, is_for_a_channel: bool) -> None:
        """A channel as the audience is the admin's own choice, and so is a group in `readers`."""
        # In a shared drive, only what is marked as limited can have fewer readers than its folder.
        is_known = bool(self._ids) or "driveId" in self._root
        if self.grants is None and (self._context.readers or not is_known):
            raise SourceError("sharing_hidden", account=self._api.account.address)
        if not (self._readers if self._context.readers else is_for_a_channel or self._is_for_the_company()):
            groups = sorted(grant.name for grant in self.grants or () if grant.kind in ("group", "domain"))
            raise SourceError(
                "sharing_narrowed", groups=", ".join(groups[:10]) or ("?" if self.grants is None else "—")
            )

    def _is_for_the_company(self) -> bool:
        """An id's last letter only says whether a link is needed."""
        memory, wide = self._context.memory, {id.rstrip("ik") for id in self._wide_ids()}
        before = (memory.get("shared with") or "").split()
        # A viewer cannot tell which of two domains is the company's.
        may_have_lost_ours = self.grants is None and any(id not in wide for id in before if id.isdecimal())
        if may_have_lost_ours or (before and wide.isdisjoint(before)):
            return False
        if wide:
            memory["shared with"] = " ".join(sorted(wide))
            return True
        if self._root.get("inheritedPermissionsDisabled"):
            return False
        if "driveId" in self._root:  # If Drive tells nothing, the audience is taken as given.
            return self.grants is None and not self._ids
        # A folder that its owner shares with the account alone can have no other purpose.
        return len(self._ids) <= 2 if self.grants is None else len(self.grants) <= 1

    def _wide_ids(self) -> set[str]:
        """Of the grants to anyone, or to a domain that one of the folder's people or groups is in. A viewer can only
        go by an id's shape: those of people and groups are numbers."""
        if self.grants is None:
            return {id for id in self._ids if not id.isdecimal()}
        ours = {grant.name.rpartition("@")[2] for grant in self.grants if "@" in grant.name}
        domains = {grant.id for grant in self.grants if grant.kind == "domain" and (not ours or grant.name in ours)}
        return domains | {grant.id for grant in self.grants if grant.kind == "anyone"}

    def is_open(self, file: Any) -> bool:
        """For what lies in the folder."""
        is_all_that_is_told = "driveId" in file and self._needed is None and not self._ids
        only_inherits = "permissionIds" not in file and file.get("hasAugmentedPermissions") is False
        if file.get("inheritedPermissionsDisabled"):
            return False
        return is_all_that_is_told or only_inherits or self._has_the_same_readers(file)

    def may_follow_to(self, target: Any) -> bool:
        """The owner's consent does not reach what a shortcut leads to, so the sharing itself must show the audience."""
        is_wide = bool(self._readers or self._wide_ids())
        return is_wide and not target.get("inheritedPermissionsDisabled") and self._has_the_same_readers(target)

    def _has_the_same_readers(self, file: Any) -> bool:
        ids = [each["id"] for each in _reading(file["permissions"])] if "permissions" in file else None
        if self._ids and self._ids.issubset(file.get("permissionIds", ()) if ids is None else ids):
            return True
        if self._needed is None or (grants := self._grants(file)) is None:
            return False
        return all(any(each.covers(needed) for each in grants) for needed in self._needed)

    def _grants(self, file: Any) -> list[Grant] | None:
        if (permissions := file.get("permissions") or self._api.permissions(file)) is None:
            return None
        return [grant for grant in map(_grant, _reading(permissions)) if grant.name != self._api.account.address]


def _grant(permission: Any) -> Grant:
    id, kind = permission["id"], permission["type"]
    name = (permission.get("domain" if kind == "domain" else "emailAddress") or id).lower()
    needs_link = kind in ("domain", "anyone") and not permission.get("allowFileDiscovery")
    is_a_target_audience = name.endswith(".audience.googledomains.com")  # Some groups, which pass for a domain.
    return Grant(id, "group" if is_a_target_audience else kind, "" if kind == "anyone" else name, needs_link)


def _reading(permissions: Iterable[Any]) -> list[Any]:
    """One with a `view` shows a name or a published copy, not the file."""
    return [each for each in permissions if not each.get("view") and not each.get("deleted")]
