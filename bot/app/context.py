"""What a handler or a job has to work with."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from slack_sdk import WebClient

from bot.app.core import Core
from bot.app.settings import Settings
from bot.runtime.handlers import Feature
from bot.slack.api import SlackRefused
from bot.slack.blocks import Message, notice
from bot.slack.delivery import Delivery
from bot.slack.directory import Directory, Room
from bot.slack.payloads import Click, Posted
from bot.wording import say, wording
from knowledge.language.text import Language
from knowledge.store.database import Database

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Bot:
    core: Core
    client: WebClient
    delivery: Delivery
    directory: Directory
    features: Sequence[Feature]

    @property
    def settings(self) -> Settings:
        return self.core.settings

    @property
    def database(self) -> Database:
        return self.core.database

    def language_of(self, user: str) -> Language:
        """For someone who has typed nothing to judge by."""
        return self.directory.person(user).language or self.settings.language

    def is_admin(self, user: str) -> bool:
        return self.directory.is_among(user, self.settings.admins)

    def hear(self, posted: Posted) -> None:
        """Hands a person's message to the features, whether it has just come or was missed."""
        for feature in self.features:
            if feature.on_posted:
                feature.on_posted(self, posted)

    def whisper(self, click: Click, message: Message) -> None:
        """Replies to a click so that only that person sees it."""
        if click.response_url:
            self.delivery.respond(click.response_url, message, click.thread)
        else:
            self.delivery.post(f"whisper:{click.id}", self.delivery.direct_channel(click.user), message)

    def admin_room(self) -> Room | None:
        channel = self.settings.admin_channel and self.directory.channel_id(self.settings.admin_channel)
        return self.directory.room(channel) if channel else None

    def tell_admins(self, key: str, message: Message) -> None:
        """In the admin channel; or in each admin's DM if that is unset, unusable or open to outsiders."""
        room = self.admin_room()
        try:
            if room and room.is_staff_only:
                self.delivery.post(key, room.id, message)
                return
        except SlackRefused as error:
            log.warning("Cannot post in the admin channel. %s", error)
        admins = {
            user for entry in self.settings.admins for user in self.directory.expand(entry) if self.is_admin(user)
        }
        for user in sorted(admins):
            self.delivery.post(f"{key}:{user}", self.delivery.direct_channel(user), message)
        if not admins:
            log.warning("Nobody could be told of %s: set admin_channel or admins.", key.partition(":")[0])

    def tell_admins_of_channel(self, key: str, channel: str, error: SlackRefused) -> None:
        """Says which channel refused a post, and what to do about it."""
        cause = error.code if error.code in wording("channels") else "other"
        self.tell_admins(
            key, notice(say(self.settings.language, f"channels.{cause}", channel=channel, code=error.code))
        )
