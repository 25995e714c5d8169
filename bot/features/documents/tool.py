from bot.app.core import Core
from bot.app.tools import FeatureTool
from bot.features.documents.live_settings import sources_of
from bot.features.documents.services import index_of
from graphs.tools import Tool
from knowledge.audience import PUBLIC


def documents_tool(core: Core) -> Tool:
    return Tool(TOOL.name, "The company's documents.", index_of(core).search, PUBLIC, local=True)


def _labels(core: Core) -> list[str]:
    return [source.label for source in sources_of(core)]


TOOL: FeatureTool = FeatureTool("documents", "documents.tool", documents_tool, _labels)
