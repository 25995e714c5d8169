"""What people asked that the documents did not answer, so that someone can write the missing page."""

from collections.abc import Iterator
from datetime import datetime, time, timedelta

from bot.app.context import Bot
from bot.features.answers.exports import StoredQuestion, questions
from bot.features.gaps.missed import embed_missed, missed_questions
from bot.runtime.handlers import Handlers
from bot.runtime.jobs import Job, enqueue
from bot.runtime.recurrence import Recurrence, first_seen
from bot.slack.blocks import Message, context, header, notice, sections
from bot.slack.directory import Directory
from bot.slack.markup import bold, escape, link
from bot.slack.payloads import Command
from bot.wording import say
from knowledge.language.text import Language, shorten
from knowledge.models.encoders import Embedder
from knowledge.store.database import Database
from knowledge.store.schema import now

_COMMAND_DAYS = 30
_MOST_GROUPS = 15
_EXAMPLES = 3


def gaps_report(database: Database, directory: Directory, embedder: Embedder, days: int, language: Language) -> Message:
    groups = missed_questions(database, embedder, questions.c.at > now() - timedelta(days=days))
    if not groups:
        return notice(say(language, "gaps.none", days=days))
    quotable = [group for group in groups if any(_is_quotable(directory, asked) for asked in group)]
    title = say(language, "gaps.title", days=days)
    blocks = [header(title)]
    for group in quotable[:_MOST_GROUPS]:
        blocks += sections(_group(directory, group, language))
    notes = []
    if hidden := sum(map(len, groups)) - sum(map(len, quotable)):
        notes.append(say(language, "gaps.private", count=hidden))
    if len(quotable) > _MOST_GROUPS:
        notes.append(say(language, "gaps.more", count=len(quotable) - _MOST_GROUPS))
    return Message(title, [*blocks, *context("\n".join(notes))])


def _group(directory: Directory, group: list[StoredQuestion], language: Language) -> str:
    public = [asked for asked in group if _is_quotable(directory, asked)]
    heading = bold(say(language, "gaps.times", count=len(group)))
    if len(public) < len(group):
        heading += " " + say(language, "gaps.of_which_private", count=len(group) - len(public))
    wordings = list({asked.text: asked for asked in reversed(public)}.values())[:_EXAMPLES]
    view = say(language, "gaps.view")
    examples = (
        f"• {escape(shorten(' '.join(asked.text.split()), 160))} "
        + link(directory.permalink(asked.channel, asked.ts, asked.thread), view)
        for asked in wordings
    )
    return "\n".join([heading, *examples])


def _is_quotable(directory: Directory, asked: StoredQuestion) -> bool:
    """Public when it was asked, and still."""
    return not asked.is_private and directory.is_public(asked.channel)


class ShowGaps(Job):
    command: Command

    def run(self, bot: Bot) -> None:
        user = self.command.user
        language = bot.directory.language_of(user)
        is_staff = bot.directory.person(user).is_staff
        message = (
            gaps_report(bot.database, bot.directory, bot.core.embedder, _COMMAND_DAYS, language)
            if is_staff
            else notice(say(language, "common.staff_only"))
        )
        bot.delivery.respond(self.command.response_url, message)


class PostGaps(Job):
    lane = "background"
    key: str

    def run(self, bot: Bot) -> None:
        bot.admins.tell(self.key, gaps_report(bot.database, bot.directory, bot.core.embedder, 7, bot.settings.language))


class EmbedMissed(Job):
    lane = "background"
    attempts = 1  # The next hour's does the same.

    def run(self, bot: Bot) -> None:
        embed_missed(bot.database, bot.core.embedder, questions.c.at > now() - timedelta(days=_COMMAND_DAYS))


def _due(bot: Bot, moment: datetime) -> Iterator[tuple[str, Job]]:
    yield f"embed-missed:{moment:%Y-%m-%dT%H}", EmbedMissed()
    mondays = Recurrence(time(9), {0}, bot.settings.timezone)
    if day := mondays.latest(moment, since=first_seen(bot.database, "gaps", moment)):
        yield f"gaps:{day}", PostGaps(key=f"gaps:{day}")


HANDLERS = Handlers(
    commands={"/jibiki gaps": lambda bot, command: enqueue(f"command:{command.id}", ShowGaps(command=command))},
    help="gaps.command_help",
    due=_due,
)
