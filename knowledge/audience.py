"""Who may read what.

Every source carries a label: `public`, `company`, or a channel (`#name` or its id).
"""

from collections.abc import Iterable

from knowledge.value import Value

PUBLIC = "public"
COMPANY = "company"


class Audience(Value):
    """The labels that every reader of a reply may read."""

    labels: frozenset[str]

    def may_read(self, label: str) -> bool:
        return label in self.labels

    def may_read_all(self, labels: Iterable[str]) -> bool:
        return self.labels.issuperset(labels)

    def including(self, labels: Iterable[str]) -> "Audience":
        return Audience(labels=self.labels.union(labels))


OUTSIDERS = Audience(labels=frozenset({PUBLIC}))
STAFF = Audience(labels=frozenset({PUBLIC, COMPANY}))
