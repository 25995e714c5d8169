"""A git repository, read from a shallow bare copy. Nothing is checked out, so no link or hook is followed."""

import re
import shutil
import subprocess
from collections.abc import Iterator

from knowledge.readers.causes import Cause
from knowledge.readers.document import Section, Unreadable
from knowledge.readers.formats import is_clutter
from knowledge.sources.connector import Connector, Content, Context, Item, Listed, Secret, SourceError, Unread
from knowledge.sources.git.addresses import Address, is_a_repository
from knowledge.sources.git.program import Program
from knowledge.sources.once import once

_COPY = "refs/jibiki/source"
_SYMBOLIC_LINK = b"120000"
_TOKENS = {
    "github.com": (
        "GITHUB_TOKEN",
        "For a private repository, make a fine-grained token at https://github.com/settings/personal-access-tokens "
        "with Contents: Read-only on it.",
    ),
    "gitlab.com": (
        "GITLAB_TOKEN",
        "For a private repository, make a token under its Settings › Access tokens with the scope read_repository.",
    ),
    "bitbucket.org": (
        "BITBUCKET_TOKEN",
        "For a private repository, make a token under its Repository settings › Access tokens with Repositories: Read.",
    ),
}
_OTHER_HOST = "", "For a private repository, make a token that may read it."


