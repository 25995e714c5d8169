"""Help, status and the App Home."""

from typing import Any

from sqlalchemy import select

from bot.app.context import Bot
from bot.features.answers.questions import load_question
from bot.features.answers.tables import questions
from bot.features.handovers.store import find_handovers
from bot.features.handovers.tables import handovers
from bot.features.learning import messages as learning
from bot.features.learning.teaching import may_review
from bot.runtime.handlers import Feature
from bot.runtime.jobs import Job, enqueue
from bot.slack.blocks import Block, Message, header, notice, sections
from bot.slack.delivery import call_patiently
from bot.slack.markup import escape, link, mention
from bot.slack.payloads import Command
from bot.wording import day, say
from knowledge.language.text import Language, shorten

_MOST_LISTED = 20


def help_blocks(language: Language) -> list[Block]:
    return [*sections(say(language, "home.help")), *sections(say(language, "home.commands"))]


class ShowHelp(Job):
    command: Command

    def run(self, bot: Bot) -> None:
        language, word = bot.language_of(self.command.user), self.command.text
        blocks = help_blocks(language)
        if word.lower() not in ("", "help"):
            blocks = [*sections(say(language, "home.unknown", word=escape(shorten(word, 60)))), blocks[-1]]
        bot.delivery.respond(self.command.response_url, Message(say(language, "home.how"), blocks))


class ShowStatus(Job):
    command: Command

    def run(self, bot: Bot) -> None:
        language = bot.language_of(self.command.user)
        if bot.directory.person(self.command.user).is_staff:
            lines = [line for feature in bot.features if feature.status for line in feature.status(bot, language)]
            text = "\n".join(f"• {line}" for line in [*_model_status(bot, language), *lines])
        else:
            text = say(language, "home.staff_only")
        bot.delivery.respond(self.command.response_url, notice(text))


class ShowHome(Job):
    attempts = 2
    user: str

    def run(self, bot: Bot) -> None:
        language = bot.language_of(self.user)
        blocks = [header(say(language, "home.how")), *help_blocks(language), header(say(language, "home.open"))]
        blocks += sections("\n".join(_open_questions(bot, self.user, language)) or say(language, "home.none_open"))
        owned = [saved for saved in bot.core.learned.owned_by(self.user) if may_review(bot, self.user, saved)]
        if owned:
            blocks.append(header(say(language, "home.saved")))
        for saved in owned[:_MOST_LISTED]:
            blocks += learning.saved_answer(bot, saved, language, longest=200)
            blocks.append(learning.choices(saved, language, ["confirm", "edit", "retire"]))
        call_patiently(bot.client.views_publish, user_id=self.user, view={"type": "home", "blocks": blocks})


def _open_questions(bot: Bot, user: str, language: Language) -> list[str]:
    mine = handovers.c.id.in_(select(questions.c.id).where(questions.c.asker == user))
    lines = []
    for handover in find_handovers(bot.database, mine, handovers.c.state == "open")[-_MOST_LISTED:]:
        if asked := load_question(bot.database, handover.id):
            question = link(
                bot.directory.permalink(asked.channel, asked.ts, asked.thread), shorten(handover.question, 120)
            )
            since = day(language, asked.at.astimezone(bot.settings.timezone).date())
            state = "home.claimed" if handover.expert else "home.waiting"
            lines.append(f"• {question} · {say(language, state, date=since, expert=mention(handover.expert or ''))}")
    return lines


def _model_status(bot: Bot, language: Language) -> list[str]:
    gateway = bot.core.gateway
    web = say(language, "home.web_on" if bot.core.web else "home.web_off")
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


FEATURE = Feature(
    commands={
        "/jibiki": lambda bot, command: enqueue(f"command:{command.id}", ShowHelp(command=command)),
        "/jibiki status": lambda bot, command: enqueue(f"command:{command.id}", ShowStatus(command=command)),
    },
    events={"app_home_opened": _on_home_opened},
)
