"""`/jibiki compare`."""

from collections.abc import Iterator

from bot.app.context import Bot
from bot.app.settings import Settings
from bot.features.compare import phrasing
from bot.features.compare.settings import CompareSettings
from bot.runtime.handlers import Handlers
from bot.runtime.jobs import Job, enqueue
from bot.slack.api import SlackRefused
from bot.slack.blocks import Message, context, notice, sections
from bot.slack.directory import Directory
from bot.slack.markup import bold, escape, from_markdown
from bot.slack.payloads import Command
from bot.wording import say
from graphs.compare.outcome import Contrast, Opinion
from graphs.llm.gateway import Gateway
from knowledge.language.text import language_of


class CompareModels(Job):
    attempts = 1  # Another try would pay every model again.
    command: Command

    def run(self, bot: Bot) -> None:
        command = self.command
        for number, message in enumerate(self._messages(bot.directory, bot.core.gateway, bot.settings)):
            try:
                bot.delivery.respond(command.response_url, message)
            except SlackRefused:  # A command can be answered only five times.
                bot.delivery.post(f"compare:{command.id}:{number}", bot.delivery.direct_channel(command.user), message)

    def _messages(self, directory: Directory, gateway: Gateway, settings: Settings) -> Iterator[Message]:
        settings = CompareSettings.of(settings)
        question, user = self.command.text, self.command.user
        language = language_of(question, default=directory.language_of(user))
        if not directory.person(user).is_staff:
            yield notice(say(language, "common.staff_only"))
            return
        if refusal := phrasing.refusal(settings, question, language):
            yield notice(refusal)
            return
        from graphs.compare.graph import compare  # LangGraph is slow to import.

        for result in compare(question, gateway, settings.providers()):
            match result:
                case Opinion():
                    answer = sections(f"{bold(escape(result.name))}\n{from_markdown(result.text)}")
                    yield Message(result.name, [*answer, *context(escape(phrasing.about(result, language)))])
                case Contrast():
                    yield notice(phrasing.last_note(result, language))


HANDLERS = Handlers(
    commands={"/jibiki compare": lambda bot, command: enqueue(f"command:{command.id}", CompareModels(command=command))},
    help="compare.command_help",
)
