"""Who the admins are, and how they are told."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from bot.slack.api import SlackRefused
from bot.slack.blocks import Message, notice
from bot.slack.delivery import Delivery
from bot.slack.directory import Directory
from bot.wording import say, wording
from knowledge.language.text import Language

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Admins:
    directory: Directory
    delivery: Delivery
    channel: str | None
    people: Sequence[str]
    language: Language

    def include(self, user: str) -> bool:
        return self.directory.is_among(user, self.people)

    def tell(self, key: str, message: Message) -> list[tuple[str, str]]:
        """In the admin channel; or in each admin's DM if that is unset, unusable or open to outsiders.

        Returns the channel and `ts` of each post.
        """
        channel = self.channel and self.directory.channel_id(self.channel)
        try:
            if channel and self.directory.room(channel).is_staff_only:
                return [(channel, self.delivery.post(key, channel, message))]
        except SlackRefused as error:
            log.warning("Cannot post in the admin channel. %s", error)
        admins = {user for entry in self.people for user in self.directory.expand(entry) if self.include(user)}
        direct = {user: self.delivery.direct_channel(user) for user in sorted(admins)}
        if not admins:
            log.warning("Nobody could be told of %s: set admin_channel or admins.", key.partition(":")[0])
        return [(dm, self.delivery.post(f"{key}:{user}", dm, message)) for user, dm in direct.items()]

    def tell_of_channel(self, key: str, channel: str, error: SlackRefused) -> None:
        """Says which channel refused a post, and what to do about it."""
        cause = error.code if error.code in wording("channels") else "other"
        name = self.directory.channel_name(channel)
        self.tell(key, notice(say(self.language, f"channels.{cause}", channel=name, code=error.code)))
