from hypothesis import assume, given
from hypothesis import strategies as st

from graphs.checks.quotes import find_quote


def test_quote_cannot_leave_out_a_negation():
    source = "Hello. Contractors do not get paid leave. Goodbye."
    assert find_quote("get paid leave", source) == "Contractors do not get paid leave."


def test_spacing_width_and_curly_quotes_may_differ():
    assert find_quote('the "vpn" isn\'t  free', "The “ＶＰＮ” isn’t\nfree") == "The “ＶＰＮ” isn’t\nfree"


@given(st.text("ab 。.\nあ１ﬁ", min_size=8), st.data())
def test_any_span_is_found_and_given_in_the_sources_own_words(source, data):
    start = data.draw(st.integers(0, len(source) - 8))
    quote = source[start : start + 8]
    assume(sum(character.isalnum() for character in quote) >= 4)
    assert find_quote(quote, source) in source
    assert find_quote(f"{quote}z", source) is None


def test_scrap_is_no_quote_unless_it_is_the_whole_source():
    assert find_quote("not", "Contractors do not get paid leave.") is None
    assert find_quote("Yes", "Yes") == "Yes"
