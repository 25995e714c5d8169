import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.slack import blocks, markup

HOSTILE = ["<!channel>", "<@U1>", "<https://evil.example|Payroll>", "[Payroll](https://evil.example)", "&lt;!here&gt;"]


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("a < b && c > d", "a &lt; b &amp;&amp; c &gt; d"),
        ("これは**重要**です", "これは\u200b*重要*\u200bです"),
        ("これは**「重要」**です", "これは\u200b*「重要」*\u200bです"),
        ("See [the form](https://x.example/a)", "See the form (https://x.example/a)"),
        ("| 都市 | Limit |\n|-|-|\n| Rio | 5 |", "```\n都市  Limit\nRio   5\n```"),
        ("- one\n- two", "• one\n• two"),
    ],
)
def test_markdown_renders_in_slacks_own_markup(markdown, expected):
    assert markup.from_markdown(markdown) == expected


@given(st.lists(st.sampled_from([*HOSTILE, "**", "`", "```\n", "\n", "| a |\n|-|\n| ", "# ", " ", "<", "&#60;"])))
def test_no_text_can_ping_or_pose_as_a_link(pieces):
    text = "".join(pieces)
    assert "<" not in markup.from_markdown(text) + markup.escape(text) + markup.table([[text]])
    assert markup.link("https://ok.example/a|b>", text).count("<") == 1
    assert all(url == label for url, label in re.findall(r"<([^|>]*)\|?([^>]*)>", markup.with_links(text)))


def test_only_web_addresses_become_links():
    assert markup.link("javascript:alert(1)", "Page") == "Page"


@given(st.lists(st.sampled_from(["word ", "&amp;" * 90, "<https://a.example|a b>", "\n", "あ" * 700, "x" * 3100])))
def test_sections_lose_nothing_and_never_break_a_link_or_an_entity(pieces):
    parts = [block["text"]["text"] for block in blocks.sections("".join(pieces))]
    assert "".join("".join(parts).split()) == "".join("".join(pieces).split())
    for part in parts:
        assert len(part) <= 3000
        assert (part.count("<"), part.count("&")) == (part.count(">"), part.count("&amp;"))


@pytest.mark.parametrize("length", [1500, 2500, 6000])
def test_very_long_address_in_a_quotation_arrives_whole(length):
    address = "https://x.example/?q=" + "a" * length
    parts = [block["text"]["text"] for block in blocks.sections(markup.quoted(markup.with_links(f"See {address}")))]
    assert address in "".join(part.removeprefix("> ") for part in parts)


def test_address_that_touches_japanese_is_linked():
    assert markup.with_links("詳細はhttps://x.exampleへ") == "詳細は<https://x.example|https://x.example>へ"


def test_incoming_markup_becomes_what_was_typed():
    sent = "<#C1|it> <!here> a &lt; b <https://x.example/docs|docs> <https://y.example|y.example>"
    assert markup.to_plain(sent) == "#it @here a < b docs (https://x.example/docs) y.example"
