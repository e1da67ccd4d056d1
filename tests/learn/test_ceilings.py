"""Ruling columns out by a ceiling on their gain never changes a regression tree."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import treeviz
from treeviz.learn import ceilings, data, scoring


def awkward(seed, rows):
    chance = np.random.default_rng(seed)
    x = chance.normal(size=(rows, 8))
    x[:, 1], x[:, 2], x[:, 3], x[:, 4] = x[:, 1] > 0, x[:, 2].round(1), -x[:, 0], np.sort(x[:, 4])
    x[chance.random(rows) < 0.1, 5] = np.nan
    noise = chance.standard_cauchy(rows) if seed % 2 else chance.normal(size=rows)
    return x, x[:, :3] @ (chance.normal(size=3) * chance.integers(0, 2, 3)) + 9 * (x[:, 6] > 2.8) + noise


@given(st.integers(0, 10_000), st.integers(30, 3000), st.sampled_from([None, 7]))
def test_the_tree_is_the_same_without_them(seed, rows, min_leaf):
    trees = []
    for fewest in (2, np.inf):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(ceilings, "FEWEST_ROWS", fewest)
            trees.append(treeviz.fit(*awkward(seed, rows), prune=False, max_depth=4, min_leaf=min_leaf))
    assert trees[0] == trees[1]


@pytest.mark.parametrize("seed", range(8))
def test_so_is_a_tree_of_medians(seed, monkeypatch):
    x, y = awkward(seed, 200 + 300 * seed)
    trees = []
    for fewest in (2, np.inf):
        monkeypatch.setattr(ceilings, "FEWEST_ROWS", fewest)
        trees.append(treeviz.fit(x, y.round(seed % 3), criterion="absolute-error", prune=False, max_depth=4))
    assert trees[0] == trees[1]


@pytest.mark.parametrize("criterion", ["squared-error", "absolute-error"])
def test_columns_of_noise_are_never_sorted(criterion, monkeypatch):
    x = np.random.default_rng(0).normal(size=(10_000, 10))
    scored, best_cuts = [], scoring.best_cuts
    monkeypatch.setattr(scoring, "best_cuts", lambda *given: scored.extend(given[2]) or best_cuts(*given))
    assert treeviz.fit(x, x[:, 3] + 0.5, criterion=criterion, max_depth=1).root.feature == "x3"
    assert scored == [3]


@given(
    st.lists(
        st.floats(allow_nan=False, min_value=-1.7e308) | st.integers(0, 9).map(lambda n: 1 + n * 2**-52), min_size=1
    )
)
def test_numbers_are_ranked_to_their_last_bit(numbers):
    order, values = data._sorted(np.array(numbers))
    assert values.tolist() == [numbers[at] for at in order] == sorted(numbers)
    assert sorted(order) == list(range(len(numbers)))