class Git(Connector):
    service = "Git"
    check_seconds = 300
    has_restrictions = False
    permissions_note = "Access is to the whole repository, so its audience gets answers from every file that is read."

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._address = Address.parse(context.address)
        self._remote = self._address.remote
        token = next(iter(context.secrets.values()), None)
        user = "x-token-auth" if self._address.host == "bitbucket.org" else "oauth2"
        self._git = Program(
            context, self._address.remote, self._address.host, token and (token if ":" in token else f"{user}:{token}")
        )

    @classmethod
    def recognises(cls, address: str) -> bool:
        return is_a_repository(address)

    @classmethod
    def canonical(cls, address: str) -> str:
        return Address.parse(address).name

    @classmethod
    def secrets(cls, address: str) -> tuple[Secret, ...]:
        """A host's usual variable goes to that host alone."""
        if not address.startswith("http"):
            return ()
        return (Secret(*_TOKENS.get(Address.parse(address).host, _OTHER_HOST), is_optional=True),)

    @classmethod
    def within_source(cls, address: str, pattern: str) -> str:
        names = Address.parse(address).place.split("/")
        for folder in ("/".join(names[start:]) + "/" for start in range(1, len(names))):
            if pattern.lstrip("/").startswith(folder) and pattern.lstrip("/") != folder:
                return "/" + pattern.lstrip("/").removeprefix(folder)
        return pattern

    def items(self) -> Iterator[Listed]:
        branch, commit, folder = self._find(self._address.place)
        is_there = not folder
        for entry in self._files(branch, commit, folder).split(b"\0")[:-1]:
            about, _, written = entry.partition(b"\t")
            mode, kind, blob, size = about.split()
            whole = written.decode(errors="replace")
            if not _lies_in(whole, folder):
                continue
            is_there = True
            path = whole[len(folder) :].lstrip("/") or whole.rpartition("/")[2]
            if mode == _SYMBOLIC_LINK or any(map(is_clutter, path.split("/"))):
                continue
            if kind == b"commit":
                yield Unread(whole, path, Cause("submodule"))
            else:
                link = self._address.link(branch.removeprefix("refs/").split("/", 1)[-1], whole)
                yield Item(whole, path, blob.decode(), link, size=int(size))
        if not is_there:
            raise SourceError("no_such_folder")

    def fetch(self, item: Item) -> Content:
        asking, answers = self._blobs.stdin, self._blobs.stdout
        assert asking and answers
        asking.write(f"{item.version}\n".encode())
        asking.flush()
        if answers.readline().split()[1:2] != [b"blob"] or len(data := answers.read(item.size + 1)) <= item.size:
            shutil.rmtree(self.context.folder, ignore_errors=True)
            raise SourceError("git_failed", error="its copy on this machine was damaged, and will be made again")
        if item.size < 1024 and data.startswith(b"version https://git-lfs.github.com/spec/"):
            raise Unreadable("lfs_pointer")
        return Content(data[:-1], _bitbucket_anchor if self._address.file_view == "src" else None)

    def depth_in(self, address: str, item: Item) -> int:
        other = Address.parse(address)
        if other.repository.lower() != self._address.repository.lower():
            return -1
        own_ref, _, own_folder = self._find(self._address.place)
        try:
            ref, _, folder = self._find(other.place)
            folders = [folder]
        except SourceError:  # Its branch is gone, which must not hand its files to this source.
            ref, folders = "", [other.place[slash.end() :] for slash in re.finditer("/", other.place)]
        depth = max((len(folder) for folder in folders if _lies_in(item.id, folder)), default=-1)
        if ref == own_ref:
            return depth
        return len(own_folder) if depth > len(own_folder) else -1  # A tie, which only a narrower source wins.

    def probe(self) -> str:
        ref, _, folder = self._find(self._address.place)
        if folder:
            super().probe()
        return f"The repository answers, and has {'/'.join(filter(None, (ref.split('/', 2)[-1], folder)))}."

    @once
    def _refs(self) -> dict[str, str]:
        """The commit of each branch and tag. That of HEAD is the name of the default branch, if the server says."""
        wanted = ("HEAD", "refs/heads/*", "refs/tags/*")
        try:
            lines = self._git.run("ls-remote", "--symref", "--", self._remote, *wanted)
        except SourceError as error:
            if error.cause.code != "git_moved" or self._remote.endswith(".git"):
                raise
            self._remote += ".git"  # Where GitLab redirects to. With a token, git may follow no redirect.
            lines = self._git.run("ls-remote", "--symref", "--", self._remote, *wanted)
        refs: dict[str, str] = {}
        for line in lines.decode(errors="replace").splitlines():
            target, _, name = line.partition("\t")
            refs.setdefault(name, target.removeprefix("ref: "))
        return refs

    def _find(self, place: str) -> tuple[str, str, str]:
        """The ref, its commit and the folder. A branch's name may hold slashes."""
        refs, names = self._refs, (place or "HEAD").split("/")
        for length in range(len(names), 0, -1):
            for ref in (f"refs/{kind}/{'/'.join(names[:length])}" for kind in ("heads", "tags")):
                if ref in refs:
                    return ref, refs[ref], "/".join(names[length:])
        folder = "/".join(names[1:])
        if re.fullmatch(r"[0-9a-f]{40}", names[0]):
            return names[0], names[0], folder
        if names[0] == "HEAD":
            head, branches = refs.get("HEAD"), [ref for ref in refs if ref.startswith("refs/heads/")]
            # A bare repository's HEAD may name a branch that nobody pushed.
            likely = (head, *(ref for ref in branches if refs[ref] == head), "refs/heads/main", *branches[:1])
            if ref := next((each for each in likely if each in refs), ""):
                return ref, refs[ref], folder
        raise SourceError("no_such_branch", default=refs.get("HEAD", "–").removeprefix("refs/heads/"))

    def _files(self, ref: str, commit: str, folder: str) -> bytes:
        """A copy that a kill or a full disk has damaged is made anew."""
        was_there = self.context.folder.exists()
        try:
            return self._update(ref, commit, folder)
        except SourceError as error:
            if not was_there or error.cause.code != "git_failed":
                raise
        shutil.rmtree(self.context.folder, ignore_errors=True)
        return self._update(ref, commit, folder)

    def _update(self, ref: str, commit: str, folder: str) -> bytes:
        if not self.context.folder.exists():
            self.context.folder.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            self._git.run("init", "--bare", "--quiet", "--template=")
        if (had := self._git.run("for-each-ref", "--format=%(objectname)", _COPY).decode().strip()) != commit:
            options = ("fetch", "--quiet", "--no-tags", "--no-recurse-submodules")
            what = ("--", self._remote, f"+{ref}:{_COPY}")
            try:
                self._git.run(*options, "--depth=1", *what)
            except SourceError as error:
                if "shallow" not in str(error.cause.details.get("error")):
                    raise
                self._git.run(*options, *what)  # A plain file server.
            if had:  # What was deleted or force-pushed away must not stay on this machine.
                self._git.run("gc", "--quiet", "--prune=now")
        listing = self._git.run("ls-tree", "-r", "-z", "-l", "--full-tree", _COPY, "--", folder or ".")
        if b" BAD\t" in listing:
            raise SourceError("git_failed", error="a file is missing from its copy")
        return listing

    @once
    def _blobs(self) -> subprocess.Popen[bytes]:
        return self.context.on_exit.enter_context(self._git.start("cat-file", "--batch"))


def _lies_in(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(f"{folder}/")


def _bitbucket_anchor(section: Section) -> str:
    return section.anchor if "=" in section.anchor or not section.anchor else f"markdown-header-{section.anchor}"
