from urllib.parse import quote

from tests.fakes.server import Response
from tests.fakes.site import FakeGitHost, Repository


class World:
    token = "git-token-77c1"

    def __init__(self, folder):
        self.repository = Repository(folder / "host" / "team" / "handbook.git")
        self.host = FakeGitHost(folder / "host", self.token)
        self.entry = {"git": f"{self.host.url}/team/handbook/tree/main/docs", "token_env": "REPO_TOKEN"}
        self.endpoints, self.environment = {}, {"REPO_TOKEN": self.token}
        self.repository.commit({"docs/.gitkeep": ""})

    def put(self, name, text):
        self.put_many({name: text})

    def put_many(self, texts):
        self.repository.commit({f"docs/{name}.md": f"# {name}\n{text}" for name, text in texts.items()})

    def rename(self, name, new):
        self.repository.git("mv", f"docs/{name}.md", f"docs/{new}.md")
        self.repository.commit({})

    def delete(self, name):
        self.repository.commit({f"docs/{name}.md": None})

    def restrict(self, name):
        """The nearest that git has: it leaves the folder that the audience may read."""
        self.rename(name, f"../{name}")

    def link(self, name):
        return f"{self.host.url}/team/handbook/blob/main/docs/{quote(name)}.md"

    def break_listing(self):
        self.host.is_broken = True

    def throttle(self):
        self.host.once.append(Response(b"", 429, {"Retry-After": "1"}))

    def expire_token(self):
        self.host.token = "another"

    def mend(self):
        self.host.token, self.host.is_broken = self.token, False

    def bodies_fetched(self):
        return self.host.packs_sent

    def close(self):
        self.host.close()
