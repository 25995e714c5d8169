"""A feature is its folder: adding one adds it, and deleting one removes it."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from bot.app.features import FOLDER, feature_names
from bot.wording import wording_files

# The libraries are imported once, and a child process then loads each copy of `bot`.
LOAD_EVERYTHING = """
import json, os, sys, pathlib
import dbos, slack_bolt, typer.testing
import graphs.answer.answerer, graphs.currency.graph, graphs.risk.desk, knowledge.index.search
for root in sys.argv[1:]:
    if os.fork():
        assert os.wait()[1] == 0
        continue
    sys.path.insert(0, root)
    from bot.app.core import Core
    from bot.app.features import feature_names, parts
    from bot.app.settings import load_settings
    from bot.cli.app import app
    from bot.runtime.backup import back_up
    from bot.runtime.handlers import all_handlers
    from bot.wording import say
    for module in ("tool", "report", "doctor", "demo", "init"):
        parts(module, object)
    found = {
        "features": feature_names(),
        "commands": [command.name for command in app.registered_commands],
        "settings": list(load_settings().model_dump()),
        "help": [say("ja", handlers.help) for handlers in all_handlers() if handlers.help],
    }
    if "kudos" in feature_names():
        from unittest.mock import Mock
        from bot.app.context import Bot
        from bot.features.kudos.handlers import SaveKudos
        from bot.slack.payloads import Command
        with Core(load_settings()) as core:
            bot = Bot(core, Mock(), Mock(), Mock(language_of=lambda _: "en"))
            SaveKudos(command=Command(**dict.fromkeys(Command.model_fields, "x"))).run(bot)
            found["said"] = bot.delivery.respond.call_args.args[1].text
            found["backup"] = back_up(core.database, pathlib.Path("backup.db"))
        found["printed"] = typer.testing.CliRunner().invoke(app, ["kudos"]).output
    print(json.dumps(found), flush=True)
    os._exit(0)
"""
ARCHITECTURE = (FOLDER.parents[1] / "docs/architecture.md").read_text(encoding="utf-8")
KUDOS = dict(re.findall(r"(?m)^`(bot/features/kudos/\S+)`.*\n```\w+\n((?s:.*?))^```", ARCHITECTURE))

needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="It forks.")


def copy_of_bot(root, without=None):
    def ignored(folder, _):
        return [without] if folder == str(FOLDER) else []

    shutil.copytree(FOLDER.parent, root / "bot", ignore=ignored)
    return root


def load(*roots):
    result = subprocess.run([sys.executable, "-c", LOAD_EVERYTHING, *roots], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return list(map(json.loads, result.stdout.splitlines()))


@needs_fork
def test_deleting_any_folder_removes_that_feature_and_those_that_need_it(tmp_path):
    names = feature_names()
    without = dict(zip(names, load(*(copy_of_bot(tmp_path / name, name) for name in names)), strict=True))
    assert all(name not in found["features"] for name, found in without.items())
    assert set(names) - set(without["currency"]["features"]) == {"currency"}
    assert set(names) - set(without["handovers"]["features"]) >= {"handovers", "learning"}
    for kind in ("commands", "settings"):
        assert "fx" in without["risk"][kind] and "fx" not in without["currency"][kind]
    assert "/fx" not in "".join(without["currency"]["help"])


@needs_fork
def test_the_architecture_pages_example_brings_its_command_setting_wording_and_table(tmp_path, write_files):
    root = copy_of_bot(tmp_path / "copy")
    write_files("copy", KUDOS)
    (found,) = load(root)
    assert (found["said"], found["printed"]) == ("Saved 🎉", "1 thank-you\n")
    assert "kudos" in found["settings"] and "感謝" in "".join(found["help"])
    assert found["backup"]["kudos"] == 1


@pytest.mark.parametrize("name", feature_names())
def test_a_feature_names_those_whose_code_or_wording_it_cannot_do_without(name):
    source = "".join(path.read_text(encoding="utf-8") for path in (FOLDER / name).rglob("*.py"))
    imported = set(re.findall(r"(?m)^from bot\.features\.(\w+)", source))
    said = (wording_files()[file] for file in re.findall(r'say\([\w.]+, f?"(\w+)\.', source))
    borrowed = {path.parents[1].name for path in said if path.is_relative_to(FOLDER)}
    assert (imported | borrowed) - {name} <= set(sys.modules[f"bot.features.{name}"].FEATURE.needs)
