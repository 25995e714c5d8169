"""A repository's address, as git takes it or as a browser shows it, and the links back to its files."""

import re
from dataclasses import dataclass
from typing import Self
from urllib.parse import parse_qs, quote, unquote, urlsplit

FORGES = ("github.com", "gitlab.com", "bitbucket.org", "codeberg.org")

_WHAT_TO_PASTE = "paste the repository's address, such as https://github.com/example/handbook"
_SCP = re.compile(r"(\w[\w.-]*@\w[\w.-]*):(?!//)(/?[\w~][^\s]*)")
# What stands between a repository's path and a branch, and what stands there in a link to a file.
_VIEWS = (
    (re.compile(r"(/.+?)/-/(?:tree|blob)/(.+)"), "-/blob"),
    (re.compile(r"(/[^/]+/[^/]+)/src/(?:branch|tag|commit)/(.+)"), "src/branch"),
    (re.compile(r"(/[^/]+/[^/]+)/(?:tree|blob)/(.+)"), "blob"),
    (re.compile(r"(/[^/]+/[^/]+)/src/(.+)"), "src"),
)
_FILE_VIEWS = {"gitlab.com": "-/blob", "bitbucket.org": "src", "codeberg.org": "src/branch"}


@dataclass(frozen=True)
class Address:
    name: str
    """One spelling of it."""
    remote: str
    """For git."""
    host: str
    repository: str
    """Its path on the host, without `.git`."""
    web: str | None
    place: str = ""
    """A branch and then perhaps a folder. Only the repository can tell where the one ends."""
    file_view: str = "blob"

    @classmethod
    def parse(cls, address: str) -> Self:
        """Raises ValueError. What it accepts cannot be taken for an option or a helper program by git or ssh."""
        address, _, fragment = address.partition("#")
        if not address.isprintable():
            raise ValueError(_WHAT_TO_PASTE)
        if scp := _SCP.fullmatch(address):
            return cls._for_git_alone(address, scp[1].partition("@")[2].lower(), scp[2], fragment)
        parts = urlsplit(address if re.match(r"\w+://", address) else f"https://{address}")
        host = (parts.hostname or "").removeprefix("www.") if parts.netloc[4:] in FORGES else parts.hostname or ""
        if parts.scheme == "file" and not parts.netloc and parts.path.startswith("/"):
            return cls._for_git_alone(address.rstrip("/"), "", parts.path, fragment)
        is_sound = re.fullmatch(r"(\w[\w.-]*@)?(\w[\w.-]*|\[[0-9a-f:]+\])(:\d+)?", parts.netloc)
        if not is_sound or parts.scheme not in ("https", "http", "ssh", "git") or not parts.path.strip("/"):
            raise ValueError(_WHAT_TO_PASTE)
        if parts.scheme in ("ssh", "git"):
            return cls._for_git_alone(address.rstrip("/"), host, parts.path, fragment)
        origin = f"https://{host}" if host in FORGES else f"{parts.scheme}://{parts.netloc.lower()}"
        return cls._on_the_web(origin, host, parts.path.rstrip("/"), parse_qs(parts.query), fragment)

    @classmethod
    def _for_git_alone(cls, remote: str, host: str, path: str, place: str) -> Self:
        repository, place = "/" + path.strip("/").removesuffix(".git"), place.strip("/")
        web = f"https://{host}{repository}" if host in FORGES else None
        name = f"{remote}#{place}" if place else remote
        return cls(name, remote, host, repository, web, unquote(place), _FILE_VIEWS.get(host, "blob"))

    @classmethod
    def _on_the_web(cls, origin: str, host: str, path: str, query: dict[str, list[str]], fragment: str) -> Self:
        if "/_git/" in path:  # Azure DevOps.
            branch, folder = query.get("version", ["GBHEAD"])[0][2:], query.get("path", [""])[0].strip("/")
            name = f"{origin}{path}?path=/{quote(folder)}&version=GB{quote(branch)}" if query else origin + path
            return cls(name, origin + path, host, path, origin + path, f"{branch}/{folder}".strip("/"), "azure")
        if found := re.fullmatch(
            r"((.*)/projects/([^/]+)/repos/([^/]+))(?:/browse/?(.*))?", path
        ):  # Bitbucket Data Center.
            branch, web = query.get("at", ["HEAD"])[0].removeprefix("refs/heads/"), origin + found[1]
            name = origin + path + (f"?at={quote(branch)}" if branch != "HEAD" else "")
            remote, place = (
                f"{origin}{found[2]}/scm/{found[3].lower()}/{found[4]}.git",
                f"{branch}/{unquote(found[5] or '')}",
            )
            return cls(name, remote, host, found[1], web, place.strip("/"), "browse")
        for pattern, file_view in _VIEWS if not path.endswith(".git") else ():
            if (found := pattern.fullmatch(path)) and (host, file_view) != ("gitlab.com", "src"):
                repository, place = found[1].removesuffix(".git"), unquote(found[2])
                name = origin + quote(unquote(path))
                return cls(name, f"{origin}{repository}.git", host, repository, origin + repository, place, file_view)
        if host.startswith("github.") and (found := re.fullmatch(r"(/[^/]+/[^/]+?)(/wiki(/.*)?|\.wiki\.git)", path)):
            web = f"{origin}{found[1]}/wiki"
            return cls(web, f"{origin}{found[1]}.wiki.git", host, f"{found[1]}/wiki", web, "", "wiki")
        if host not in FORGES:
            repository, place = path.removesuffix(".git"), unquote(fragment).strip("/")
            name = origin + path + (f"#{place}" if place else "")
            return cls(name, origin + path, host, repository, origin + repository, place)
        names = path.partition("/-/")[0].split("/")[1:]
        if len(names) < 2:
            raise ValueError(_WHAT_TO_PASTE)
        repository = "/" + "/".join(names if host == "gitlab.com" else names[:2]).removesuffix(".git")
        # After a browser's address, it is a heading of the README.
        place, web = unquote(fragment).strip("/") if path.endswith(".git") else "", origin + repository
        name = f"{web}.git#{place}" if place else web
        return cls(name, f"{web}.git", host, repository, web, place, _FILE_VIEWS.get(host, "blob"))

    def link(self, branch: str, path: str) -> str | None:
        if not self.web:
            return None
        if self.file_view == "wiki":
            return f"{self.web}/{quote(path.rpartition('/')[2].rpartition('.')[0])}"
        if self.file_view == "browse":
            return f"{self.web}/browse/{quote(path)}?at={quote(branch)}"
        if self.file_view == "azure":
            return f"{self.web}?path=/{quote(path)}&version=GB{quote(branch)}"
        return f"{self.web}/{self.file_view}/{quote(branch)}/{quote(path)}"


def is_a_repository(address: str) -> bool:
    """Whether the address says so by itself. A site's path may well hold `tree` or `src`."""
    if _SCP.fullmatch(address) or re.match(r"(ssh|git|file)://", address):
        return True
    parts = urlsplit(address)
    host = (parts.hostname or "").removeprefix("www.")
    is_forge = host in FORGES or (re.match(r"git(hub|lab)\.[\w-]+\.", host) and not parts.path.startswith("/pages/"))
    return bool(
        is_forge
        or re.search(
            r"\.git/?$|/-/(tree|blob)/|/_git/|/src/branch/|/repos/[^/]+/browse|/tree/(main|master)\b", parts.path
        )
    )
