"""The channels and people that the settings and schedules name."""

from collections.abc import Iterator
from functools import partial

from bot.app.core import Core
from bot.app.tools import labels_in_use, own_tools
from bot.cli.doctor.checks import ChannelUse, all_checks, audience_channels
from bot.cli.doctor.finding import NETWORK_FIX, Finding, failed, passed, warned
from bot.slack.api import SlackError, SlackRefused, call, every
from bot.slack.client import SlackClient
from bot.slack.directory import Directory

_MOST_NAMED = 3


def check_workspace(core: Core, client: SlackClient) -> Iterator[Finding]:
    settings = core.settings
    directory = Directory(client, core.database, partial(labels_in_use, core), settings.language)
    if not settings.admin_channel and not settings.admins:
        yield warned("Admins", "Nobody is told when something fails.", "Set admin_channel or admins.")
    for use in dict.fromkeys(_uses(core)):
        subject = f"{use.channel} ({use.purpose})"
        try:
            yield _check_channel(subject, use, directory, client)
        except SlackError as error:
            yield _unanswered(subject, error)
    for entry in dict.fromkeys([*settings.admins, *(entry for each in all_checks() for entry in each.people(core))]):
        try:
            yield _check_people(entry, directory, client)
        except SlackError as error:
            yield _unanswered(entry, error)


def _uses(core: Core) -> Iterator[ChannelUse]:
    if core.settings.admin_channel:
        yield ChannelUse(core.settings.admin_channel, "admin_channel")
    for checks in all_checks():
        yield from checks.channels(core)
    yield from audience_channels((tool.name, tool.audience) for tool in own_tools(core))


def _check_channel(subject: str, use: ChannelUse, directory: Directory, client: SlackClient) -> Finding:
    channel = directory.require_channel(use.channel)
    info = directory.channel_info(channel)
    name = f"#{info.get('name')}"
    if info.get("is_archived"):
        return failed(subject, f"{name} is archived.", "Unarchive it, or choose another channel.")
    if not info.get("is_member"):
        return failed(subject, f"Jibiki is not in {name}.", "Type /invite @Jibiki there.")
    if use.staff_only and not (room := directory.room(channel)).is_staff_only:
        members = every(client.conversations_members, "members", channel=channel, limit=1000)
        if not room.is_known:
            return failed(subject, "Slack would not say who is in it.", "Fix the scopes, or try again in a minute.")
        people = map(directory.person, set(members) - {directory.bot_user})
        names = sorted(person.name for person in people if not person.is_staff and not person.is_deactivated)
        who = f"guests or outsiders ({', '.join(names[:_MOST_NAMED])})" if names else "another company"
        text = f"{name} is open to {who}, so Jibiki keeps company matters out of it."
        return failed(subject, text, "Remove them, or choose a channel for staff only.")
    if use.if_public and not info.get("is_private"):
        return (failed if use.must_be_private else warned)(subject, *use.if_public)
    if use.channel.startswith("#") and name != use.channel:
        return warned(subject, f"Jibiki follows this channel, which is now {name}.", f"Write {name} in the settings.")
    return passed(subject, f"Jibiki is in {name}.")


def _check_people(entry: str, directory: Directory, client: SlackClient) -> Finding:
    """The directory takes a failed call for "nobody", so each is first made here, where its cause shows."""
    if entry[0] in "UW":
        call(client.users_info, user=entry)
    else:
        groups = call(client.usergroups_list)["usergroups"]
        if not any(entry.lower() in (group["id"].lower(), f"@{group['handle'].lower()}") for group in groups):
            fix = "Check the group's handle. For one person, write the id from Profile > Copy member ID."
            return failed(entry, "There is no such user group.", fix)
    names = sorted(person.name for person in map(directory.person, directory.expand(entry)) if person.is_staff)
    if not names:
        text = "It stands for no active member of staff; guests and outsiders do not count."
        return failed(entry, text, "Name a full member, or a group that has one.")
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return passed(entry, ", ".join(names[:_MOST_NAMED]) + more)


def _unanswered(subject: str, error: SlackError) -> Finding:
    match error:
        case SlackRefused(code="channel_not_found"):
            fix = "Check its name, and that it is not archived. If it is private, type /invite @Jibiki there."
            return failed(subject, "Jibiki cannot see such a channel.", fix)
        case SlackRefused(code="user_not_found"):
            return failed(subject, "There is no such member.", "Take the id from Profile > Copy member ID.")
        case SlackRefused(code="plan_upgrade_required"):
            return failed(subject, "This Slack plan has no user groups.", "List member ids instead.")
        case SlackRefused():
            return failed(subject, str(error), "Give the app the scopes of manifest.yaml, and reinstall it.")
    return failed(subject, str(error), f"Try again in a minute. {NETWORK_FIX}")
