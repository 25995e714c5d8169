"""Ends a handover, and takes the result to the asker."""

from sqlalchemy import update

from bot.app.context import Bot
from bot.features.answers.answer_blocks import answer_blocks
from bot.features.answers.asker import tell_asker, tell_asker_privately
from bot.features.answers.questions import Asked
from bot.features.handovers.card import refresh_card
from bot.features.handovers.case import Case
from bot.features.handovers.store import change_if_open
from bot.features.handovers.tables import handovers
from bot.slack.blocks import Block, Message, sections
from bot.slack.markup import mention, with_links
from bot.wording import say
from graphs.answer.outcome import Answered

Refusal = str
"""The name of a phrase in handovers.toml."""


def send_answer(
    bot: Bot, case: Case, click: str, expert: str, text: str, *, from_draft: bool = False, draft: Answered | None = None
) -> Refusal | None:
    """`draft` is given when it is sent unedited, so that its sources go with it."""
    labels = case.run.labels if from_draft else frozenset()
    if not _asker_may_read(bot, case, labels):
        return "cannot_share_draft"
    changes = {"state": "answered", "expert": expert, "answer": text, "from_draft": from_draft}
    if not change_if_open(bot.database, case.asked.id, click, **changes):
        return "too_late"
    body = answer_blocks(draft, case.run.question.language) if draft else sections(with_links(text))
    _deliver(bot, case, f"settled:{case.asked.id}", expert, [*_credit(case, "answer_from", expert), *body], labels)
    refresh_card(bot, case.asked.id)
    return None


def send_addition(bot: Bot, case: Case, key: str, expert: str, text: str) -> Refusal | None:
    """A correction, or an answer after all, for a handover that has ended."""
    handover = case.handover
    labels = case.run.labels if handover.from_draft else frozenset()
    if not _asker_may_read(bot, case, labels):
        return "cannot_share_draft"
    credit = _credit(case, "addition_from" if handover.answer else "answer_from", expert)
    _deliver(bot, case, key, expert, [*credit, *sections(with_links(text))], labels)
    if not handover.has_said(text):
        changes = {"answer": f"{handover.answer}\n\n{text}"} if handover.answer else {"answer": text, "expert": expert}
        with bot.database.transaction() as sql:
            sql.execute(update(handovers).where(handovers.c.id == handover.id).values(state="answered", **changes))
    refresh_card(bot, handover.id)
    return None


def close(bot: Bot, case: Case, click: str, expert: str) -> Refusal | None:
    if not change_if_open(bot.database, case.asked.id, click, state="closed", expert=expert):
        return "too_late"
    message = Message(say(case.run.question.language, "handovers.closed"), _credit(case, "closed_by", expert))
    tell_asker(bot, f"closed:{case.asked.id}", _as_shared(case), message)
    refresh_card(bot, case.asked.id)
    return None


def withdraw(bot: Bot, asked: Asked, message_id: str) -> bool:
    """The asker needs no answer any more. False if the experts did not have the question."""
    if not change_if_open(bot.database, asked.id, message_id, state="closed", expert=asked.asker):
        return False
    refresh_card(bot, asked.id)
    return True


def _asker_may_read(bot: Bot, case: Case, labels: frozenset[str]) -> bool:
    if case.origin(bot).audience.may_read_all(labels):
        return True
    return bot.directory.audience_of(case.asked.asker, labels).may_read_all(labels)


def _deliver(bot: Bot, case: Case, key: str, expert: str, blocks: list[Block], labels: frozenset[str]) -> None:
    asked, language = _as_shared(case), case.run.question.language
    message = Message(say(language, "handovers.answered"), blocks)
    if case.origin(bot).audience.may_read_all(labels):
        tell_asker(bot, key, asked, message)
    else:
        tell_asker_privately(bot, key, asked, message)
        pointer = sections(say(language, "handovers.answer_in_dm", expert=mention(expert)))
        tell_asker(bot, f"{key}:pointer", asked, Message(message.text, pointer))


def _credit(case: Case, phrase: str, expert: str) -> list[Block]:
    people = {"asker": mention(case.asked.asker), "expert": mention(expert)}
    return sections(say(case.run.question.language, f"handovers.{phrase}", **people))


def _as_shared(case: Case) -> Asked:
    """A deleted question has lost its text, but the handover still has it."""
    return case.asked.model_copy(update={"text": case.handover.question})
