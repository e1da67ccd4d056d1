"""CHAID by hand, against SciPy, and against the CHAID package's recorded merges."""

import json
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import treeviz
from tests.learn.support import sound
from tests.learn.tested_tables import GRADES, fitted, grouping, table
from treeviz.learn.chaid import groupings
from treeviz.model.splits import Categories, Presence, Ranges, Threshold

RECORDED = json.loads(Path(__file__).with_name("chaid.json").read_text("utf-8"))


def root_of(counts, **options):
    """The root for a column whose values have these counts of "no" and "yes"."""
    rows = [(value, y) for value, own in counts.items() for y in ["no"] * own[0] + ["yes"] * own[1]]
    columns = dict(zip("xy", map(list, zip(*rows, strict=True)), strict=True))
    return sound(treeviz.fit(columns, algorithm="chaid", max_depth=1, **options)).model.nodes[0]


def pearson(*groups):
    return stats.chi2_contingency(groups, correction=False).pvalue


def test_categories_merge_in_any_order():
    root = root_of({"a": (40, 10), "b": (10, 40), "c": (38, 12), "d": (25, 25), "e": (12, 38)})
    assert root.split.groups == (("a", "c"), ("b", "e"), ("d",))
    # Five categories make three groups in 25 ways.
    assert root.p_value == pytest.approx(25 * pearson((78, 22), (22, 78), (25, 25)), rel=1e-10, abs=0)
    assert root.statistic == pytest.approx(2 * 2 * 28**2 / 50)


def test_numbers_merge_only_with_their_neighbours():
    root = root_of({1: (40, 10), 2: (38, 12), 3: (10, 40), 4: (12, 38), 5: (40, 10)})
    assert root.split == Ranges("x", (2, 4), missing=0)
    assert root.p_value == pytest.approx(6 * pearson((78, 22), (22, 78), (40, 10)), rel=1e-10, abs=0)


@pytest.mark.parametrize(
    ("missing", "split", "multiplier"),
    [
        ((39, 11), Ranges("x", (1, 2), 0, True), 5),
        ((11, 39), Ranges("x", (1, 2), 1, True), 5),
        ((0, 90), Ranges("x", (1, 2), 3, True), 1),
    ],
)
def test_missing_floats(missing, split, multiplier):
    counts = {1: (40, 10), 2: (10, 40), 3: (50, 0)}
    root = root_of(counts | {None: missing})
    assert root.split == split
    groups = np.array([*counts.values(), (0, 0)])
    groups[split.missing] += missing
    assert root.p_value == pytest.approx(multiplier * pearson(*groups[groups.any(axis=1)]), rel=1e-10, abs=0)


def test_two_groups_make_the_usual_splits():
    assert root_of({1: (40, 10), 2: (38, 12), 3: (10, 40), None: (9, 41)}).split == Threshold("x", 2, 1, True)
    assert root_of({1: (40, 10), 2: (38, 12), None: (9, 41)}).split == Presence("x")
    assert root_of({"a": (40, 10), "b": (38, 12), None: (9, 41)}).split == Presence("x")


def test_a_new_category_does_not_take_the_branch_of_missing_values():
    root = root_of({"a": (40, 10), "b": (20, 60), None: (0, 90)})
    assert root.split == Categories("x", (("a",), ("b",), ()), missing=2, saw_missing=True, other=1)


def test_ordered_categories_keep_those_that_no_row_has_in_their_run():
    root = root_of({"none": (40, 10), "mid": (10, 40), "high": (40, 10), None: (0, 90)}, ordered={"x": GRADES})
    assert root.split == Categories("x", (("none",), ("low", "mid"), ("high", "top"), ()), 3, True)


def test_a_small_group_joins_the_one_most_like_it():
    counts = {"a": (90, 10), "b": (60, 40), "c": (0, 6)}
    assert root_of(counts).split.groups == (("a",), ("b", "c"))
    assert len(root_of(counts, min_leaf=6).split.groups) == 3


