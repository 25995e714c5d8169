"""Your own tools, and the web."""

from collections.abc import Iterator

from bot.app.core import Core
from bot.app.tools import own_tools
from bot.cli.doctor.finding import NETWORK_FIX, Finding, failed, passed, unused
from knowledge.errors import JibikiError
from knowledge.web import WebUnavailable


def check_own_tools(core: Core) -> Iterator[Finding]:
    try:
        tools = own_tools(core)
    except JibikiError as error:
        core.services[own_tools] = []  # So that the channels can still be checked.
        yield failed("Tools", str(error), "Correct the file, or take it out of tools.")
    else:
        yield from (passed(f"Tool {tool.name}", f"It loads, audience {tool.audience}.") for tool in tools)


def check_web(core: Core) -> Iterator[Finding]:
    if not core.web:
        yield unused("Web search", "TAVILY_API_KEY is not set.")
        return
    try:
        core.web.results("weather", max_results=1)
    except WebUnavailable as error:
        yield failed("Web search", f"{error}.", f"Check TAVILY_API_KEY and the plan's credits. {NETWORK_FIX}")
    else:
        yield passed("Web search", "Tavily answers.")
