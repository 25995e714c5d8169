"""The addresses that a crawl has met, and those that it has yet to visit."""

import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator

from knowledge.readers.causes import Cause
from knowledge.sources.connector import Context, Incomplete, Unread
from knowledge.sources.website.addresses import Prefix, identity, is_file

MOST_ADDRESSES = 100_000
_MOST_QUERIES_OF_A_PATH = 1_000


class Frontier:
    """Of an address that has been visited it keeps a hash alone."""

    def __init__(self, context: Context, prefix: Prefix, allows: Callable[[str], bool], start: str) -> None:
        self._context, self._prefix, self._allows = context, prefix, allows
        # Pages with plain addresses go first, so that of two copies, that one is cited.
        self._pages: deque[str] = deque()
        self._later: deque[str] = deque()
        self._met = {hash(identity(start))}
        self._queries: Counter[int] = Counter()
        self.limits_passed: list[Incomplete | Unread] = []

    def __iter__(self) -> Iterator[str]:
        while self._pages or self._later:
            if not self._is_a_raw_copy(address := (self._pages or self._later).popleft()):
                yield address

    def meet(self, addresses: Iterable[str]) -> list[str]:
        """Returns those that will now be visited."""
        new = []
        for address in addresses:
            if not self._prefix.holds(address) or hash(identity(address)) in self._met:
                continue
            if len(self._met) >= MOST_ADDRESSES:
                self.limits_passed = [Incomplete(Cause("too_many_addresses", {"most": MOST_ADDRESSES}))]
                break
            self._met.add(hash(identity(address)))
            if self._is_wanted(address) and self._is_within_its_quota(address):
                (self._later if "?" in address or is_file(address) else self._pages).append(address)
                new.append(address)
        return new

    def visit_again(self, address: str) -> None:
        self._later.append(address)

    def _is_wanted(self, address: str) -> bool:
        """A page that `include` does not name may still lead to one that it does."""
        path = self._prefix.path_of(address)
        is_left_out = self._context.excludes(path) or (is_file(address) and not self._context.wants(path))
        return not is_left_out and not self._prefix.is_generated(address) and self._allows(address)

    def _is_within_its_quota(self, address: str) -> bool:
        place, _, query = address.partition("?")
        if not query:
            return True
        self._queries[hash(place)] += 1
        if self._queries[hash(place)] == _MOST_QUERIES_OF_A_PATH + 1:
            cause = Cause("too_many_addresses", {"most": _MOST_QUERIES_OF_A_PATH})
            self.limits_passed.append(Unread(f"{place}?", f"{self._prefix.path_of(place)}?…", cause))
        return self._queries[hash(place)] <= _MOST_QUERIES_OF_A_PATH

    def _is_a_raw_copy(self, address: str) -> bool:
        """Some sites offer each page's Markdown beside it."""
        stem = re.sub(r"(?<=/)index\.(html\.)?md$|(\.html)?\.md$", "", address)
        return stem != address and any(hash(f"{stem}{end}") in self._met for end in ("", "/", ".html"))
