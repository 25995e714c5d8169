import json
import os
import re
import tomllib
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

from bot.app.environment import variables_in
from bot.app.settings import load_settings, parse_settings
from tests.fakes.slack_api import MANIFEST

DOCS = Path(__file__).parents[3] / "docs"
SECRETS = {"SLACK_BOT_TOKEN": "xoxb-1-a", "SLACK_APP_TOKEN": "xapp-1-b", "OPENAI_API_KEY": "sk-proj-0123456789abcdef"}


@pytest.fixture
def init(in_process):
    return lambda *answers: in_process("init", typed="\r\n".join(answers))


def test_with_no_input_it_writes_settings_that_load_and_prints_only_the_link(jibiki, tmp_path):
    result = jibiki("init")
    assert result.returncode == 0, result.stderr
    (link,) = result.stdout.splitlines()
    assert link.startswith("https://api.slack.com/apps?new_app=1&")
    assert json.loads(parse_qs(urlsplit(link).query)["manifest_json"][0]) == MANIFEST
    assert [source.folder.is_dir() for source in load_settings().sources] == [True]
    assert (tmp_path / ".env").stat().st_mode & 0o777 == 0o600


def test_answers_as_people_type_them_become_settings_and_secrets_stay_apart(init, tmp_path):
    result = init(
        '"社内 docs/"', " tokyo", "日本語", "＃Ask-IT", "@it-team, U012ABC", "jibiki-admin", *SECRETS.values()
    )
    settings = load_settings()
    assert (str(settings.timezone), settings.language, settings.admin_channel) == ("Asia/Tokyo", "ja", "#jibiki-admin")
    assert [(team.channel, team.people) for team in settings.experts] == [("#ask-it", ("@it-team", "U012ABC"))]
    assert [source.name for source in settings.sources] == ["社内 docs"]
    assert variables_in(tmp_path / ".env") == SECRETS
    shown = result.output + (tmp_path / "jibiki.toml").read_text(encoding="utf-8")
    assert not any(secret in shown for secret in SECRETS.values())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_second_run_changes_only_what_is_answered(init, tmp_path, encoding):
    settings, secrets = tmp_path / "jibiki.toml", tmp_path / ".env"
    settings.write_text("language = 'ja'")
    before = "# mine\n\nexport SLACK_BOT_TOKEN='xoxb-old'\nOTHER=1"
    secrets.write_text(before, encoding=encoding)
    init()
    assert (settings.read_text(), secrets.read_text()) == ("language = 'ja'", f"{before}\n")
    assert secrets.stat().st_mode & 0o777 == 0o600
    init("no", "xoxb-new", "xapp-new")
    assert secrets.read_text() == "# mine\n\nSLACK_BOT_TOKEN=xoxb-new\nOTHER=1\nSLACK_APP_TOKEN=xapp-new\n"
    init("yes", "", "UTC")
    assert load_settings().language == "en"


def test_files_go_beside_jibiki_config_and_a_key_in_the_environment_is_not_copied(init, tmp_path):
    os.environ.update(JIBIKI_CONFIG="etc/bot.toml", OPENAI_API_KEY="sk-shell")
    init("handbook")
    assert load_settings().sources[0].folder == tmp_path / "handbook"
    assert "sk-shell" not in (tmp_path / "etc/.env").read_text()


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        (["", "Mars/Base"], "not a time zone"),
        (["", "", "fr"], "not en or ja"),
        (["", "", "", "ask it"], "not a channel"),
        (["", "", "", "ask-it", "Ann"], "Copy member ID"),
        (["xoxb-1-secret"], "looks like a token"),
        (["", "", "", "", "", "xapp-1-secret"], "starts with xoxb-"),
    ],
)
def test_a_bad_piped_answer_stops_with_its_cause_and_is_not_written(init, tmp_path, answers, cause):
    error = str(init(*answers).exception)
    assert cause in error and "1-secret" not in error
    assert not any(answers[-1] in path.read_text() for path in tmp_path.iterdir() if path.is_file())


@pytest.mark.parametrize("page", ["setup.md", "quickstart.ja.md"])
def test_the_docs_settings_load_and_their_commands_exist(page, in_process, tmp_path):
    text = (DOCS / page).read_text(encoding="utf-8")
    (example,) = re.findall(r"```toml\n(.*?)```", text, re.DOTALL)
    assert parse_settings(tomllib.loads(example), tmp_path / "jibiki.toml").documents
    for command in set(re.findall(r"(?:^|`|\./run )jibiki ([a-z]+)", text, re.MULTILINE)):
        assert in_process(command, "--help").exit_code == 0
