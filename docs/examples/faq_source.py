from knowledge.sources.connector import Connector, Content, Item, Restricted, Secret
from knowledge.sources.http import Http


class Faq(Connector):
    service = "Our FAQ"

    @classmethod
    def secrets(cls, address):
        return (Secret("FAQ_TOKEN", "Make a read-only token under Admin › API."),)

    def __init__(self, context):
        super().__init__(context)
        self.http = Http(context, context.address, {"Authorization": f"Bearer {context.secrets['FAQ_TOKEN']}"})

    def items(self):
        following = "/api/articles"
        while following:
            page = self.http.get(following)
            for each in page["articles"]:
                if each["visibility"] != "everyone":
                    yield Restricted(each["id"])
                else:
                    yield Item(each["id"], each["title"], each["revision"], each["url"], ".html", each["title"])
            following = page["next"]

    def fetch(self, item):
        return Content(self.http.download(f"/api/articles/{item.id}").body)


SOURCE = Faq
