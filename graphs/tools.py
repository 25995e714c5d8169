"""Tools gather evidence for the answer graph and conclude nothing."""

import logging
import math
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from knowledge.audience import COMPANY, Audience, breadth
from knowledge.evidence import Evidence, Query

log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 20
# Long enough for a busy machine to load its models, yet a tool that hangs must not cost the reply.
LOCAL_TIMEOUT_SECONDS = 180


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    """Tells the drafting model what it can look up here."""
    gather: Callable[[Query, Audience], Sequence[Evidence]]
    """Runs on every question, and returns nothing for one that is not its kind."""
    audience: str = COMPANY
    """Who may read what it finds: "public", "company" or a channel."""
    local: bool = False
    """True if it sends no part of a query outside the company. Only then may a model write its queries.

    Any other tool gets the asker's message and nothing else, so no document can make it leak.
    """


@dataclass
class Gathered:
    evidence: list[Evidence] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    """The tools that failed."""


def gather_from(requests: Sequence[tuple[Tool, Query]], audience: Audience) -> Gathered:
    """Runs the tools at once."""
    allowed = [(tool, query) for tool, query in requests if audience.may_read(tool.audience)]
    pool = ThreadPoolExecutor(max(len(allowed), 1), thread_name_prefix="tool")
    running = [(tool, pool.submit(_gather, tool, query, audience)) for tool, query in allowed]
    pool.shutdown(wait=False)
    gathered, started = Gathered(), time.monotonic()
    for tool, result in running:
        deadline = started + (LOCAL_TIMEOUT_SECONDS if tool.local else TIMEOUT_SECONDS)
        try:
            gathered.evidence += result.result(max(deadline - time.monotonic(), 0))
        except Exception:  # The edge of a tool: one that fails is named in the reply, and the rest go on.
            log.exception("The tool %s failed", tool.name)
            gathered.unchecked.append(tool.name)
    return gathered


def _gather(tool: Tool, query: Query, audience: Audience) -> list[Evidence]:
    found = tool.gather(query, audience)
    labelled = (item.model_copy(update={"tool": tool.name, "label": _label(tool, item)}) for item in found)
    return [item for item in labelled if item.text.strip() and audience.may_read(item.label)]


def _label(tool: Tool, evidence: Evidence) -> str:
    """Evidence may be narrower than its tool, never wider."""
    if "label" not in evidence.model_fields_set:
        return tool.audience
    return min(evidence.label, tool.audience, key=breadth)


def best_first(evidence: Iterable[Evidence]) -> list[Evidence]:
    return sorted(evidence, key=lambda item: -math.inf if item.score is None else -item.score)
