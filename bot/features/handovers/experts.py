"""Which experts get a question, and who counts as one."""

from bot.app.context import Bot
from bot.features.answers.settings import Experts
from bot.slack.api import SlackError
from graphs.topics import nearest_topic


def route(bot: Bot, question: str) -> Experts | None:
    teams = bot.settings.experts
    with_topic = [team for team in teams if team.topic]
    the_rest = next((team for team in teams if not team.topic), None)
    if not with_topic or len(teams) == 1:
        return next(iter(teams), None)
    nearest, is_near = nearest_topic(question, [team.topic or "" for team in with_topic], bot.core.embedder)
    return with_topic[nearest] if is_near or the_rest is None else the_rest


def may_answer(bot: Bot, user: str, channel: str) -> bool:
    """Whether this person may act on the cards in that channel."""
    return bot.is_admin(user) or any(_is_on(bot, user, team) for team in teams_in(bot, channel))


def may_teach(bot: Bot, user: str) -> bool:
    return bot.is_admin(user) or any(_is_on(bot, user, team) for team in bot.settings.experts)


def teams_in(bot: Bot, channel: str) -> list[Experts]:
    return [team for team in bot.settings.experts if bot.directory.channel_id(team.channel) == channel]


def pings(bot: Bot, channel: str, topic: str | None) -> str:
    people = (entry for team in teams_in(bot, channel) if team.topic == topic for entry in team.people)
    return " ".join(filter(None, map(bot.directory.ping, people)))


def _is_on(bot: Bot, user: str, team: Experts) -> bool:
    directory = bot.directory
    if team.people:
        return directory.is_among(user, team.people)
    try:
        # Anyone can join a public channel, so being in one makes nobody an expert.
        channel = directory.channel_id(team.channel)
        is_private = bool(channel and directory.channel_info(channel).get("is_private"))
    except SlackError:
        return False
    return is_private and directory.person(user).is_staff and directory.is_member(user, team.channel)
