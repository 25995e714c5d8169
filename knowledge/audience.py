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
    withheld: frozenset[str] = frozenset()
    """Channel labels that they might read, had an admin confirmed a change to the channel."""

    def may_read(self, label: str) -> bool:
        return label in self.labels

    def may_read_all(self, labels: Iterable[str]) -> bool:
        return self.labels.issuperset(labels)

    def including(self, labels: Iterable[str]) -> "Audience":
        return self.model_copy(update={"labels": self.labels.union(labels)})


def breadth(label: str) -> int:
    """Orders labels from the narrowest, a channel, to the widest."""
    return {PUBLIC: 2, COMPANY: 1}.get(label, 0)


def widens(origin: str, destination: str) -> bool:
    """Whether text that goes from one label to the other gains a reader."""
    return origin != destination and breadth(destination) >= breadth(origin)


OUTSIDERS = Audience(labels=frozenset({PUBLIC}))
STAFF = Audience(labels=frozenset({PUBLIC, COMPANY}))
