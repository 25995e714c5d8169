"""Keeps this process's calls within Slack's rate tiers, so that Slack need refuse none."""

import threading
import time
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

MINUTE_SECONDS = 62.0
"""With room for calls that take different times to arrive."""

_PER_MINUTE = {
    **dict.fromkeys(["users.list", "conversations.list", "usergroups.list", "usergroups.users.list"], 20),
    **dict.fromkeys(["conversations.history", "conversations.replies", "conversations.info"], 50),
    **dict.fromkeys(["conversations.open", "users.conversations", "chat.update", "reactions.add"], 50),
    **dict.fromkeys(["users.info", "conversations.members", "views.open", "views.update", "views.publish"], 100),
    **dict.fromkeys(["files.getUploadURLExternal", "files.completeUploadExternal"], 100),
    "files.info": 100,
    "canvases.getContent": 50,
    "reactions.remove": 20,
    "reacting": 15,  # A reaction that is to be removed again.
}
# One post a second in each channel, and short bursts.
_POST_BURST = 5
_UNLIMITED = 10_000
_SHARE_OF_BACKGROUND = 0.7
_SHARE_OF_EXTRAS = 0.4
_SHARE_OF_SOURCES = 0.6

_share: ContextVar[float] = ContextVar("share", default=1)


@contextmanager
def leaving_room() -> Iterator[None]:
    """For long reads that nobody is waiting for. They leave part of each tier to the questions."""
    token = _share.set(_SHARE_OF_BACKGROUND)
    try:
        yield
    finally:
        _share.reset(token)


class Pacer:
    """A tier is a method's name or, for posts, "chat.postMessage CHANNEL"."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._sent: dict[str, deque[float]] = defaultdict(deque)
        self._held_until: dict[str, float] = {}

    def take(self, tier: str) -> float:
        """Counts a call and returns 0, or returns how long to wait before asking again."""
        most = int(_most(tier) * _share.get())
        with self._lock:
            moment, sent = time.monotonic(), self._recent(tier)
            free_at = sent[-most] + MINUTE_SECONDS if len(sent) >= most else 0
            if (seconds := max(self._held_until.get(tier, 0), free_at) - moment) > 0:
                return seconds
            sent.append(moment)
            if tier.startswith("chat.postMessage"):
                second = MINUTE_SECONDS / 60
                self._held_until[tier] = (
                    max(self._held_until.get(tier, 0), moment - (_POST_BURST - 1) * second) + second
                )
            return 0

    def spare(self, tier: str) -> int:
        """How many calls could be made at once."""
        with self._lock:
            is_held = self._held_until.get(tier, 0) > time.monotonic()
            return 0 if is_held else _most(tier) - len(self._recent(tier))

    def has_plenty(self, tier: str) -> bool:
        """Whether a call that is not strictly needed leaves enough for those that are, here and on a second replica."""
        return self.spare(tier) > _most(tier) * (1 - _SHARE_OF_EXTRAS)

    def has_room_for_reading(self, tier: str) -> bool:
        """Whether a source, which may want the tier for hours, leaves enough of it to the replies."""
        return self.spare(tier) > _most(tier) * (1 - _SHARE_OF_SOURCES)

    def hold(self, tier: str, seconds: float) -> None:
        """Slack has refused a call all the same: other replicas count too. Every thread heeds its wait."""
        with self._lock:
            self._held_until[tier] = time.monotonic() + seconds

    def _recent(self, tier: str) -> deque[float]:
        sent, oldest = self._sent[tier], time.monotonic() - MINUTE_SECONDS
        while sent and sent[0] <= oldest:
            sent.popleft()
        return sent


def _most(tier: str) -> int:
    return _PER_MINUTE.get(tier, _UNLIMITED)
