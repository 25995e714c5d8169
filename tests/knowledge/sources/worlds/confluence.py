from html import escape

from tests.fakes.confluence import FakeConfluence


class World:
    is_cloud = True

    def __init__(self, tmp_path):
        self.site = site = FakeConfluence(cloud=self.is_cloud)
        site.page_size = 2
        self.token = site.token
        self.entry, self.endpoints = {"confluence": site.address}, {"confluence": site.url}
        self.environment = {"CONFLUENCE_TOKEN": site.token, "CONFLUENCE_EMAIL": site.email}
        self._ids = {}

    def close(self):
        self.site.close()

    def put(self, name, text):
        if name in self._ids:
            self.site.edit(self._ids[name], f"<p>{escape(text)}</p>")
        else:
            self._ids[name] = self.site.add(name, f"<p>{escape(text)}</p>", self.site.home)

    def rename(self, name, new):
        self._ids[new] = self._ids.pop(name)
        self.site.rename(self._ids[new], new)

    def delete(self, name):
        self.site.delete(self._ids.pop(name))

    def restrict(self, name):
        self.site.restrict(self._ids[name])

    def link(self, name):
        return self.site.link(self._ids[name])

    def break_listing(self):
        self.site.fail(r"cursor=|start=[1-9]", 500)

    def throttle(self):
        self.site.fail("/rest/", 429, times=1)

    def expire_token(self):
        self.site.token = "another"

    def mend(self):
        self.site.token = self.token
        self.site.recover()

    def bodies_fetched(self):
        return len(self.site.bodies)
