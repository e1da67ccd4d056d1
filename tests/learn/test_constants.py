"""The learners' constants, each pinned by a table on either side of it. The figures are worked out by hand."""

from itertools import combinations

import numpy as np
import pytest

import treeviz
from treeviz.analysis.candidates import CandidateScorer
from treeviz.tables.examples import read_examples


def rows_of(*branches):
    """A column `x` with so many rows of the classes a and b under each of its values."""
    cells = [(f"v{at}", label) for at, counts in enumerate(branches) for label in "a" * counts[0] + "b" * counts[1]]
    return {"x": [x for x, _ in cells], "y": [y for _, y in cells]}


@pytest.mark.parametrize(("few", "last_on_the_left"), [(10, 9), (9, 9)])
def test_each_side_of_a_cut_holds_a_tenth_of_the_rows_over_the_classes(few, last_on_the_left):
    """With 200 rows and two classes, that is ten rows."""
    tree = treeviz.fit({"x": range(200), "y": ["a"] * few + ["b"] * (200 - few)}, max_depth=1)
    assert tree.root.threshold == last_on_the_left


@pytest.mark.parametrize(("values", "is_many"), [(6, True), (5, False)])
def test_a_column_has_many_values_from_three_tenths_of_the_rows(values, is_many):
    table = {"x": [f"v{row % values}" for row in range(20)], "y": list("ab" * 10)}
    scorer = CandidateScorer(read_examples(table), treeviz.fit(table).model.training)
    assert scorer.examine(scorer.root).candidates[0].many_valued == is_many


@pytest.mark.parametrize(
    ("each", "even", "uneven", "winner"),
    [
        # Gains of 0.13949 and 0.13793: the second is 0.0008 under the average, and has the better ratio.
        (12, (7, 2), (3, 0), "uneven"),
        # Gains of 0.15465 and 0.15196: it is 0.0013 under.
        (11, (8, 3), (3, 0), "even"),
    ],
)
def test_a_gain_within_a_thousandth_of_the_average_contends(each, even, uneven, winner):
    def column(first):
        return ["p" if row < count else "q" for count in first for row in range(each)]

    table = {"even": column(even), "uneven": column(uneven), "y": ["a"] * each + ["b"] * each}
    assert treeviz.fit(table, prune=False).root.feature == winner


@pytest.mark.parametrize(("gap", "is_cut"), [(1.5e-5, True), (0.9e-5, False)])
def test_values_nearer_than_a_hundred_thousandth_are_not_parted(gap, is_cut):
    tree = treeviz.fit({"x": [5.0] * 4 + [5.0 + gap] * 4, "y": list("aaaabbbb")})
    assert tree.root.is_leaf != is_cut


@pytest.mark.parametrize(
    ("branches", "is_kept"),
    [
        # As a leaf, 6.596 errors are expected, which is 0.104 more than of the split.
        (((2, 1), (3, 5)), True),
        # 7.849, which is 0.098 more.
        (((2, 1), (4, 9)), False),
    ],
)
def test_a_split_must_save_a_tenth_of_an_error(branches, is_kept):
    assert treeviz.fit(rows_of(*branches)).root.is_leaf != is_kept


@pytest.mark.parametrize(("saved", "is_kept"), [(0.002, True), (0.0005, False)])
def test_a_split_is_collapsed_unless_it_saves_a_thousandth_of_a_row(saved, is_kept):
    weights = [1] * 8 + [1 + saved]
    assert treeviz.fit(rows_of((5, 0), (2, 2)), weights=weights, prune=False).root.is_leaf != is_kept


@pytest.mark.parametrize("seed", [11, 12, 14])
def test_every_subset_of_eight_categories_is_tried_among_many_classes(seed):
    """With these seeds, no cut of the sorted categories is the best subset."""
    random = np.random.default_rng(seed)
    x = random.integers(0, 8, 1500)
    y = random.integers(0, 200, 1500)

    def impurity(first):
        sides = (np.bincount(y[side]) for side in (np.isin(x, first), ~np.isin(x, first)))
        return sum(counts.sum() - (counts**2).sum() / counts.sum() for counts in sides)

    best = min(impurity(first) for size in range(1, 5) for first in combinations(range(8), size))
    tree = treeviz.fit({"x": np.char.mod("v%d", x)}, np.char.mod("c%d", y), algorithm="cart", max_depth=1, prune=False)
    assert sum(child.samples * child.gini for child in tree.root.children) == pytest.approx(best)
