"""`/jibiki report`. It goes to the DM, since what it may name depends on who reads it."""

from bot.app.context import Bot
from bot.features.report import phrasing
from bot.features.report.spreadsheet import as_csv
from bot.features.report.usage import Usage, period, usage
from bot.runtime.handlers import Handlers
from bot.runtime.jobs import Job, enqueue
from bot.slack.blocks import Message, context, header, notice, sections
from bot.slack.markup import bold, escape, link
from bot.slack.payloads import Command
from bot.wording import say
from knowledge.language.text import Language, shorten


class SendReport(Job):
    lane = "background"
    command: Command

    def run(self, bot: Bot) -> None:
        command, language = self.command, bot.directory.language_of(self.command.user)
        if not bot.directory.person(command.user).is_staff:
            reply = notice(say(language, "common.staff_only"))
        elif not (days := period(command.text, bot.settings.today())):
            reply = notice(say(language, "report.bad_month"))
        else:
            from bot.features.report.chart import chart  # Matplotlib is large.

            counted = usage(bot.core, *days, bot.directory.audience_of(command.user), bot.directory.is_public)
            key, channel = f"report:{command.id}", bot.delivery.direct_channel(command.user)
            title, name = phrasing.title(counted, language), f"jibiki-{counted.first}-to-{counted.last}"
            ts = bot.delivery.post(key, channel, message := _message(counted, language))
            bot.delivery.upload(f"{key}:chart", channel, ts, f"{name}.png", title, chart(counted, language))
            bot.delivery.upload(f"{key}:csv", channel, ts, f"{name}.csv", title, as_csv(counted))
            reply = Message(title, [*message.blocks, *context(say(language, "report.see_dm"))])
        bot.delivery.respond(command.response_url, reply)


def _message(counted: Usage, language: Language) -> Message:
    title = phrasing.title(counted, language)
    blocks = [header(title), *sections(_bullets(phrasing.figures(counted, language)))]
    listed = phrasing.lists(counted, language, escape, lambda page: link(page.url, shorten(page.title, 100)))
    for heading, lines in listed.items():
        blocks += sections(f"{bold(heading)}\n{_bullets(lines)}")
    return Message(title, [*blocks, *context("\n".join(phrasing.notes(counted, language)))])


def _bullets(lines: list[str]) -> str:
    return "\n".join(f"• {line}" for line in lines)


HANDLERS = Handlers(
    commands={"/jibiki report": lambda _, command: enqueue(f"command:{command.id}", SendReport(command=command))},
    help="report.command_help",
)
