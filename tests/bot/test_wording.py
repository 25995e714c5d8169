from string import Formatter

import pytest

from bot.wording import wording, wording_files


def placeholders(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name}


@pytest.mark.parametrize("feature", sorted(wording_files()))
def test_every_phrase_is_in_both_languages_with_the_same_values(feature):
    for name, forms in wording(feature).items():
        assert placeholders(forms["en"]) == placeholders(forms["ja"]), name
