"""Which experts get a question, and who counts as one."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from bot.app.admins import Admins
from bot.app.context import Bot
from bot.features.handovers.settings import Experts, HandoverSettings
from bot.slack.api import SlackRefused, no_guessing
from bot.slack.directory import Directory
from graphs.topics import nearest_topic
from knowledge.models.encoders import Embedder


@dataclass(frozen=True)
class Teams:
    all: Sequence[Experts]
    directory: Directory
    admins: Admins

    def route(self, question: str, embedder: Embedder) -> Experts | None:
        teams = self.all
        with_topic = [team for team in teams if team.topic]
        the_rest = next((team for team in teams if not team.topic), None)
        if not with_topic or len(teams) == 1:
            return next(iter(teams), None)
        nearest, is_near = nearest_topic(question, [team.topic or "" for team in with_topic], embedder)
        return with_topic[nearest] if is_near or the_rest is None else the_rest

    def may_answer(self, user: str, channel: str) -> bool:
        """Whether this person may act on the cards in that channel."""
        return self.admins.include(user) or any(
            self._channel_of(team) == channel and self._is_on(user, team) for team in self.all
        )

    def may_teach(self, user: str) -> bool:
        return self.admins.include(user) or any(self._is_on(user, team) for team in self.all)

    def in_channel(self, channel: str) -> list[Experts]:
        return [team for team in self.all if self.directory.channel_id(team.channel) == channel]

    def pings(self, channel: str, topic: str | None) -> str:
        people = (entry for team in self.in_channel(channel) if team.topic == topic for entry in team.people)
        return " ".join(filter(None, map(self.directory.ping, people)))

    def _is_on(self, user: str, team: Experts) -> bool:
        directory = self.directory
        if team.people:
            return directory.is_among(user, team.people)
        with no_guessing(), suppress(SlackRefused):
            # Anyone can join a public channel, so being in one makes nobody an expert.
            is_private = directory.channel_info(directory.require_channel(team.channel)).get("is_private")
            return bool(is_private) and directory.person(user).is_staff and directory.is_member(user, team.channel)
        return False

    def _channel_of(self, team: Experts) -> str | None:
        with no_guessing(), suppress(SlackRefused):
            return self.directory.require_channel(team.channel)
        return None


def teams_of(bot: Bot) -> Teams:
    return Teams(HandoverSettings.of(bot.settings).experts, bot.directory, bot.admins)
