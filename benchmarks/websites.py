"""The same questions on a handbook's Markdown files, and on the sites that MkDocs and Sphinx build from them.

python -m benchmarks.websites DOCS QUESTIONS.jsonl --tools BIN

BIN holds `mkdocs` (with mkdocs-material) and `sphinx-build` (with myst-parser and sphinx-rtd-theme).
"""

import argparse
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import lxml.html
from sqlalchemy import select

from benchmarks.quality import local_core
from bot.features.documents.services import index_of
from bot.features.evaluation.actions import run_questions
from knowledge.index.search import DocumentIndex
from knowledge.index.tables import chunks, documents

MKDOCS = """site_name: Handbook
site_url: {address}
theme: {theme}
markdown_extensions: [tables, sane_lists, {{toc: {{permalink: true}}}}]
"""
SPHINX = """project = "Handbook"
extensions = ["myst_parser"]
html_theme = "{theme}"
myst_heading_anchors = 4
"""
BUILDS = {
    "MkDocs Material": ("mkdocs", "material"),
    "Sphinx, Read the Docs theme": ("sphinx", "sphinx_rtd_theme"),
}


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def served(folder: Path) -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def build(tools: Path, generator: str, theme: str, docs: Path, site: Path, address: str) -> None:
    """The pages are unchanged. Each generator needs a front page, so one is added."""
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(shutil.copytree(docs, Path(scratch, "docs")))
        if generator == "mkdocs":
            (source / "index.md").write_text("# Handbook\n")
            Path(scratch, "mkdocs.yml").write_text(MKDOCS.format(address=address, theme=theme))
            command = [tools / "mkdocs", "build", "--site-dir", site]
        else:
            (source / "index.rst").write_text("Handbook\n========\n\n.. toctree::\n   :glob:\n\n   **\n")
            (source / "conf.py").write_text(SPHINX.format(theme=theme))
            command = [tools / "sphinx-build", source, site]
        subprocess.run(command, cwd=scratch, check=True, capture_output=True)


def anchors(index: DocumentIndex, site: Path) -> str:
    """Of the passages under a heading, those whose link leads to an id that is in the built page."""
    wanted = select(documents.c.path, chunks.c.anchor).join_from(chunks, documents).where(chunks.c.section != "")
    with index.database.transaction() as sql:
        rows = sql.execute(wanted).all()
    ids = {path: set(lxml.html.parse(site / path).xpath("//@id")) for path in {row.path for row in rows}}
    return f"{sum(anchor in ids[path] for path, anchor in rows):,} of {len(rows):,}"


def row(name: str, entry: dict[str, str], questions: Path, site: Path | None = None) -> str:
    with local_core([entry]) as core:
        marks = [each.helped for each in run_questions(core, questions) if each.helped is not None]
        pages, links = len(index_of(core).paths()), anchors(index_of(core), site) if site else "–"
    return f"| {name} | {pages} | {sum(marks)} of {len(marks)}, {100 * sum(marks) / len(marks):.1f}% | {links} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("docs", type=Path)
    parser.add_argument("questions", type=Path)
    parser.add_argument("--tools", type=Path, required=True, metavar="BIN")
    arguments = parser.parse_args()
    print("| Read as | Pages | Helped | Links to a real heading |\n|---|---|---|---|")
    print(row("Files", {"path": str(arguments.docs.absolute())}, arguments.questions), flush=True)
    for name, (generator, theme) in BUILDS.items():
        with tempfile.TemporaryDirectory() as root, served(Path(root)) as host:
            site, address = Path(root, "handbook"), f"{host}/handbook/"
            build(arguments.tools.absolute(), generator, theme, arguments.docs, site, address)
            print(row(name, {"website": address}, arguments.questions, site), flush=True)


if __name__ == "__main__":
    main()
