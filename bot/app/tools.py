"""Every kind of evidence that a mention can reach: the features' tools, and those that the settings name."""

import runpy
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from bot.app.core import Core, service
from bot.app.features import parts
from bot.wording import say
from graphs.tools import Tool
from knowledge.audience import STAFF, Audience
from knowledge.errors import JibikiError
from knowledge.evidence import Evidence
from knowledge.language.text import Language


@dataclass(frozen=True)
class FeatureTool:
    """In a feature's `tool.py`."""

    name: str
    title: str
    """The key of its name in a reply, such as the one that says it failed."""
    build: Callable[[Core], Tool | None]
    """None if the settings leave it nothing to search."""
    labels: Callable[[Core], Iterable[str]] | None = None
    """The channels that its evidence is tied to, so that their members are looked up."""
    warm_up: Callable[[Core], object] | None = None
    """Loads what the first question would otherwise wait for."""
    files: Callable[[Core, str, Audience], Iterable[tuple[str, bytes]]] | None = None
    """The name and content of each file that an Evidence's `files` stands for."""


def all_tools(core: Core) -> list[Tool]:
    tools = [tool for part in parts("tool", FeatureTool) if (tool := part.build(core))]
    for tool in own_tools(core):
        if tool.name in ("web", "attachments", *(other.name for other in tools)):
            raise JibikiError(f'tools: two tools are named "{tool.name}".')
        tools.append(tool)
    return tools


@service
def own_tools(core: Core) -> list[Tool]:
    return [_load_tool(path) for path in core.settings.tools]


def files_of(core: Core, evidence: Evidence, audience: Audience) -> Iterator[tuple[str, bytes]]:
    for part in parts("tool", FeatureTool):
        if evidence.files and part.files and part.name == evidence.tool:
            yield from part.files(core, evidence.files, audience)


def tool_title(name: str, language: Language) -> str:
    titles = {part.name: part.title for part in parts("tool", FeatureTool)} | {
        "web": "common.web",
        "attachments": "common.attachments",
    }
    return say(language, titles[name]) if name in titles else name


def labels_in_use(core: Core) -> set[str]:
    labels = {label for part in parts("tool", FeatureTool) if part.labels for label in part.labels(core)}
    return labels | {tool.audience for tool in own_tools(core)}


def operator_audience(core: Core) -> Audience:
    """Whoever runs the terminal can open every folder anyway."""
    return STAFF.including(labels_in_use(core))


def warm_up(core: Core) -> None:
    """Builds the tools and loads the models, before threads race to. Another language's load when it is met."""
    all_tools(core)
    core.reranker.fetch()
    core.reranker.for_language(core.settings.language).score("ready", ["ready"])
    core.embedder.embed(["ready"])
    for part in parts("tool", FeatureTool):
        if part.warm_up:
            part.warm_up(core)


def _load_tool(path: Path) -> Tool:
    try:
        tool = runpy.run_path(str(path)).get("TOOL")
    except Exception as error:  # The edge of someone else's code.
        raise JibikiError(f"tools: {path} failed to load: {type(error).__name__}: {error}") from error
    if not isinstance(tool, Tool):
        raise JibikiError(f"tools: {path} must define TOOL = Tool(…).")
    return tool
