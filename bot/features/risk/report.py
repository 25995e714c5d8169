"""The digest's scheduled post."""

import hashlib

from bot.app.context import Bot
from bot.app.reports import Report, ScheduledPost
from bot.features.risk.incidents.messages import with_still_open
from bot.features.risk.incidents.store import Incidents
from bot.features.risk.messages import post_and_thread
from bot.features.risk.phrasing import Phrasing
from bot.features.risk.staff_only import HasOutsiders, posting_to_staff_only, require_staff_only
from bot.features.risk.watch_list import explain, watch_list
from bot.slack.blocks import Message, notice
from bot.slack.delivery import Delivery
from knowledge.errors import JibikiError
from knowledge.store.schema import now

_MOST_PROBLEMS_SHOWN = 20


def post_digest(bot: Bot, post: ScheduledPost) -> None:
    words = Phrasing(bot.settings.language, bot.settings.timezone)
    bot.directory.channel_info(post.channel)  # It raises for a channel that is gone, which is no reason to try again.
    try:
        require_staff_only(bot.directory, post.channel)
        _read_and_post(bot, post, words)
    except HasOutsiders:
        where = bot.directory.channel_name(post.channel)
        bot.admins.tell(f"risk-outsiders:{post.key}", notice(words.say("has_outsiders", channel=where)))


def _read_and_post(bot: Bot, post: ScheduledPost, words: Phrasing) -> None:
    from bot.features.risk.services import check_ready, risk_desk

    try:
        watched = watch_list(bot.settings)
        desk = risk_desk(bot.core, watched)
        check_ready(desk, words.language)
    except JibikiError as error:
        failure = notice(words.say("failed", cause=error))
        bot.admins.tell(f"risk-failed:{post.key}", failure)
        bot.delivery.post(post.key, post.channel, failure)
        return
    digest = desk.digest_for(post.channel, post.key, now())
    message, thread = post_and_thread(digest, words)
    message = with_still_open(message, Incidents(bot.database).every(), words.language, words.timezone)
    # Reading the news can take minutes, and a guest may have joined meanwhile.
    with posting_to_staff_only(bot.directory):
        _post_pages(bot.delivery, post, message, thread)
    desk.history.mark_delivered(post.key)
    if watched.problems:
        shown = (explain(problem, words.language) for problem in watched.problems[:_MOST_PROBLEMS_SHOWN])
        problems = "\n".join([words.say("list_problems"), *shown])
        bot.admins.tell(f"watch-list:{hashlib.sha256(problems.encode()).hexdigest()[:16]}", notice(problems))


def _post_pages(delivery: Delivery, post: ScheduledPost, message: Message, thread: Message | None) -> None:
    # What is too long for one message goes on in the channel: a thread would hide it among the doubtful items.
    first, *others = (Message(message.text, page["blocks"]) for page in message.pages())
    ts = delivery.post(post.key, post.channel, first)
    for number, page in enumerate(others, 2):
        is_only_a_menu = all(block["type"] == "actions" for block in page.blocks)
        delivery.post(f"{post.key}:page{number}", post.channel, page, ts if is_only_a_menu else None)
    if thread:
        delivery.post(f"{post.key}:low", post.channel, thread, ts)


REPORT = Report("risk", "risk.report_title", post_digest)
