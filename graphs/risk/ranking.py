"""What comes first in a digest, and what is left to its thread."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence

from graphs.risk.digest import Item
from graphs.risk.match import Match
from knowledge.watchlist.vendor import Vendor

MOST_IN_THE_POST = 35
"""Past this, even likely risks go in the thread."""

_LIKELY = 0.5
_BY_CRITICALITY = (1, 0.8, 0.6)
_SHARE_OF_SPEND = 0.15


class Stakes:
    """How much a company matters to us."""

    def __init__(self, vendors: Iterable[Vendor]) -> None:
        self._spends: dict[str | None, list[float]] = defaultdict(list)
        for money in (money for vendor in vendors for money in vendor.spend):
            self._spends[money.currency].append(float(money.amount))
        for amounts in self._spends.values():
            amounts.sort()

    def weight(self, match: Match) -> float:
        """The chance counts twice over, so that a sure delay stands above a doubtful fire."""
        company = match.company
        size = max((self._standing(money.currency, float(money.amount)) for money in company.spend), default=0.5)
        stake = _BY_CRITICALITY[company.rank] * (1 - _SHARE_OF_SPEND + _SHARE_OF_SPEND * size)
        return round(match.chance**2 * (0.5 + 0.5 * match.gravity) * stake, 4)

    def _standing(self, currency: str | None, amount: float) -> float:
        """Among the spends in its currency, from 0 to 1. The digest must not depend on a source of exchange rates."""
        amounts = self._spends[currency]
        return (bisect_left(amounts, amount) + 0.5) / (len(amounts) or 1)


def split(items: Sequence[Item]) -> tuple[list[Item], list[Item]]:
    """The post and its thread, each in the order given. A level decides; with none, the chance of harm does."""
    post: list[Item] = []
    thread: list[Item] = []
    for item in items:
        news = (impact for impact in item.impacts if impact.harm is not None or not impact.official)
        is_likely = any(impact.harm is None or impact.harm >= _LIKELY for impact in news)
        matters = item.level != "Low" if item.level else is_likely
        matters |= any(impact.official and not impact.official.is_minor for impact in item.impacts)
        (post if matters and len(post) < MOST_IN_THE_POST else thread).append(item)
    return post, thread
