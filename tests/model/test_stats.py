import numpy as np
import pytest

import treeviz
from treeviz.model import stats
from treeviz.model.thresholds import shorten


def test_gain_of_outlook():
    assert stats.entropy([9, 5]) == pytest.approx(0.940286, abs=1e-6)
    assert stats.gain_of([[2, 3], [4, 0], [3, 2]]) == pytest.approx((0.246750, 1.577406, 0.156428), abs=1e-6)


def test_unknown_rows_scale_the_gain_and_count_as_a_branch():
    # Four known rows part perfectly: 1 bit × 4/5. Split information is H(2/5, 2/5, 1/5).
    tree = treeviz.fit({"x": ["a", "a", "b", "b", None], "y": ["p", "p", "q", "q", "p"]}, algorithm="id3")
    assert [child.samples for child in tree.root.children] == [2.5, 2.5]
    assert (tree.root.gain, tree.root.gain_ratio) == pytest.approx((0.8, 0.8 / 1.521928), abs=1e-6)


def test_what_is_not_known_is_none():
    assert stats.entropy(None) is stats.entropy([0, 0]) is stats.gini([0, 0]) is None
    root = treeviz.from_model({"a": {"x": "yes", "y": "no"}}).root
    assert (root.samples, root.counts, root.entropy, root.gain, root.gain_ratio) == (None,) * 5


def test_a_useless_split_has_no_gain_at_all():
    assert stats.gain_of([[0.1, 0.2], [0.7, 1.4]]).gain == 0


def test_a_long_threshold_is_shortened_within_its_gap():
    thresholds = np.array([2.5, 0.12345678, 0.12345678, -0.12345678, 22485.123456])
    lows = np.array([2, 0.1, 0.12341, -0.2, 22000])
    np.testing.assert_array_equal(shorten(thresholds, lows), [np.nan, 0.123, 0.12345, -0.124, 22485])
