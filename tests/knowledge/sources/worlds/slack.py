"""Each page is a thread: its name is asked about, and its text is the reply."""

import pytest

from bot.features.slack_source import listing
from bot.slack import pacing
from tests.fakes.slack import FakeSlack
from tests.fakes.slack_api import BOT_TOKEN, RATE_LIMITED, SERVER_ERROR


class World:
    def __init__(self, tmp_path):
        self._slack = slack = FakeSlack()
        slack.add_channel("CHELP", ["UANN", "UBOB"])
        slack.page_size = 2
        self.entry, self.endpoints = {"slack": "#help"}, {"slack": slack.url}
        self.token, self.environment = BOT_TOKEN, {"SLACK_BOT_TOKEN": BOT_TOKEN}
        self._threads = {}
        self._patch = pytest.MonkeyPatch()
        self._patch.setattr(pacing, "MINUTE_SECONDS", 0.1)
        # The rescan for edits fetches threads that have not changed, on purpose. Its bound has a test of its own.
        self._patch.setattr(listing, "LATEST_READ_AGAIN", 0)
        self._patch.setattr(listing, "STALEST_READ_AGAIN", 0)

    def close(self):
        self._patch.undo()
        self._slack.close()

    def put(self, name, text):
        if name in self._threads:
            first, reply = self._threads[name]
            self._slack.delete(reply, heard=False)
        else:
            first = self._slack.say(f"{name}?", "UANN", "CHELP", heard=False)
        self._threads[name] = first, self._slack.say(text, "UBOB", "CHELP", first, heard=False)

    def rename(self, name, new):
        self._threads[new] = self._threads.pop(name)
        self._slack.edit(self._threads[new][0], f"{new}?", heard=False)

    def delete(self, name):
        for message in reversed(self._threads.pop(name)):
            self._slack.delete(message, heard=False)

    def restrict(self, name):
        """A thread has no readers of its own. The nearest is a reply that is taken back."""
        self._slack.delete(self._threads[name][1], heard=False)

    def link(self, name):
        return f"https://kumo.slack.test/archives/CHELP/p{self._threads[name][1]['ts'].replace('.', '')}"

    def break_listing(self):
        self._slack.broken["conversations.history"] = lambda: "cursor" in self._slack.requests[-1].data and SERVER_ERROR

    def throttle(self):
        self._slack.faults["conversations.history"] = [RATE_LIMITED]

    def expire_token(self):
        self._slack.bot_token = "xoxb-new"

    def mend(self):
        self._slack.bot_token = BOT_TOKEN
        self._slack.broken.clear()

    def bodies_fetched(self):
        return self._slack.calls("conversations.replies")
