import os
import subprocess

import pytest

from bot.features.documents.doctor import check_remote_sources
from bot.features.documents.kinds import entry_for
from knowledge.sources.git.addresses import Address
from tests.fakes.server import DROP, Response
from tests.fakes.site import FakeGitHost, FakeSite, Repository

GITHUB = "https://github.com/acme/handbook"


@pytest.fixture
def repository(tmp_path):
    repository = Repository(tmp_path / "host" / "team" / "handbook.git")
    repository.commit({"docs/leave.md": "# Leave\n## Paid days\nEveryone has 25 days.", "README.md": "Read docs."})
    return repository


@pytest.fixture
def host(repository, tmp_path):
    with FakeGitHost(tmp_path / "host") as host:
        yield host


def cause(report):
    return report.unavailable[0].causes[0].code


@pytest.mark.parametrize(
    ("pasted", "remote", "place", "link"),
    [
        (f"{GITHUB}?tab=readme-ov-file#setup", f"{GITHUB}.git", "", f"{GITHUB}/blob/main/a%20b.md"),
        ("www.github.com/acme/handbook/pulls", f"{GITHUB}.git", "", f"{GITHUB}/blob/main/a%20b.md"),
        (f"{GITHUB}/tree/main/%E8%A6%8F%E7%A8%8B/", f"{GITHUB}.git", "main/規程", f"{GITHUB}/blob/main/a%20b.md"),
        (f"{GITHUB}/tree/main/src/docs", f"{GITHUB}.git", "main/src/docs", f"{GITHUB}/blob/main/a%20b.md"),
        (f"{GITHUB}/wiki/Home", f"{GITHUB}.wiki.git", "", f"{GITHUB}/wiki/a%20b"),
        ("https://ghp_token@github.com/acme/handbook.git", f"{GITHUB}.git", "", f"{GITHUB}/blob/main/a%20b.md"),
        (
            "git@github.com:acme/handbook.git#v2/hr",
            "git@github.com:acme/handbook.git",
            "v2/hr",
            f"{GITHUB}/blob/main/a%20b.md",
        ),
        ("ssh://git@git.example.com:2222/a/b.git", "ssh://git@git.example.com:2222/a/b.git", "", None),
        (
            "https://gitlab.com/a/b/c/-/tree/main/docs?ref_type=heads",
            "https://gitlab.com/a/b/c.git",
            "main/docs",
            "https://gitlab.com/a/b/c/-/blob/main/a%20b.md",
        ),
        (
            "https://ann@bitbucket.org/a/b/src/main/docs/",
            "https://bitbucket.org/a/b.git",
            "main/docs",
            "https://bitbucket.org/a/b/src/main/a%20b.md",
        ),
        (
            "https://code.example.com/projects/HR/repos/book/browse/docs?at=refs%2Fheads%2Fmain",
            "https://code.example.com/scm/hr/book.git",
            "main/docs",
            "https://code.example.com/projects/HR/repos/book/browse/a%20b.md?at=main",
        ),
        (
            "https://dev.azure.com/a/b/_git/c?path=/docs&version=GBmain",
            "https://dev.azure.com/a/b/_git/c",
            "main/docs",
            "https://dev.azure.com/a/b/_git/c?path=/a%20b.md&version=GBmain",
        ),
    ],
)
def test_an_address_is_taken_as_it_was_pasted(pasted, remote, place, link):
    address = Address.parse(entry_for(pasted)["git"])
    assert (address.remote, address.place, address.link("main", "a b.md")) == (remote, place, link)
    assert Address.parse(address.name) == address


@pytest.mark.parametrize(
    "address",
    [
        "--upload-pack=touch x",
        "-oProxyCommand=x@h:r",
        "ssh://-oProxyCommand=x/r",
        "git@h:-r",
        "ext::sh -c x",
        "",
        "a\nb",
    ],
)
def test_an_address_cannot_be_an_option_or_a_program(address):
    with pytest.raises(ValueError, match="paste the repository's address"):
        Address.parse(address)


def test_japanese_names_a_branch_with_a_slash_and_a_force_push(repository, host, library_of, tmp_path):
    repository.git("checkout", "-b", "release/2027")
    repository.commit(
        {"docs/規程/旅費 規程.md": "# 旅費\n日当は3,000円です。", "docs/oops.md": "The password is hunter2."}
    )
    secret = repository.git("rev-parse", "HEAD:docs/oops.md").decode().strip()
    library = library_of({"git": f"{host.url}/team/handbook/tree/release/2027/docs"})
    assert library.sync().added == ["leave.md", "oops.md", "規程/旅費 規程.md"]
    assert library.citing("25 days").url == f"{host.url}/team/handbook/blob/release/2027/docs/leave.md#paid-days"

    repository.commit({"docs/規程/旅費 規程.md": "# 旅費\n日当は4,000円です。", "docs/oops.md": None}, "--amend")
    report = library.sync()
    assert (report.changed, report.removed) == (["規程/旅費 規程.md"], ["oops.md"]) and "4,000円" in library.text()
    (copy,) = (tmp_path / ".jibiki" / ".sources").iterdir()
    assert subprocess.run(["git", "--git-dir", copy, "cat-file", "-e", secret]).returncode

    repository.git("checkout", "main"), repository.git("branch", "-D", "release/2027")
    assert cause(library.sync()) == "no_such_branch" and "25 days" in library.text()


