from functools import partial

from bot.app.core import Core, service
from bot.app.tools import all_tools
from bot.features.answers.settings import AnswerSettings
from bot.features.documents.exports import documents_tool, index_of
from graphs.answer.answerer import Answerer
from knowledge.index.pages import page_of
from knowledge.index.shortfalls import shortfalls_of


@service
def answerer_of(core: Core) -> Answerer:
    tools = [documents_tool(core)] if core.only_docs else all_tools(core)
    grading = AnswerSettings.of(core.settings).answers.grading
    index = index_of(core)
    shortfalls = partial(shortfalls_of, index)
    return Answerer(
        core.database,
        core.gateway,
        core.reranker,
        tools,
        core.web,
        grading,
        index.languages,
        shortfalls,
        partial(page_of, index),
        core.settings.today,
        core.settings.holidays,
    )
