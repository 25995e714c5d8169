from bot.app.core import Core
from bot.app.tools import FeatureTool
from bot.features.learning.services import learned_of
from graphs.tools import Tool
from knowledge.audience import PUBLIC


def _build(core: Core) -> Tool:
    return Tool(TOOL.name, "Answers that experts have saved.", learned_of(core).search, PUBLIC, local=True)


def _labels(core: Core) -> list[str]:
    """Except those of single DMs, which count only in that DM."""
    return [label for label in learned_of(core).labels() if not label.startswith("D")]


TOOL: FeatureTool = FeatureTool("learned", "learning.tool", _build, _labels)
