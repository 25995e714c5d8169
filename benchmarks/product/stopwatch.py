"""Collects the times of named actions, and ranks them by how far they are from what their user expects."""

import os
import statistics
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import psutil

# The seconds aimed at.
REPLY, DOCUMENT, COMMAND, COMMAND_WITH_MODELS, BATCH = 0.25, 1, 1, 2, 10
COLD_ALLOWANCE = 1
"""Added to the aim for a first use in the bot, which may load a model or a library."""


class Action(NamedTuple):
    interface: str
    name: str
    aim: float


class Stopwatch:
    def __init__(self, *, counts_cpu: bool) -> None:
        self.scale = 1
        self.bot: psutil.Process | None = None
        self._counts_cpu = counts_cpu
        self._seconds: defaultdict[Action, defaultdict[int, list[float]]] = defaultdict(lambda: defaultdict(list))

    @contextmanager
    def __call__(self, interface: str, name: str, aim: float = REPLY) -> Iterator[None]:
        """The first time that an action is timed at a scale is its cold one."""
        started = self.now()
        yield
        self.note(Action(interface, name, aim), self.now() - started)

    def note(self, action: Action, seconds: float) -> None:
        self._seconds[action][self.scale].append(seconds)

    def now(self) -> float:
        if not self._counts_cpu:
            return time.perf_counter()
        return sum(os.times()[2:4]) + (sum(self.bot.cpu_times()[:4]) if self.bot else 0)

    def table(self, scales: list[int]) -> Iterator[str]:
        heads = [f"{scale}×, {state}" for scale in scales for state in ("cold", "warm")]
        yield f"| Interface | Action | Aim, s | {' | '.join(heads)} | Worst ÷ aim |\n{'|---' * (len(heads) + 4)}|"
        for action in sorted(self._seconds, key=self._gap, reverse=True):
            seconds = (each for scale in scales for each in self._pair(action, scale))
            cells = [*map(str, action), *("" if each is None else f"{each:.2f}" for each in seconds)]
            yield f"| {' | '.join(cells)} | {self._gap(action):.1f} |"

    def _pair(self, action: Action, scale: int) -> tuple[float | None, float | None]:
        cold, *warm = self._seconds[action].get(scale, [None])
        return cold, statistics.median(warm) if warm else None

    def _gap(self, action: Action) -> float:
        pairs = [self._pair(action, scale) for scale in self._seconds[action]]
        allowance = COLD_ALLOWANCE * (action.interface != "Terminal")
        return max(max(cold / (action.aim + allowance), (warm or 0) / action.aim) for cold, warm in pairs)
