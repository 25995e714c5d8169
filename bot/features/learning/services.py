from bot.app.core import Core, service
from knowledge.learned.answers import LearnedAnswers


@service
def learned_of(core: Core) -> LearnedAnswers:
    return LearnedAnswers(core.database, core.embedder, core.reranker, core.settings.today)
