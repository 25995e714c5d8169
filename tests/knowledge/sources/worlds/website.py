from urllib.parse import quote

from tests.fakes.server import Response
from tests.fakes.site import FakeSite, links, page


class World:
    """Its pages are in a sitemap of two parts, and nothing links to them."""

    token = "site-token-4f9a"

    def __init__(self, folder):
        self.site, self.names = FakeSite({"/guide/": page("Start", links("/elsewhere"))}), []
        self.entry = {"website": f"{self.site.url}/guide/", "token_env": "SITE_TOKEN"}
        self.endpoints, self.environment = {}, {"SITE_TOKEN": self.token}
        self.mend()

    def put(self, name, text):
        self.put_many({name: text})

    def put_many(self, texts):
        self.site.pages |= {f"/guide/{name}/": page(name, f"<p>{text}</p>") for name, text in texts.items()}
        self.names = list(dict.fromkeys([*self.names, *texts]))
        self.mend()

    def rename(self, name, new):
        self.site.pages[f"/guide/{new}/"] = self.site.pages[f"/guide/{name}/"]
        self.site.pages[f"/guide/{name}/"] = Response(b"", 301, {"Location": f"../{quote(new)}/"})

    def delete(self, name):
        del self.site.pages[f"/guide/{name}/"]

    def restrict(self, name):
        self.site.pages[f"/guide/{name}/"] = Response(b"", 401)

    def link(self, name):
        return f"{self.site.url}/guide/{quote(name)}/"

    def break_listing(self):
        self.site.pages["/guide/2.xml"] = Response(b"", 500)

    def throttle(self):
        self.site.once.append(Response(b"", 429, {"Retry-After": "1"}))

    def expire_token(self):
        self.site.token = "another"

    def mend(self):
        def sitemap(kind, entry, addresses):
            entries = "".join(f"<{entry}><loc>{address}</loc></{entry}>" for address in addresses)
            return Response(f'<{kind} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{kind}>'.encode())

        self.site.token = self.token
        parts = {"/guide/1.xml": self.names[:2], "/guide/2.xml": self.names[2:]}
        self.site.pages |= {path: sitemap("urlset", "url", map(self.link, names)) for path, names in parts.items()}
        self.site.pages["/guide/sitemap.xml"] = sitemap("sitemapindex", "sitemap", (self.site.url + p for p in parts))

    def bodies_fetched(self):
        return len(self.site.served)

    def close(self):
        self.site.close()
