"""The asker's open questions, in their App Home."""

from sqlalchemy import select

from bot.app.context import Bot
from bot.app.settings import Settings
from bot.features.answers.exports import load_question, questions
from bot.features.handovers.store import find_handovers
from bot.features.handovers.tables import handovers
from bot.slack.blocks import Block, header, sections
from bot.slack.directory import Directory
from bot.slack.markup import link, mention
from bot.wording import day, say
from knowledge.language.text import Language, shorten
from knowledge.store.database import Database

_MOST_LISTED = 20


def open_questions(bot: Bot, user: str, language: Language) -> list[Block]:
    listed = "\n".join(_open_questions(bot.database, bot.directory, bot.settings, user, language)) or say(
        language, "handovers.home_none_open"
    )
    return [header(say(language, "handovers.home_open")), *sections(listed)]


def _open_questions(
    database: Database, directory: Directory, settings: Settings, user: str, language: Language
) -> list[str]:
    mine = handovers.c.id.in_(select(questions.c.id).where(questions.c.asker == user))
    lines = []
    for handover in find_handovers(database, mine, handovers.c.state == "open")[-_MOST_LISTED:]:
        if asked := load_question(database, handover.id):
            question = link(directory.permalink(asked.channel, asked.ts, asked.thread), shorten(handover.question, 120))
            since = day(language, asked.at.astimezone(settings.timezone).date())
            state = "handovers.home_claimed" if handover.expert else "handovers.home_waiting"
            lines.append(f"• {question} · {say(language, state, date=since, expert=mention(handover.expert or ''))}")
    return lines
