"""Reaches the person who asked a question."""

import logging

from bot.features.answers.questions import StoredQuestion
from bot.slack.api import SlackRefused
from bot.slack.blocks import Message, sections
from bot.slack.delivery import Delivery
from bot.slack.markup import escape, quoted
from bot.wording import say
from knowledge.language.text import language_of, shorten

log = logging.getLogger(__name__)


def tell_asker(delivery: Delivery, key: str, asked: StoredQuestion, message: Message) -> str:
    """In the thread where they asked; in their DM if the question is gone, or Slack lets us post nothing there."""
    if not asked.is_deleted and not delivery.posted(_in_dm(key)):
        try:
            return delivery.post(key, asked.channel, message, asked.thread)
        except SlackRefused as error:
            log.warning("Cannot reply in %s, so replying by DM. %s", asked.channel, error)
    return tell_asker_privately(delivery, key, asked, message)


def tell_asker_privately(delivery: Delivery, key: str, asked: StoredQuestion, message: Message) -> str:
    with_question = Message(message.text, [*you_asked(asked.text).blocks, *message.blocks])
    return delivery.post(_in_dm(key), delivery.direct_channel(asked.asker), with_question)


def was_told(delivery: Delivery, key: str) -> bool:
    return bool(delivery.posted(key) or delivery.posted(_in_dm(key)))


def you_asked(text: str) -> Message:
    heading = say(language_of(text), "conversation.you_asked")
    return Message(f"{heading} {text}", sections(f"{heading}\n{quoted(escape(shorten(text, 500)))}"))


def _in_dm(key: str) -> str:
    return f"{key}:dm"
