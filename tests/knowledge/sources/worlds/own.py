"""The service that the example in docs/sources.md reads."""

from pathlib import Path

from tests.fakes.server import LoopbackServer, Response


class World(LoopbackServer):
    token = "faq-token-91be"

    def __init__(self, folder):
        super().__init__()
        self.articles, self.texts, self.once, self.bodies = {}, {}, [], 0
        self.entry = {"python": str(Path(__file__).parents[4] / "docs/examples/faq_source.py"), "address": self.url}
        self.endpoints, self.environment = {}, {"FAQ_TOKEN": self.token}
        self.mend()

    def handle(self, request):
        if self.once:
            return self.once.pop()
        if request.headers.get("authorization") != f"Bearer {self.accepted}":
            return Response({}, 401)
        if request.path != "/api/articles":
            self.bodies += 1
            return self.replies.get(request.path) or Response(f"<p>{self.texts[request.path[14:]]}</p>".encode())
        start, articles = int(request.query.get("start", 0)), list(self.articles.values())
        if start and self.is_broken:
            return Response({}, 500)
        following = f"/api/articles?start={start + 2}" if start + 2 < len(articles) else None
        return {"articles": articles[start : start + 2], "next": following}

    def put(self, name, text):
        id = self.articles.get(name, {}).get("id", str(len(self.texts)))
        self.texts[id] = text
        about = {"title": name, "revision": str(hash(text)), "visibility": "everyone", "url": f"{self.url}/faq/{id}"}
        self.articles[name] = {"id": id, **about}

    def rename(self, name, new):
        self.articles[new] = self.articles.pop(name) | {"title": new}

    def delete(self, name):
        del self.articles[name]

    def restrict(self, name):
        self.articles[name]["visibility"] = "managers"

    def link(self, name):
        return self.articles[name]["url"]

    def break_listing(self):
        self.is_broken = True

    def throttle(self):
        self.once.append(Response({}, 429, {"Retry-After": "1"}))

    def expire_token(self):
        self.accepted = "another"

    def mend(self):
        self.accepted, self.is_broken, self.replies = self.token, False, {}

    def bodies_fetched(self):
        return self.bodies
