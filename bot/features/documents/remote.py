"""Gives each remote source its secrets and its endpoint, and syncs it on a thread of its own."""

import logging
import math
import threading
import time
from collections import defaultdict
from collections.abc import Sequence

from bot.app.core import Core, service
from bot.app.environment import variable
from bot.app.unreadable import why_unread
from bot.features.documents.kinds import KINDS, connector_class
from knowledge.audience import STAFF
from knowledge.readers.causes import Cause
from knowledge.sources.connector import Context, Stopped
from knowledge.sources.mirror import digest
from knowledge.sources.pull import Pulled, pull, settings_digest
from knowledge.sources.source import Source, clone_folder
from knowledge.sources.state import State, states
from knowledge.store.database import Database
from knowledge.store.schema import now

log = logging.getLogger(__name__)

MOST_AT_ONCE = 8
"""Each takes a process that parses, and on Postgres a connection for its lock, which replies must not run short of."""
_KEPT_FOR_THE_QUICK = 2
_QUICK_SECONDS = 120


def context_for(core: Core, database: Database, source: Source, stop: threading.Event) -> Context:
    secrets = {}
    for number, secret in enumerate(connector_class(source.kind).secrets(source.name)):
        if value := variable(source.token_env if source.token_env and not number else secret.variable):
            secrets[secret.variable] = value
    return Context(
        address=source.name,
        secrets=secrets,
        endpoint=getattr(core.settings.endpoints, source.kind, "").rstrip("/"),
        label=source.label,
        readers=source.readers,
        folder=clone_folder(database.folder, source.name),
        program=core,
        stop=stop,
    )


def is_due(source: Source, state: State) -> bool:
    check_seconds = source.check_seconds or connector_class(source.kind).check_seconds
    return state.is_due(now(), settings_digest(source), check_seconds)


class Pulling(threading.Thread):
    """One sync of one source. It is a daemon, since it is safe to cut short."""

    def __init__(self, core: Core, database: Database, source: Source, *, waits: bool, if_due: bool) -> None:
        """`waits` for a sync of that source in another process, and otherwise leaves the work to it."""
        super().__init__(name="source", daemon=True)
        self._core, self._database, self._waits, self._if_due = core, database, waits, if_due
        self.stop = threading.Event()
        self.pulled = Pulled(source)
        self.error: Exception | None = None

    def run(self) -> None:
        try:
            lock = self._database.lock(f"source-{digest(self.pulled.source.name)[:16]}")
            if lock.acquire(wait=self._waits):
                try:
                    self._pull()
                finally:
                    lock.release()
        except Stopped:
            pass
        except Exception as error:  # The edge of a thread.
            self.error = error

    def _pull(self) -> None:
        source = self.pulled.source
        state = states(self._database).get(source.name, State())
        if not state.must_wait(now()) and (not self._if_due or is_due(source, state)):
            context = context_for(self._core, self._database, source, self.stop)
            pull(self._database, connector_class(source.kind), context, self.pulled)


class Puller:
    """The running bot's syncs, side by side and off every question's path."""

    def __init__(self, core: Core) -> None:
        self._core = core
        self._running: dict[str, Pulling] = {}
        self._tried: dict[str, float] = {}
        self._lock = threading.Lock()
        self._is_closed = False

    def start_what_is_due(self, sources: Sequence[Source]) -> None:
        """Each is due after a start, which may have brought a new token."""
        with self._lock:
            self._tidy(sources)
            waiting = [each for each in sources if each.is_remote and each.name not in self._running]
            if self._is_closed or not waiting:
                return
            known = defaultdict(State, states(self._core.database))
            due = [each for each in waiting if each.name not in self._tried or is_due(each, known[each.name])]
            due.sort(key=lambda each: self._tried.get(each.name, 0))
            for source in due:
                is_quick = (known[source.name].seconds_taken or math.inf) < _QUICK_SECONDS
                if len(self._running) >= MOST_AT_ONCE - (0 if is_quick else _KEPT_FOR_THE_QUICK):
                    continue
                pulling = Pulling(
                    self._core, self._core.database, source, waits=False, if_due=source.name in self._tried
                )
                self._running[source.name], self._tried[source.name] = pulling, time.monotonic()
                pulling.start()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
        for pulling in self._running.values():
            pulling.stop.set()
        for pulling in self._running.values():
            pulling.join(1)

    def _tidy(self, sources: Sequence[Source]) -> None:
        for name, pulling in list(self._running.items()):
            if pulling.pulled.source not in sources:
                pulling.stop.set()  # Its settings have changed.
            if pulling.is_alive():
                continue
            del self._running[name]
            source = pulling.pulled.source
            if pulling.error:
                log.error("%s failed to sync, and will run again.", _entry(source, sources), exc_info=pulling.error)
            elif failure := pulling.pulled.failure:
                log.warning("%s is not in sync: %s.", _entry(source, sources), _why(failure, source))


def _entry(source: Source, sources: Sequence[Source]) -> str:
    """Without its address, which may say what a restricted source is about."""
    kind = source.kind if source.kind in KINDS else "python"
    numbers = {each.name: number for number, each in enumerate(sources, 1)}
    if source.name not in numbers:
        return f"A former [[documents]] entry ({kind})"
    return f"[[documents]] number {numbers[source.name]} ({kind})"


def _why(cause: Cause, source: Source) -> str:
    private = () if STAFF.may_read(source.label) else ("address", "host", "error")
    hidden = {name: "…" for name in cause.details if name in private}
    return why_unread("en", Cause(cause.code, cause.details | hidden))


@service
def puller_of(core: Core) -> Puller:
    puller = Puller(core)
    core.database  # noqa: B018  Opened first, so that it is closed last.
    core.on_exit.callback(puller.close)
    return puller
