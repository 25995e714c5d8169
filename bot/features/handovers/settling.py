"""Ends a handover, and takes the result to the asker."""

from bot.context import Bot
from bot.features.handovers.card import refresh_card
from bot.features.handovers.case import Case
from bot.features.handovers.store import change_if_open
from bot.locales import say
from bot.slack.answers import answer_blocks
from bot.slack.api import SlackRefused
from bot.slack.blocks import Block, Message, sections
from bot.slack.markup import escape, mention, quoted, with_links
from graphs.answer.outcome import Answered
from knowledge.text import shorten

Refusal = str
"""The name of a phrase in handovers.toml."""


def send_answer(
    bot: Bot, case: Case, click: str, expert: str, text: str, *, from_draft: bool = False, draft: Answered | None = None
) -> Refusal | None:
    """`draft` is given when it is sent unedited, so that its sources go with it."""
    asked, language = case.asked, case.run.question.language
    labels = case.run.labels if from_draft else frozenset()
    fits_room = case.origin(bot).audience.may_read_all(labels)
    if not fits_room and not bot.directory.audience_of(asked.asker, labels).may_read_all(labels):
        return "cannot_share_draft"
    changes = {"state": "answered", "expert": expert, "answer": text, "from_draft": from_draft}
    if not change_if_open(bot.database, asked.id, click, **changes):
        return "too_late"
    credit = sections(say(language, "handovers.answer_from", asker=mention(asked.asker), expert=mention(expert)))
    blocks = [*credit, *(answer_blocks(draft, language) if draft else sections(with_links(text)))]
    if fits_room:
        _tell_asker(bot, case, "settled", blocks)
    else:
        _tell_in_dm(bot, case, "settled-dm", blocks)
        _tell_asker(bot, case, "settled", sections(say(language, "handovers.answer_in_dm", expert=mention(expert))))
    refresh_card(bot, asked.id)
    return None


def close(bot: Bot, case: Case, click: str, expert: str) -> Refusal | None:
    if not change_if_open(bot.database, case.asked.id, click, state="closed", expert=expert):
        return "too_late"
    people = {"asker": mention(case.asked.asker), "expert": mention(expert)}
    _tell_asker(bot, case, "closed", sections(say(case.run.question.language, "handovers.closed_by", **people)))
    refresh_card(bot, case.asked.id)
    return None


def _tell_asker(bot: Bot, case: Case, step: str, blocks: list[Block]) -> None:
    """In the thread where they asked; in their DM if that is gone."""
    asked = case.asked
    if asked.is_deleted:
        _tell_in_dm(bot, case, step, blocks)
        return
    try:
        bot.delivery.post(f"{step}:{asked.id}", asked.channel, _message(case, step, blocks), asked.thread)
    except SlackRefused:
        _tell_in_dm(bot, case, step, blocks)


def _tell_in_dm(bot: Bot, case: Case, step: str, blocks: list[Block]) -> None:
    question = sections(quoted(escape(shorten(case.handover.question, 500))))
    channel = bot.delivery.direct_channel(case.asked.asker)
    bot.delivery.post(f"{step}:{case.asked.id}", channel, _message(case, step, [*question, *blocks]))


def _message(case: Case, step: str, blocks: list[Block]) -> Message:
    return Message(
        say(case.run.question.language, "handovers.closed" if step == "closed" else "handovers.answered"), blocks
    )
