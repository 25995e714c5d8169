"""A web server with ETags, and a git server that is the real `git http-backend`."""

import hashlib
import os
import subprocess
from base64 import b64decode
from email.parser import BytesParser
from urllib.parse import unquote, urlencode

from tests.fakes.server import LoopbackServer, Response


def page(title, body="", head="", nav=""):
    return (
        f"<!doctype html><html><head><title>{title} - Handbook</title>{head}</head><body><nav>{nav}</nav>"
        f"<main><h1>{title}</h1>{body}</main></body></html>"
    )


def links(*addresses):
    return "".join(f'<a href="{address}">link</a> ' for address in addresses)


class FakeSite(LoopbackServer):
    """`pages` holds, by path and query, HTML or a Response."""

    def __init__(self, pages=None):
        self.pages = pages or {}
        self.served = []
        """The paths whose bodies were sent."""
        self.token = None
        self.once = []
        """Replies for the next requests, whatever they ask."""
        super().__init__()

    @property
    def paths(self):
        return [unquote(request.path) for request in self.requests]

    def handle(self, request):
        if self.once:
            return self.once.pop(0)
        if self.token and request.headers.get("authorization") != f"Bearer {self.token}":
            return Response(b"", 401)
        place = unquote(request.path) + (f"?{urlencode(request.query)}" if request.query else "")
        found = self.pages.get(place, Response(b"Not found", 404))
        if isinstance(found, Response):
            return found
        tag = f'"{hashlib.sha256(found.encode()).hexdigest()[:12]}"'
        if request.headers.get("if-none-match") == tag:
            return Response(b"", 304)
        self.served.append(place)
        return Response(found.encode(), headers={"Content-Type": "text/html; charset=utf-8", "ETag": tag})


class Repository:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(parents=True)
        self.git("init", "--initial-branch=main")
        self.commit({})

    def git(self, *arguments):
        who = (
            "-c",
            "user.name=Ann",
            "-c",
            "user.email=ann@example.com",
            "-c",
            "commit.gpgsign=false",
            "-c",
            "gc.auto=0",
        )
        return subprocess.run(["git", *who, *arguments], cwd=self.folder, check=True, capture_output=True).stdout

    def commit(self, files, *options):
        for name, content in files.items():
            (path := self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            path.unlink() if content is None else path.write_text(content, encoding="utf-8")
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message=Edit", *options)


class FakeGitHost(LoopbackServer):
    """Serves the repositories in `root`."""

    def __init__(self, root, token=None):
        self.root, self.token = root, token
        self.once = []
        self.is_broken = False
        self.packs_sent = 0
        super().__init__()

    def handle(self, request):
        if self.once:
            return self.once.pop(0)
        login = b64decode(request.headers.get("authorization", "").removeprefix("Basic ")).decode()
        if self.token and login.partition(":")[2] != self.token:
            return Response(b"", 401, {"WWW-Authenticate": 'Basic realm="git"'})
        if self.is_broken and request.method == "POST":
            return Response(b"", 500)
        environment = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": request.headers.get("git-protocol", ""),
            "REQUEST_METHOD": request.method,
            "PATH_INFO": request.path,
            "QUERY_STRING": urlencode(request.query),
            "CONTENT_TYPE": request.headers.get("content-type", ""),
            "HTTP_CONTENT_ENCODING": request.headers.get("content-encoding", ""),
        }
        output = subprocess.run(
            ["git", "http-backend"], input=request.body, env=environment, capture_output=True
        ).stdout
        head, _, body = output.partition(b"\r\n\r\n")
        headers = dict(BytesParser().parsebytes(head))
        self.packs_sent += b"PACK" in body
        return Response(body, int(headers.pop("Status", "200")[:3]), headers)
