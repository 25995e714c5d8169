"""The answers that a person looks after, in their App Home."""

from collections.abc import Iterator
from itertools import islice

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
    teams, theirs = teams_of(bot), learned_of(bot.core).owned_by(user)
    owned = list(islice((saved for saved in theirs if may_review(bot.directory, teams, user, saved)), _MOST_LISTED))
    if owned:
        yield header(say(language, "learning.home_title"))
    for saved in owned:
        yield from messages.saved_answer(bot.directory, saved, language, longest=200)
        yield messages.choices(saved, language, ["confirm", "edit", "retire"])
