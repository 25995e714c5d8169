"""Every kind of evidence that a mention can reach. A new one is one more `Tool` here, or in the settings."""

import runpy
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from graphs.tools import Tool
from knowledge.audience import PUBLIC
from knowledge.errors import JibikiError

if TYPE_CHECKING:
    from bot.app.core import Core


def documents_tool(core: "Core") -> Tool:
    return Tool("documents", "The company's documents.", core.index.search, PUBLIC, local=True)


def all_tools(core: "Core") -> list[Tool]:
    from bot.features.currency.tool import gather_rates
    from bot.features.risk.tool import gather_vendors

    tools = [
        documents_tool(core),
        Tool("learned", "Answers that experts have saved.", core.learned.search, PUBLIC, local=True),
        Tool("rates", "Exchange rates, and their cost to our vendor spend.", partial(gather_rates, core), PUBLIC, True),
    ]
    if core.settings.risk.watchlist:
        description = "A vendor, by name: what it supplies, our spend, and its risk news."
        tools.append(Tool("vendors", description, partial(gather_vendors, core), local=True))
    for tool in core.own_tools:
        if tool.name in ("web", *(other.name for other in tools)):
            raise JibikiError(f'tools: two tools are named "{tool.name}".')
        tools.append(tool)
    return tools


def load_tool(path: Path) -> Tool:
    """From a Python file that the settings name."""
    try:
        tool = runpy.run_path(str(path)).get("TOOL")
    except Exception as error:  # The edge of someone else's code.
        raise JibikiError(f"tools: {path} failed to load: {type(error).__name__}: {error}") from error
    if not isinstance(tool, Tool):
        raise JibikiError(f"tools: {path} must define TOOL = Tool(…).")
    return tool
