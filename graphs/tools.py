"""Tools gather evidence for the answer graph and conclude nothing."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from knowledge.audience import COMPANY, Audience
from knowledge.evidence import Evidence, Query

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    gather: Callable[[Query, Audience], Sequence[Evidence]]
    """Returns nothing for a question that is not its kind."""
    audience: str = COMPANY
    """The label that readers need before the tool is used at all."""


@dataclass
class Gathered:
    evidence: list[Evidence] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    """The tools that failed."""


def gather_from(requests: Sequence[tuple[Tool, Query]], audience: Audience) -> Gathered:
    gathered = Gathered()
    for tool, query in requests:
        if not audience.may_read(tool.audience):
            continue
        try:
            found = tool.gather(query, audience)
        except Exception:  # The edge of a tool: one that fails is named in the reply, and the rest go on.
            log.exception("The tool %s failed", tool.name)
            gathered.unchecked.append(tool.name)
            continue
        readable = (evidence for evidence in found if audience.may_read(evidence.label))
        gathered.evidence += (evidence.model_copy(update={"tool": tool.name}) for evidence in readable)
    return gathered
