import pytest

from knowledge.watchlist.names import Names
from knowledge.watchlist.vendor import Vendor

NAMES = Names([Vendor(name="浪速ばね工業"), Vendor(name="Higo Seimitsu"), Vendor(name="北摂あかね冷蔵")])


@pytest.mark.parametrize(
    ("text", "is_ours"),
    [
        ("東洋ばね工業が破産した。", False),
        ("Fire halts Tokyo Seimitsu plant", False),
        ("浪速ばね工業が破産した。", True),
        ("Fire halts Higo Seimitsu plant", True),
        ("物流大手あかね冷蔵が破産した。", True),
    ],
)
def test_the_end_of_a_name_after_another_first_word_is_another_firm(text, is_ours):
    assert any(mention.role == "subject" for mention in NAMES.mentions(text)) == is_ours
