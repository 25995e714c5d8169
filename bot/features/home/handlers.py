"""Help, status and the App Home."""

from typing import Any

from bot.app.context import Bot
from bot.runtime.handlers import Handlers, all_handlers
from bot.runtime.jobs import Job, enqueue
from bot.slack.blocks import Block, Message, header, notice, sections
from bot.slack.delivery import call_patiently
from bot.slack.markup import escape
from bot.slack.payloads import Command
from bot.wording import say
from graphs.llm.gateway import Gateway
from knowledge.language.text import Language, shorten
from knowledge.web import Web


def help_blocks(language: Language) -> list[Block]:
    commands = "\n".join(f"• {say(language, each.help)}" for each in all_handlers() if each.help)
    return [*sections(say(language, "home.help")), *sections(commands)]


class ShowHelp(Job):
    command: Command

    def run(self, bot: Bot) -> None:
        language, word = bot.directory.language_of(self.command.user), self.command.text
        blocks = help_blocks(language)
        if word.lower() not in ("", "help"):
            blocks = [*sections(say(language, "home.unknown", word=escape(shorten(word, 60)))), blocks[-1]]
        bot.delivery.respond(self.command.response_url, Message(say(language, "home.how"), blocks))


class ShowStatus(Job):
    command: Command

    def run(self, bot: Bot) -> None:
        language = bot.directory.language_of(self.command.user)
        if bot.directory.person(self.command.user).is_staff:
            lines = [line for each in all_handlers() if each.status for line in each.status(bot, language)]
            text = "\n".join(f"• {line}" for line in [*_model_status(bot.core.gateway, bot.core.web, language), *lines])
        else:
            text = say(language, "common.staff_only")
        bot.delivery.respond(self.command.response_url, notice(text))


class ShowHome(Job):
    attempts = 2
    user: str

    def run(self, bot: Bot) -> None:
        language = bot.directory.language_of(self.user)
        blocks = [header(say(language, "home.how")), *help_blocks(language)]
        blocks += [block for each in all_handlers() if each.home for block in each.home(bot, self.user, language)]
        call_patiently(bot.client.views_publish, user_id=self.user, view={"type": "home", "blocks": blocks})


def _model_status(gateway: Gateway, web_search: Web | None, language: Language) -> list[str]:
    web = say(language, "home.web_on" if web_search else "home.web_off")
    if not gateway.has_model:
        return [say(language, "home.local_only"), web]
    return [
        say(language, "home.models", models=" → ".join(provider.model for provider in gateway.main)),
        say(language, "home.tokens", used=gateway.tokens_today(), budget=gateway.daily_tokens),
        web,
    ]


def _on_home_opened(bot: Bot, event: dict[str, Any]) -> None:
    if event.get("tab") == "home":
        enqueue(f"home:{event['user']}:{event['event_ts']}", ShowHome(user=event["user"]))


HANDLERS = Handlers(
    commands={
        "/jibiki": lambda bot, command: enqueue(f"command:{command.id}", ShowHelp(command=command)),
        "/jibiki status": lambda bot, command: enqueue(f"command:{command.id}", ShowStatus(command=command)),
    },
    help="home.command_help",
    events={"app_home_opened": _on_home_opened},
)
