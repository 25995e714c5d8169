import pytest

from bot.app.settings import load_settings
from knowledge.errors import JibikiError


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
