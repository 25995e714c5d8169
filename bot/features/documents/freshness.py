"""Says when each source was last read, and tells the admins of one that is stale."""

from collections.abc import Iterator
from datetime import datetime

from bot.app.context import Bot
from bot.app.unreadable import why_unread
from bot.features.documents.live_settings import sources_of
from bot.slack.blocks import notice
from bot.wording import day, say
from knowledge.audience import STAFF
from knowledge.index.ledger import folder_troubles
from knowledge.index.withholding import withheld_files
from knowledge.language.text import Language, shorten
from knowledge.readers.causes import Cause
from knowledge.sources.mirror import counts, digest, source_title
from knowledge.sources.source import Source
from knowledge.sources.state import State, states
from knowledge.store.schema import now

_FOLDERS_NOTE = "folders_read_at"
_LONGEST_TITLE = 80


def note_folders_read(bot: Bot) -> None:
    if bot.database.note(_FOLDERS_NOTE) != (minute := now().isoformat(timespec="minutes")):
        bot.database.set_note(_FOLDERS_NOTE, minute)


def status(bot: Bot, language: Language) -> Iterator[str]:
    known, troubles = states(bot.database), folder_troubles(bot.database)
    folders_read_at = bot.database.note(_FOLDERS_NOTE)
    for number, source in enumerate(list(sources_of(bot.core)), 1):
        if source.is_remote:
            text = _described(bot, source, known.get(source.name, State()), language)
        elif source.name in troubles:
            text = say(language, "documents.folder_stale", cause=why_unread(language, *troubles[source.name]))
        elif folders_read_at:
            text = say(language, "documents.read", time=_time(bot, datetime.fromisoformat(folders_read_at), language))
        else:
            text = say(language, "documents.reading")
        yield f"{_name(bot, source, number, language)}: {text}"


def tell_of_stale_sources(bot: Bot) -> None:
    """Once when it turns stale, and once more when it stops answering."""
    remote = [(number, each) for number, each in enumerate(list(sources_of(bot.core)), 1) if each.is_remote]
    known, language = states(bot.database) if remote else {}, bot.settings.language
    for number, source in remote:
        if (state := known.get(source.name, State())).is_stale(now()):
            note = f"stale_source:{digest(source.name)}"
            is_lost = state.causes[0].code in ("not_in_channel", "channel_not_found")
            key = f"{note}:{digest(state.failing_since, is_lost or state.is_in_doubt(now()))[:16]}"
            if bot.database.note(note) != key:
                name, text = _name(bot, source, number, language), _described(bot, source, state, language)
                phrase = "documents.channel_lost" if is_lost else "documents.source_notice"
                bot.admins.tell(key, notice(say(language, phrase, source=name, state=text)))
                bot.database.set_note(note, key)


def stale_count(bot: Bot) -> int:
    return sum(state.is_stale(now()) for state in states(bot.database).values())


def _described(bot: Bot, source: Source, state: State, language: Language) -> str:
    read, restricted, outdated = counts(bot.database, source.name)
    withheld = len(withheld_files(bot.database, {source.name: source.label}))
    parts = []
    if state.read_at:
        parts.append(say(language, "documents.read", time=_time(bot, state.read_at, language)))
    elif not state.failing_since:
        parts.append(say(language, "documents.reading"))
    if read or state.read_at:
        parts.append(say(language, "documents.count", count=max(read - withheld, 0)))
    if withheld:
        parts.append(say(language, "documents.withheld", count=withheld))
    if restricted:
        parts.append(say(language, "documents.restricted", count=restricted))
    if outdated:
        parts.append(say(language, "documents.outdated", count=outdated))
    if state.failing_since:
        key = "documents.stale" if state.is_stale(now()) else "documents.failing"
        causes = [_for_all_staff(cause, source) for cause in state.causes]
        since = _time(bot, state.failing_since, language)
        parts.append(say(language, key, time=since, cause=why_unread(language, *causes)))
    if state.is_in_doubt(now()):
        parts.append(say(language, "documents.in_doubt"))
    return " · ".join(parts)


def _for_all_staff(cause: Cause, source: Source) -> Cause:
    """Where a restricted source leads may say what it is about."""
    cause, private = cause.for_staff, () if STAFF.may_read(source.label) else ("address", "error")
    hidden = {name: "…" for name in cause.details if name in private}
    return Cause(cause.code, cause.details | hidden)


def _name(bot: Bot, source: Source, number: int, language: Language) -> str:
    """Names only what all staff may read, and no place on the server."""
    channel = source.is_conversation and bot.directory.last_known_id(source.name)
    if channel and bot.directory.is_public(channel):
        return bot.directory.channel_name(channel)
    if not STAFF.may_read(source.label):
        return say(language, "documents.unnamed", number=number)
    if title := source.is_remote and source_title(bot.database, source.name):
        return f"{shorten(title, _LONGEST_TITLE)} ({source.name})"
    return source.name.rpartition("/")[2] if source.name.startswith("file:") else source.name


def _time(bot: Bot, moment: datetime, language: Language) -> str:
    local = moment.astimezone(bot.settings.timezone)
    return f"{day(language, local.date())} {local:%H:%M %Z}"
