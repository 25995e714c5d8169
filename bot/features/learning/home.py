"""The answers that a person looks after, in their App Home."""

from collections.abc import Iterator

from bot.app.context import Bot
from bot.features.handovers.exports import teams_of
from bot.features.learning import messages
from bot.features.learning.services import learned_of
from bot.features.learning.teaching import may_review
from bot.slack.blocks import Block, header
from bot.wording import say
from knowledge.language.text import Language

_MOST_LISTED = 20


def owned_answers(bot: Bot, user: str, language: Language) -> Iterator[Block]:
    owned = [
        saved for saved in learned_of(bot.core).owned_by(user) if may_review(bot.directory, teams_of(bot), user, saved)
    ]
    if owned:
        yield header(say(language, "learning.home_title"))
    for saved in owned[:_MOST_LISTED]:
        yield from messages.saved_answer(bot.directory, saved, language, longest=200)
        yield messages.choices(saved, language, ["confirm", "edit", "retire"])
