from unittest.mock import patch

from knowledge.sources.notion import api
from tests.fakes.notion import FakeNotion


class World:
    def __init__(self, tmp_path):
        self.notion = notion = FakeNotion()
        notion.page_size, notion.per_second = 2, None
        self._unpaced = patch.object(api, "PER_SECOND", 0)
        self._unpaced.start()
        self.token = notion.token
        self.entry, self.endpoints = {"notion": notion.address}, {"notion": notion.url}
        self.environment = {"NOTION_TOKEN": notion.token}
        self._ids = {}

    def close(self):
        self._unpaced.stop()
        self.notion.close()

    def put(self, name, text):
        if name in self._ids:
            self.notion.edit(self._ids[name], text)
        else:
            self._ids[name] = self.notion.add(name, text)

    def rename(self, name, new):
        self._ids[new] = self._ids.pop(name)
        self.notion.rename(self._ids[new], new)

    def delete(self, name):
        self.notion.delete(self._ids.pop(name))

    def restrict(self, name):
        self.notion.restrict(self._ids[name])

    def link(self, name):
        return self.notion.link(self._ids[name])

    def break_listing(self):
        """The blocks of a page are listed only after an edit."""
        self.notion.edit(self.notion.root, "")
        self.notion.fail("start_cursor=", 500)

    def throttle(self):
        self.notion.fail("", 429, times=1)

    def expire_token(self):
        self.notion.token = "another"

    def mend(self):
        self.notion.token = self.token
        self.notion.recover()

    def bodies_fetched(self):
        return sum(
            request.path.endswith("/markdown") and self.notion.root[:8] not in request.path
            for request in self.notion.requests
        )
