"""The digest's scheduled post."""

import hashlib

from bot.app.admins import Admins
from bot.app.context import Bot
from bot.app.reports import Report, ScheduledPost
from bot.features.risk.incidents.messages import with_still_open
from bot.features.risk.incidents.store import Incidents
from bot.features.risk.messages import post_and_thread
from bot.features.risk.phrasing import Phrasing
from bot.features.risk.watch_list import explain, watch_list
from bot.slack.api import SlackBusy
from bot.slack.blocks import Message, notice
from bot.slack.directory import Directory
from knowledge.errors import JibikiError
from knowledge.store.schema import now

_MOST_PROBLEMS_SHOWN = 20


def post_digest(bot: Bot, post: ScheduledPost) -> None:
    from bot.features.risk.services import check_ready, risk_desk

    words = Phrasing(bot.settings.language, bot.settings.timezone)
    channel = post.channel
    if not _is_for_staff_only(bot.directory, bot.admins, post, words):
        return
    try:
        watched = watch_list(bot.settings)
        desk = risk_desk(bot.core, watched)
        check_ready(desk, words.language)
    except JibikiError as error:
        failure = notice(words.say("failed", cause=error))
        bot.admins.tell(f"risk-failed:{post.key}", failure)
        bot.delivery.post(post.key, channel, failure)
        return
    digest = desk.digest_for(channel, post.key, now())
    # Reading the news can take minutes, and a guest may have joined meanwhile.
    if not _is_for_staff_only(bot.directory, bot.admins, post, words):
        return
    message, thread = post_and_thread(digest, words)
    message = with_still_open(message, Incidents(bot.database).every(), words.language, words.timezone)
    # What is too long for one message goes on in the channel: a thread would hide it among the doubtful items.
    first, *others = (Message(message.text, page["blocks"]) for page in message.pages())
    ts = bot.delivery.post(post.key, channel, first)
    for number, page in enumerate(others, 2):
        is_only_a_menu = all(block["type"] == "actions" for block in page.blocks)
        bot.delivery.post(f"{post.key}:page{number}", channel, page, ts if is_only_a_menu else None)
    if thread:
        bot.delivery.post(f"{post.key}:low", channel, thread, ts)
    desk.history.mark_delivered(post.key)
    if watched.problems:
        shown = (explain(problem, words.language) for problem in watched.problems[:_MOST_PROBLEMS_SHOWN])
        problems = "\n".join([words.say("list_problems"), *shown])
        bot.admins.tell(f"watch-list:{hashlib.sha256(problems.encode()).hexdigest()[:16]}", notice(problems))


def _is_for_staff_only(directory: Directory, admins: Admins, post: ScheduledPost, words: Phrasing) -> bool:
    """Tells the admins if not."""
    channel = post.channel
    directory.channel_info(channel)  # It raises for a channel that is gone, which is no reason to try again.
    room = directory.room(channel)
    if not room.is_known:
        raise SlackBusy("members unknown")
    if not room.is_staff_only:
        where = directory.channel_name(channel)
        admins.tell(f"risk-outsiders:{post.key}", notice(words.say("has_outsiders", channel=where)))
    return room.is_staff_only


REPORT = Report("risk", "risk.report_title", post_digest)
