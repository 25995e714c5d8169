import pytest

from bot.app.environment import load_environment
from bot.app.settings import load_settings
from knowledge.errors import JibikiError
from knowledge.models.files import cache_folder


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_line_ends_do_not_matter(tmp_path, line_end):
    (tmp_path / "jibiki.toml").write_bytes(f'language = "ja"{line_end}home_currency = "eur"{line_end}'.encode())
    settings = load_settings()
    assert (settings.language, settings.home_currency) == ("ja", "EUR")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("language = “ja”", "left double quotation mark"),
        ('language\u00a0= "ja"', "no-break space"),
        ('language =\u3000"ja"', "ideographic space"),
        ('tools = ["C:\\Users\\ann"]', "Windows path"),
        ('home_currency = "yen"', "did you mean JPY"),
    ],
)
def test_a_slip_that_is_hard_to_see_is_named(tmp_path, line, cause):
    (tmp_path / "jibiki.toml").write_text(f"# 設定\n{line}\n", encoding="utf-8")
    with pytest.raises(JibikiError, match=cause):
        load_settings()


def test_a_tilde_in_the_env_file_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("JIBIKI_MODEL_DIR", raising=False)
    (tmp_path / ".env").write_text("JIBIKI_CONFIG=~/own.toml\nJIBIKI_MODEL_DIR=~/models\nJIBIKI_DATA_DIR=~/data\n")
    (tmp_path / "own.toml").write_text('language = "ja"')
    load_environment()
    assert cache_folder() == tmp_path / "models"
    settings = load_settings()
    assert (settings.language, settings.data_folder) == ("ja", tmp_path / "data")