def test_links_are_not_followed_and_what_git_does_not_hold_is_reported(repository, library_of, tmp_path):
    (tmp_path / "secret.md").write_text("The root password.")
    (repository.folder / "link.md").symlink_to(tmp_path / "secret.md")
    pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n"
    repository.commit({"big.txt": pointer, ".github/template.md": "Fill this in.", "main.py": "pass"})
    repository.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},theme")
    repository.git("commit", "--message=Add a submodule")
    library = library_of({"git": "host/team/handbook.git"})
    report = library.sync()
    assert library.documents() == ["README.md", "docs/leave.md"] and report.others == {".py": 1}
    assert {each.path: each.causes[0].code for each in report.skipped} == {
        "big.txt": "lfs_pointer",
        "theme": "submodule",
    }


@pytest.mark.full
def test_a_damaged_copy_is_made_again_and_a_folder_that_leaves_is_silenced(repository, host, library_of, tmp_path):
    library = library_of({"git": f"{host.url}/team/handbook.git#main/docs"})
    library.sync()
    (copy,) = (tmp_path / ".jibiki" / ".sources").iterdir()
    (copy / "shallow.lock").touch()
    repository.commit({"docs/new.md": "Parking is free."})
    assert library.sync().added == ["new.md"]
    repository.git("mv", "docs", "handbook"), repository.commit({})
    assert cause(library.sync()) == "no_such_folder" and library.text() == "" and len(library.index.paths()) == 2
    assert [finding.level for finding in check_remote_sources(library.core)] == ["FAIL"]


def test_an_exclusion_may_start_from_the_top_of_the_repository(repository, library_of):
    repository.commit({"docs/hr/pay.md": "Bands."})
    assert library_of({"git": f"{repository.folder.as_uri()}#main/docs", "exclude": "docs/hr/"}).sync().added == [
        "leave.md"
    ]


def test_a_token_is_in_no_command_line_and_follows_no_redirect(host, library_of, monkeypatch):
    os.environ.update(REPO_TOKEN="s3cret-token", GITHUB_TOKEN="ghp_for_github")
    commands, popen = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda command, **more: commands.append(command) or popen(command, **more))
    host.token = "s3cret-token"
    assert cause(library_of({"git": f"{host.url}/team/handbook.git"}).sync()) == "needs_sign_in"
    assert not any("authorization" in request.headers for request in host.requests)
    library = library_of({"git": f"{host.url}/team/handbook.git", "token_env": "REPO_TOKEN"})
    assert library.sync().added and "s3cret" not in repr(commands)
    with FakeSite() as other:
        host.once.append(Response(b"", 301, {"Location": f"{other.url}/x.git/info/refs?service=git-upload-pack"}))
        assert library.sync().unavailable and not other.requests


def test_a_folder_with_a_narrower_audience_is_never_the_whole_repositorys(host, library_of):
    inner = {"git": f"{host.url}/team/handbook/tree/main/docs", "audience": "#hr"}
    library = library_of({"git": f"{host.url}/team/handbook.git"}, inner)
    assert not library.sync().withheld
    assert library.citing("25 days").label == "#hr" and library.citing("Read docs").label == "company"


def test_a_dropped_connection_is_tried_again_and_a_repository_made_private_is_silenced(host, library_of):
    library = library_of({"git": f"{host.url}/team/handbook.git"})
    host.once += [DROP]
    assert library.sync().added
    host.once += [DROP] * 3
    assert cause(library.sync()) == "unreachable" and "25 days" in library.text()
    host.token = "now-private"
    assert not library.sync().removed and library.text() == ""


def test_a_private_repository_is_found_where_gitlab_redirects_to(host, library_of):
    os.environ["REPO_TOKEN"] = host.token = "s3cret-token"
    host.once.append(Response(b"", 301, {"Location": "/team/handbook.git/info/refs?service=git-upload-pack"}))
    assert library_of({"git": f"{host.url}/team/handbook", "token_env": "REPO_TOKEN"}).sync().added


@pytest.mark.parametrize(("audience", "is_read"), [("company", True), ("#hr", False)])
@pytest.mark.full
def test_a_folder_of_another_branch_takes_this_ones_only_for_a_narrower_audience(
    repository, library_of, audience, is_read
):
    repository.git("branch", "release/1")
    repository.commit({"docs/new.md": "Parking is free."})
    whole = repository.folder.as_uri()
    library = library_of({"git": whole}, {"git": f"{whole}#release/1/docs", "audience": audience})
    library.sync()
    assert ("Parking" in library.text()) == is_read
    repository.git("branch", "-D", "release/1")
    assert not library.sync().withheld and ("Parking" in library.text()) == is_read


@pytest.mark.full
def test_ssh_and_a_plain_file_server(repository, library_of, tmp_path):
    (ssh := tmp_path / "ssh").write_text('#!/bin/sh\nfor last; do :; done\nexec sh -c "$last"\n')
    ssh.chmod(0o755)
    os.environ["GIT_SSH_COMMAND"] = str(ssh)
    assert library_of({"git": f"git@git.invalid:{repository.folder}#main/docs"}).sync().added == ["leave.md"]

    repository.git("update-server-info")
    stored = {
        f"/a.git/{file.relative_to(repository.folder / '.git')}": Response(file.read_bytes())
        for file in (repository.folder / ".git").rglob("*")
        if file.is_file()
    }
    with FakeSite(stored | {"/a.git/info/refs?service=git-upload-pack": stored["/a.git/info/refs"]}) as site:
        assert library_of({"git": f"{site.url}/a.git"}).sync().added == ["README.md", "docs/leave.md"]
