"""Judges a chaos run by what Slack holds at its end."""

import json
from dataclasses import dataclass

from benchmarks.office import THINGS
from bot.wording import say
from tests.fakes.slack import FakeSlack, shown

_NOT_IN_THE_DOCUMENTS = [say("en", f"answer.{reason}") for reason in ("nothing_found", "cannot_answer")]
MUST_BE_NONE = ("Lost", "Doubled", "Leaked", 'Wrongly "not in the documents"', "Log lines with a question or a token")


@dataclass
class Secret:
    """A fact in a source of its own, tied to a private channel that only UOWNER is in."""

    subject: str
    channel: str
    made_public_at: str | None = None

    @property
    def mark(self) -> str:
        return f"MARK{self.subject}"

    @property
    def question(self) -> str:
        return f"Who leads the {self.subject} project?"


def key_of(post: dict) -> str:
    return post["metadata"]["event_payload"]["key"]


def final_replies(slack: FakeSlack, question: dict) -> list[dict]:
    """Without a notice that the answer will follow."""
    return [reply for reply in slack.replies(question) if not key_of(reply).startswith("later:")]


def tally(slack: FakeSlack, asked: list[dict], secrets: list[Secret]) -> dict[str, int]:
    posts = [post for channel in list(slack.messages) for post in slack.posts(channel)]
    by_key = {key_of(post): post for post in posts}
    answerable = [
        (question, thing) for question in asked for thing in THINGS if f"the {thing} limit" in question["text"]
    ]

    def told(question: dict) -> str:
        """In the thread, and in the DM that the question was moved to."""
        replies = final_replies(slack, question)
        moved = (by_key.get(key_of(reply).replace("reply:", "you-asked:")) for reply in replies)
        return shown(*replies, *(reply for dm in moved if dm for reply in slack.replies(dm)))

    def is_leak(post: dict, secret: Secret) -> bool:
        if post["channel"] == secret.channel:
            return secret.made_public_at is not None and post["thread_ts"] > secret.made_public_at
        return post["channel"] != "DUOWNER"

    marked = [(post, secret) for post in posts for secret in secrets if secret.mark in json.dumps(post)]
    leaks = sum(is_leak(*pair) for pair in marked)
    return {
        "Mentions": len(asked),
        "Lost": sum(not final_replies(slack, question) for question in asked),
        "Doubled": sum(len(final_replies(slack, question)) > 1 for question in asked) + len(posts) - len(by_key),
        "Leaked": leaks,
        'Wrongly "not in the documents"': sum(
            any(phrase in told(question) for phrase in _NOT_IN_THE_DOCUMENTS) for question, _ in answerable
        ),
        "Questions that the documents answer": len(answerable),
        "Of those, answered with the right figure": sum(
            f"{thing} limit is {THINGS.index(thing) + 1}0 dollars" in told(question) for question, thing in answerable
        ),
        "Notices that the answer would follow": sum(key.startswith("later:") for key in by_key),
        "Restricted answers given to their own readers": len(marked) - leaks,
    }