def test_the_adjusted_p_value_is_the_one_compared():
    counts = {"a": (30, 20), "b": (30, 20), "c": (22, 28), "d": (22, 28)}
    assert pearson((60, 40), (44, 56)) < 0.05
    assert root_of(counts).split is None
    assert root_of(counts, significance=0.2).p_value == pytest.approx(7 * pearson((60, 40), (44, 56)))


def test_a_value_that_most_rows_share_does_not_swallow_the_others():
    for sign in (1, -1):
        x = np.append(np.zeros(960), np.arange(1, 41)) * sign
        assert treeviz.fit({"x": x, "y": x == 0}, algorithm="chaid").root.feature == "x"


def partitions(items):
    if not items:
        yield []
        return
    for size in range(len(items)):
        for others in combinations(items[1:], size):
            for rest in partitions([item for item in items[1:] if item not in others]):
                yield [[items[0], *others], *rest]


@pytest.mark.parametrize("groups", range(2, 7))
def test_the_multipliers_count_the_groupings(groups):
    def are_runs(parts, floating):
        runs = ([item for item in part if item != floating] for part in parts)
        return all(not run or run[-1] - run[0] == len(run) - 1 for run in runs)

    every = [parts for parts in partitions(list(range(6))) if len(parts) == groups]
    assert groupings(6, groups, False, True) == len(every)
    assert groupings(6, groups, True, False) == sum(are_runs(parts, None) for parts in every)
    assert groupings(6, groups, True, True) == sum(are_runs(parts, 5) for parts in every)


@pytest.mark.parametrize("entry", RECORDED, ids=lambda entry: f"{entry['table']['seed']}-{entry['column']}")
def test_the_same_merges_as_the_chaid_package(entry):
    columns = table(**entry["table"])
    tree = fitted(columns, "chaid", root_split=entry["column"], max_depth=1, min_leaf=1)
    assert grouping(tree.apply(columns).tolist()) == entry["leaves"]
    assert tree.model.nodes[0].statistic == pytest.approx(entry["statistic"])


@pytest.mark.parametrize("target", [2, 4, "number"])
def test_every_split_has_scipys_statistic_and_p_value(target):
    columns = table(5, 900, target, gaps=0.1)
    tree = sound(fitted(columns, "chaid"))
    y, leaves, sizes = np.array(columns["y"]), tree.apply(columns), tree.model.sizes()
    inner = [node for node in tree.model.nodes if node.split]
    workings = treeviz.explain(tree, columns, node=[node.id for node in inner]).nodes
    assert len(inner) > 5
    for node in inner:
        groups = [y[(leaves >= child) & (leaves < child + sizes[child])] for child in node.children]
        if target == "number":
            test = stats.f_oneway(*groups)
        else:
            classes = np.unique(np.concatenate(groups))
            test = stats.chi2_contingency([(own[:, None] == classes).sum(axis=0) for own in groups], correction=False)
        best = workings[node.id].tests.columns[0]
        assert best.feature == node.split.feature
        assert node.statistic == pytest.approx(test.statistic)
        assert node.p_value == pytest.approx(test.pvalue * best.comparisons, rel=1e-8, abs=0)


def test_groups_that_each_hold_one_number():
    x = np.arange(120) % 4
    tree = sound(treeviz.fit({"x": x, "y": np.array([0.1, 0.1, 0.7, 0.3])[x]}, algorithm="chaid", task="regression"))
    assert tree.model.nodes[0].split.thresholds == (1, 2)
    assert len(tree.nodes) == 4


@pytest.mark.filterwarnings("error")
def test_a_branch_that_lacks_a_column_grows_on_the_others():
    table = {"dose": [*np.linspace(0, 1, 40), *[None] * 40], "kind": ["a", "b"] * 40}
    table["ill"] = ["no"] * 40 + ["no", "yes"] * 20
    leaf = treeviz.fit(table, algorithm="chaid", max_depth=0)
    tree = treeviz.edit(leaf, table, split={0: "dose is missing"}, grow=[0])
    assert [child.feature for child in tree.root.children] == [None, "kind"]
