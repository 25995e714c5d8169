"""Keeps out what `exclude` has once named, since anyone who may edit a page may rename it."""

from knowledge.sources.connector import Item, Memory
from knowledge.sources.source import Source


class RenamedExclusions:
    """A page that is moved out of an excluded one does come in, as does one whose title no longer fits a wildcard."""

    def __init__(self, source: Source, memory: Memory) -> None:
        self._source, self._memory = source, memory
        names = (each for each in source.exclude if "*" not in each and not each.startswith("!"))
        self._named = {name: set((memory.get(f"excluded by {name}") or "").split()) for name in names}

    def pattern_for(self, item: Item) -> str | None:
        """The one that keeps it out though its path no longer matches."""
        ids, titles = (*item.within, item.id), item.path.split("/")
        found = None
        for pattern, named in self._named.items():
            if not self._source.matches((pattern,), item.path):
                found = pattern if named.intersection(ids) else found
                continue
            paths = ("/".join(titles[:end]) for end in range(1, len(titles) + 1))
            pairs = zip(ids[-len(titles) :], paths, strict=False)
            outermost = next((id for id, path in pairs if self._source.matches((pattern,), path)), item.id)
            if outermost not in named:
                named.add(outermost)
                self._memory[f"excluded by {pattern}"] = " ".join(sorted(named))
        return found
