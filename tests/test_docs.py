"""The docs' examples run, and what they name exists."""

import json
import re
import runpy
import shlex
import tomllib
from pathlib import Path

import pytest
import typer
from pydantic import BaseModel

from bot.app.settings import parse_settings, whole_model
from bot.cli.app import app
from bot.features.evaluation import actions
from knowledge.ranking.fitted import BARS

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.rglob("*.md"))]
CLI = typer.main.get_command(app)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def read(page):
    return page.read_text(encoding="utf-8")


def examples(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", read(page), re.DOTALL | re.MULTILINE)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", read(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def keys_of(model):
    for name, field in model.model_fields.items():
        if not field.exclude:
            yield field.alias or name
            for kind in (field.annotation, *getattr(field.annotation, "__args__", ())):
                if isinstance(kind, type) and issubclass(kind, BaseModel):
                    yield from keys_of(kind)


@each_page
def test_settings_are_accepted_commands_parse_and_links_lead_somewhere(page, tmp_path):
    for example in examples(page, "toml"):
        parse_settings(tomllib.loads(example), tmp_path / "jibiki.toml")
    for line in re.findall(r"^(?:\./run )?jibiki (.*)", "".join(examples(page, "sh")), re.MULTILINE):
        name, *arguments = shlex.split(line.partition(" > ")[0], comments=True)
        CLI.commands[name].make_context(name, arguments)
    for module in re.findall(r"python -m ([\w.]+)", read(page)):
        assert any((ROOT / (module.replace(".", "/") + ending)).exists() for ending in (".py", "/__main__.py")), module
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", read(page)):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), (path, anchor)


def test_settings_page_names_every_command_key_and_variable():
    page = read(DOCS / "settings.md")
    source = "".join(map(read, [*(ROOT / "bot").rglob("*.py"), *(ROOT / "knowledge").rglob("*.py")]))
    names = [f"jibiki {name}" for name in CLI.commands] + re.findall(r'"(JIBIKI_[A-Z_]+)"', source)
    assert [name for name in [*names, *keys_of(whole_model())] if name not in page] == []


def test_settings_page_shows_the_bars_that_are_shipped():
    shown = tomllib.loads(*examples(DOCS / "settings.md", "toml"))["answers"]
    assert (shown["sure"], shown["closest"]) == (BARS.sure, BARS.closest)


def test_changelog_opens_with_this_version():
    version = tomllib.loads(read(ROOT / "pyproject.toml"))["project"]["version"]
    assert re.findall(r"^## (.*)", read(ROOT / "CHANGELOG.md"), re.MULTILINE)[0] == version


def test_operating_page_names_every_metric():
    source = "".join(map(read, [*ROOT.glob("bot/runtime/m*.py"), *ROOT.glob("bot/features/*/handlers.py")]))
    documented = {name.removesuffix("_total") for name in re.findall(r"`(jibiki_\w+)`", read(DOCS / "operating.md"))}
    assert documented == set(re.findall(r'"(jibiki_\w+)"', source))


def test_example_questions_are_marked(make_core, tmp_path, capsys):
    (tmp_path / "questions.jsonl").write_text(*examples(DOCS / "evaluation.md", "jsonl"))
    actions.evaluate(make_core(), tmp_path / "questions.jsonl", None, True)
    rates = json.loads(capsys.readouterr().out)["rates"]
    assert [rates[mark]["hits"] for mark in ("right", "quoted", "refused")] == [1, 1, 1]


def test_tool_example_is_the_file_that_the_tests_run():
    assert examples(DOCS / "tools.md", "python") == [read(DOCS / "examples" / "on_call.py")]


def test_source_example_is_the_file_that_the_tests_run():
    assert examples(DOCS / "sources.md", "python") == [read(DOCS / "examples" / "faq_source.py")]


def test_diagrams_are_those_of_the_code():
    assert read(DOCS / "graphs.md") == runpy.run_path(DOCS / "generate.py")["diagrams"]()
