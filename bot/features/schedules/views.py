"""The subscription form and the list of schedules."""

from collections.abc import Collection, Iterable, Sequence

from babel.dates import get_day_names

from bot.app.reports import offered_reports
from bot.app.settings import Settings
from bot.features.schedules.settings import EVERY_DAY, WEEKDAYS
from bot.features.schedules.store import Subscription
from bot.runtime.recurrence import FIRST_WORKING_DAY
from bot.slack import blocks
from bot.slack.blocks import Block, Message
from bot.slack.markup import channel_link, escape
from bot.wording import say
from knowledge.language.text import Language

FORM = "subscribe"
PAUSE, RESUME, REMOVE = "schedule_pause", "schedule_resume", "schedule_remove"


def report_name(report: str, language: Language) -> str:
    return say(language, offered_reports()[report].title)


def describe(entry: Subscription, settings: Settings, language: Language) -> str:
    """Plain text."""
    report = report_name(entry.report, language)
    if choice := offered_reports()[entry.report].currencies:
        report += f" ({choice.describe(settings, entry.currencies or choice.usual(settings))})"
    when = {"days": _days(entry.days, language), "time": f"{entry.at:%H:%M}", "zone": settings.timezone.key}
    described = say(language, "schedules.described", report=report, **when)
    place = settings.holidays
    return described + (say(language, "schedules.but_holidays", place=place) if place else "")


def form(settings: Settings, reports: Sequence[str], chosen: str, channel: str | None, language: Language) -> Block:
    def label(name: str, **values: object) -> str:
        return say(language, f"schedules.{name}", **values)

    kinds = blocks.menu(label("report"), "report", {kind: report_name(kind, language) for kind in reports}, chosen)
    channels = {"type": "conversations_select", "filter": {"include": ["public", "private"]}}
    names = {**get_day_names("wide", locale=language), FIRST_WORKING_DAY: label("first_working_day")}
    days = [{"text": {"type": "plain_text", "text": names[day]}, "value": str(day)} for day in sorted(names)]
    fields = [
        blocks.field("report", label("report"), kinds),
        blocks.field("channel", label("channel"), channels | ({"initial_conversation": channel} if channel else {})),
        blocks.field(
            "at",
            label("time"),
            {"type": "timepicker", "initial_time": "09:00"},
            hint=label("time_hint", zone=settings.timezone.key),
        ),
        blocks.field("days", label("days"), {"type": "checkboxes", "options": days, "initial_options": days[:5]}),
    ]
    choices = (offered_reports()[kind].currencies for kind in reports)
    if choice := next(filter(None, choices), None):
        hint = label("currencies_hint", usual=" ".join(choice.usual(settings)))
        fields.append(blocks.field("currencies", label("currencies"), blocks.text_box(), hint=hint, optional=True))
    fields += blocks.context(escape(label("how_to_manage")))
    return blocks.modal(FORM, label("title"), fields, submit=label("submit"), close=label("close"), state=language)


def listing(entries: Iterable[Subscription], settings: Settings, language: Language) -> Message:
    made: list[Block] = []
    for entry in entries:
        where = escape(entry.channel) if entry.channel.startswith("#") else channel_link(entry.channel)
        state = f" · *{say(language, 'schedules.is_paused')}*" if entry.paused else ""
        made += blocks.sections(f"{where} · {escape(describe(entry, settings, language))}{state}")
        if entry.in_settings:
            made += blocks.context(say(language, "schedules.in_settings"))
        else:
            action, label = (RESUME, "schedules.resume") if entry.paused else (PAUSE, "schedules.pause")
            remove = blocks.button(say(language, "schedules.remove"), f"{REMOVE}:{entry.id}", entry.id, "danger")
            made.append(blocks.actions(blocks.button(say(language, label), f"{action}:{entry.id}", entry.id), remove))
    if not made:
        return blocks.notice(say(language, "schedules.none"))
    title = say(language, "schedules.list_title")
    return Message(title, [blocks.header(title), *made])


def _days(days: Collection[int], language: Language) -> str:
    if FIRST_WORKING_DAY in days:
        others = frozenset(days) - {FIRST_WORKING_DAY}
        return " + ".join([say(language, "schedules.monthly"), *([_days(others, language)] if others else [])])
    if days in (WEEKDAYS, EVERY_DAY):
        return say(language, "schedules.weekdays" if days == WEEKDAYS else "schedules.every_day")
    names = get_day_names("abbreviated", locale=language)
    listed = ("・" if language == "ja" else ", ").join(names[day] for day in sorted(days))
    return say(language, "schedules.some_days", days=listed)
