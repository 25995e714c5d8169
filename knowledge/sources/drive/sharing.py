"""Whether a file is open to everyone who can read the source's folder, which stands for its audience."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from knowledge.audience import PUBLIC
from knowledge.sources.drive.api import Api


class Grant(NamedTuple):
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
    def __init__(self, api: Api, root: Any, label: str) -> None:
        self._api, self._root = api, root
        self.grants = self._grants(root)
        """The folder's own, or None if the account may not see them."""
        self.ids = frozenset(() if root.get("inheritedPermissionsDisabled") else root.get("permissionIds", ()))
        """Each stands for one person, group or domain, the same on every file. A viewer can see these.
        Those of a limited folder are no use: they include whoever sees only its name."""
        domains = [grant for grant in self.grants or () if grant.kind == "domain"]
        self._needed = domains if domains and label != PUBLIC else self.grants

    @property
    def is_known(self) -> bool:
        """In a shared drive, only what is marked as limited can have fewer readers than its folder."""
        return self.grants is not None or bool(self.ids) or "driveId" in self._root

    def is_open(self, file: Any, *, is_inside: bool = True) -> bool:
        """`is_inside` is false for what a shortcut leads to, which inherits nothing from the folder."""
        if file.get("inheritedPermissionsDisabled"):
            return False
        if "permissions" not in file:
            if self.ids and self.ids.issubset(file.get("permissionIds", ())):
                return True
            if is_inside and "driveId" in file and self._needed is None and not self.ids:
                return True
            if is_inside and "permissionIds" not in file and file.get("hasAugmentedPermissions") is False:
                return True
        if self._needed is None:
            return bool(self.ids) and self.ids <= {each["id"] for each in _reading(file.get("permissions", ()))}
        grants = self._grants(file)
        return grants is not None and all(any(each.covers(needed) for each in grants) for needed in self._needed)

    def _grants(self, file: Any) -> list[Grant] | None:
        if (permissions := file.get("permissions") or self._api.permissions(file)) is None:
            return None
        grants = []
        for each in _reading(permissions):
            kind = each["type"]
            name = (each.get("domain") if kind == "domain" else each.get("emailAddress")) or each["id"]
            if name != self._api.account.address:
                needs_link = kind in ("domain", "anyone") and not each.get("allowFileDiscovery")
                grants.append(Grant(kind, "" if kind == "anyone" else name.lower(), needs_link))
        return grants


def _reading(permissions: Iterable[Any]) -> list[Any]:
    """One with a `view` shows a name or a published copy, not the file."""
    return [each for each in permissions if not each.get("view") and not each.get("deleted")]
