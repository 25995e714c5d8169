from bot.app.core import Core
from bot.app.tools import FeatureTool
from bot.features.documents.live_settings import sources_of
from bot.features.documents.services import index_of
from graphs.tools import Tool
from knowledge.audience import PUBLIC, Audience
from knowledge.evidence import Evidence, Query
from knowledge.index.in_force import still_allowed


def documents_tool(core: Core) -> Tool:
    index = index_of(core)

    def search(query: Query, audience: Audience) -> list[Evidence]:
        return still_allowed(index.database, index.sources, index.search(query, audience, query.depth))

    return Tool(TOOL.name, "The company's documents.", search, PUBLIC, local=True)


def _labels(core: Core) -> list[str]:
    return [source.label for source in sources_of(core)]


def _warm_up(core: Core) -> None:
    index_of(core).warm_up()


TOOL: FeatureTool = FeatureTool("documents", "documents.tool", documents_tool, _labels, _warm_up)
