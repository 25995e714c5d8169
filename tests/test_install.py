"""Installs as docs/setup.md says, away from the checkout. It needs a package index."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.full

ROOT = Path(__file__).parents[1]
UV = shutil.which("uv") or ROOT / ".uv/bin/uv"
PACKAGES = ("bot", "graphs", "knowledge")


def run(*command, cwd=None):
    result = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", check=False)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture
def source(tmp_path):
    """Only what the Docker build is given, which must be enough."""
    lines = (ROOT / ".dockerignore").read_text(encoding="utf-8").splitlines()
    folder = tmp_path / "source"
    folder.mkdir()
    for name in (line[1:] for line in lines if line.startswith("!")):
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(ROOT / name, folder)
    return folder


def as_a_wheel(source):
    run(UV, "build", "--python", sys.executable, cwd=source)
    (wheel,) = source.glob("dist/*.whl")
    ours = {file for name in PACKAGES for file in (source / name).rglob("*") if file.is_file()}
    assert {file.relative_to(source).as_posix() for file in ours} <= set(zipfile.ZipFile(wheel).namelist())
    return wheel


def as_a_git_url(source):
    run("git", "init", cwd=source)
    run("git", "add", ".", cwd=source)
    run("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-m", "All", cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("packed", [as_a_wheel, as_a_git_url])
def test_installed_demo_gives_the_whole_tour(source, packed, tmp_path, closed_port):
    run(sys.executable, "-m", "bot", "models")
    run(UV, "venv", "--python", sys.executable, "venv")
    run(UV, "pip", "install", "--python", "venv", "--constraints", source / "constraints.txt", packed(source))
    shutil.rmtree(source)
    os.environ.update(https_proxy=closed_port, no_proxy="")
    tour = run(tmp_path / "venv/bin/jibiki", "demo")
    for expected in ("20 days of paid leave", "第3営業日", "1,000.00 USD =", "site: Kaohsiung"):
        assert expected in " ".join(tour.split())
    assert not [*tmp_path.glob("venv/lib/*/site-packages/pandas"), *tmp_path.glob("venv/lib/*/site-packages/scipy")]
