"""SciPy is only a development tool. The few things that we need of it must give its results."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.optimize import minimize
from scipy.spatial.distance import squareform
from scipy.special import expit
from scipy.stats import binomtest

from graphs.clusters import groups_within, merges_of
from graphs.evaluation.bars import calibrated
from graphs.evaluation.figures import Rate, sign_test


@given(st.integers(2, 40), st.integers(0, 10**6), st.sampled_from([1, 6]), st.sampled_from([0.21, 0.35, 0.61]))
def test_groups_are_the_same_even_where_distances_tie(count, seed, decimals, within):
    condensed = np.random.default_rng(seed).random(count * (count - 1) // 2).round(decimals)
    theirs = fcluster(linkage(condensed, "average"), within, "distance")
    ours = groups_within(merges_of(squareform(condensed)), within)
    assert ((ours[:, None] == ours) == (theirs[:, None] == theirs)).all()


@given(st.integers(0, 300), st.integers(1, 300))
def test_intervals_and_p_values_are_the_same(hits, misses):
    for first, second in ((hits, misses), (misses, hits)):
        theirs = binomtest(first, first + second)
        assert sign_test(first, second) == pytest.approx(theirs.pvalue)
        low, high = theirs.proportion_ci(method="wilson")
        assert Rate(hits=first, total=first + second).interval == (round(100 * low, 1), round(100 * high, 1))


@pytest.mark.parametrize("right_from", [-20, -2, 3])
def test_calibrated_chances_are_the_same(right_from):
    scores, noise = np.random.default_rng(0).normal(0, [[4], [1]], (2, 200))
    is_right = scores + noise > right_from

    def odds(change):
        return scores * (1 + change[0]) + change[1]

    best = minimize(lambda at: np.logaddexp(0, np.where(is_right, -1, 1) * odds(at)).sum() + at @ at / 8, [0, 0]).x
    assert calibrated(scores, is_right.astype(float)) == pytest.approx(expit(odds(best)), abs=1e-4)
