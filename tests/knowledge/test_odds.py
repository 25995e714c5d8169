import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special

from knowledge import odds


@given(st.floats(-1000, 1000), st.floats(0, 1), st.lists(st.floats(-1000, 1000), min_size=1))
def test_scores_are_those_of_scipy_with_which_they_were_fitted(log_odds, probability, scores):
    assert odds.expit(log_odds) == pytest.approx(special.expit(log_odds), abs=1e-14)
    assert odds.logit(probability) == pytest.approx(special.logit(probability), abs=1e-12)
    assert odds.softmax(scores) == pytest.approx(special.softmax(scores), abs=1e-14)
