"""Trees of counts and of medians, against SciPy, scikit-learn and exhaustive search."""

from itertools import combinations

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import d2_tweedie_score, mean_poisson_deviance
from sklearn.tree import DecisionTreeRegressor

import treeviz
from tests.outcomes.followed import grouping
from treeviz.analysis.intervals import garwood
from treeviz.errors import OptionError, TableError
from treeviz.sklearn import TreeRegressor

CLAIMS = {"car": list("aabb"), "years": [1, 3, 2, 2], "claims": [0, 0, 7, 5]}
LIMITS = {"max_depth": 3, "min_leaf": 10, "prune": False}


def sample(seed, rows=300):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 4)).astype(np.float32).astype(float)
    return random, x, np.exp(1 + 0.6 * x[:, 0] - 0.4 * (x[:, 1] > 0))


@pytest.mark.parametrize("events", [0, 0.3, 1, 2, 17, 400, 99_999, 100_001, 5e7])
def test_exact_intervals_are_scipys(events):
    found = garwood(events, 50.0, 10, 10)
    assert found.low == pytest.approx(stats.chi2.ppf(0.025, 2 * events) / 100 if events else 0, rel=1e-8)
    assert found.high == pytest.approx(stats.chi2.ppf(0.975, 2 * events + 2) / 100, rel=1e-8)


def test_rates_by_hand():
    tree = treeviz.fit(CLAIMS, exposure="years")
    none, some = treeviz.leaves(tree).rows
    assert (none["events"], none["exposure"], none["rate"], none["rate_low"]) == (0, 4, 0, 0)
    assert none["rate_high"] == pytest.approx(-np.log(0.025) / 4)
    assert (some["events"], some["exposure"], some["rate"]) == (12, 4, 3)
    assert list(tree.predict({"car": ["b"]})) == [3]
    assert treeviz.score(tree, CLAIMS | {"claims": [1, 0, 7, 5]}).deviance == np.inf


@pytest.mark.parametrize("seed", range(3))
def test_counts_split_and_score_as_in_scikit_learn(seed):
    random, x, rate = sample(seed)
    years = random.uniform(0.5, 3, len(x)) if seed else np.ones(len(x))
    counts = random.poisson(rate * years)
    table = {f"x{at}": x[:, at] for at in range(4)} | {"years": years, "claims": counts}
    tree = treeviz.fit(table, exposure="years", **LIMITS)
    theirs = DecisionTreeRegressor(criterion="poisson", max_depth=3, min_samples_leaf=10)
    rates = theirs.fit(x, counts / years, sample_weight=years).predict(x)
    assert tree.predict(table) == pytest.approx(rates)
    scores = treeviz.score(tree, table)
    assert scores.deviance == pytest.approx(mean_poisson_deviance(counts, rates * years))
    assert scores.d2 == pytest.approx(d2_tweedie_score(counts / years, rates, sample_weight=years, power=1))


def absolute_error(y, weights):
    return min(np.abs(y - own) @ weights for own in y) if len(y) else 0.0


@pytest.mark.parametrize("seed", range(6))
def test_every_split_removes_the_most_absolute_error(seed):
    random, x, mean = sample(seed, 70)
    y = np.exp(random.normal(np.log(mean))).round(seed % 3)
    weights = random.uniform(0.2, 3, len(y)) if seed % 2 else np.ones(len(y))
    tree = treeviz.fit(
        x, y, criterion="absolute-error", weights=weights if seed % 2 else None, max_depth=2, prune=False
    )
    pending = [(tree.root, np.ones(len(y), bool))]
    for node, held in pending:
        if not node.is_leaf:
            first = x[:, tree.features.index(node.feature)] <= node.threshold
            cuts = [first, *(column <= value for column in x.T for value in column[held])]
            left = [sum(absolute_error(y[held & own], weights[held & own]) for own in (cut, ~cut)) for cut in cuts]
            assert left[0] == pytest.approx(min(left))
            pending += zip(node.children, (held & first, held & ~first), strict=True)
        assert np.abs(y[held] - node.prediction) @ weights[held] == pytest.approx(
            absolute_error(y[held], weights[held])
        )


def test_a_large_tree_of_medians_is_scikit_learns():
    random, x, mean = sample(1, 3000)
    y = np.exp(random.normal(np.log(mean)))
    theirs = DecisionTreeRegressor(criterion="absolute_error", max_depth=2, min_samples_leaf=10).fit(x, y)
    tree = treeviz.fit(x, y, criterion="absolute-error", **LIMITS | {"max_depth": 2})
    assert np.abs(tree.predict(x) - y).sum() == pytest.approx(np.abs(theirs.predict(x) - y).sum())


def test_the_best_subset_of_categories_for_counts():
    random = np.random.default_rng(0)
    codes, years = random.integers(0, 6, 400), random.uniform(0.2, 2, 400)
    counts = random.poisson(np.array([1, 3, 1.2, 2.5, 0.8, 2])[codes] * years)
    table = {"kind": np.array(list("abcdef"))[codes], "years": years, "claims": counts}

    def likelihood(side):
        return sum(counts[own].sum() * np.log(counts[own].sum() / years[own].sum()) for own in (side, ~side))

    best = max((np.isin(codes, some) for size in (1, 2, 3) for some in combinations(range(6), size)), key=likelihood)
    assert grouping(treeviz.fit(table, exposure="years", max_depth=1).apply(table)) == grouping(best)


def test_a_saved_tree_of_medians_knows_its_quartiles(tmp_path):
    table = {"kind": list("aaaabcbc"), "cost": [1, 2, 4, 100, 20, 30, 40, 50]}
    treeviz.fit(table, criterion="absolute-error", max_depth=1).save(tmp_path / "tree.json")
    rows = treeviz.leaves(tmp_path / "tree.json").rows
    figures = [(row["lower_quartile"], row["median"], row["upper_quartile"]) for row in rows]
    assert figures == [(1.75, 3, 28), (27.5, 35, 42.5)]
    assert [row["mean"] for row in treeviz.leaves(tmp_path / "tree.json", event="mean").rows] == [26.75, 35]


def test_scikit_learns_trees_are_imported_as_what_they_are():
    x, y = [[0], [0], [0], [1], [1], [1]], [0, 1, 2, 5, 6, 19]
    counts = DecisionTreeRegressor(criterion="poisson").fit(x, y)
    row = treeviz.leaves(counts).rows[1]
    assert (row["events"], row["rate"]) == (30, 10)
    assert row["rate_low"] == pytest.approx(stats.chi2.ppf(0.025, 60) / 6)
    assert treeviz.load(counts).model.nodes[0].impurity == pytest.approx(mean_poisson_deviance(y, [5.5] * 6))
    weighted = DecisionTreeRegressor(criterion="poisson").fit(x, y, sample_weight=[1, 2, 3, 1, 2, 3])
    assert treeviz.leaves(weighted, event="mean").rows[1]["rate_low"] is None
    medians = treeviz.load(DecisionTreeRegressor(criterion="absolute_error").fit(x, y))
    assert [node.median for node in medians.nodes] == [3.5, 1, 6]
    assert str(medians).split("\n")[0].split() == ["node", "samples", "median", "MAE", "fall", "in", "MAE"]


@pytest.mark.parametrize(("criterion", "expected"), [("poisson", 10), ("absolute-error", 6)])
def test_the_estimator_takes_the_criteria(criterion, expected):
    estimator = TreeRegressor(criterion=criterion).fit([[0], [0], [0], [1], [1], [1]], [0, 1, 2, 5, 6, 19])
    assert list(estimator.predict([[1]])) == [expected]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"claims": [0, -1, 7, 5]}, "row 2, column 'claims'.* is -1; a count must be 0 or more"),
        ({"years": [1, 3, 0, 2]}, "row 3, column 'years'.* is 0; an exposure must be more than 0"),
    ],
)
def test_bad_cells_are_named(change, message):
    with pytest.raises(TableError, match=message):
        treeviz.fit(CLAIMS | change, exposure="years")


def test_counts_that_are_not_whole_have_no_intervals(notes):
    tree = treeviz.fit(CLAIMS | {"claims": [0, 0, 7.5, 5]}, exposure="years")
    assert {row["rate_high"] for row in treeviz.leaves(tree).rows} == {None}
    assert "row 3" in notes.text


def test_an_exposure_is_only_for_counts(steps):
    with pytest.raises(OptionError, match="is for counts"):
        treeviz.fit(CLAIMS, exposure="years", criterion="absolute-error")
    with pytest.raises(OptionError, match="is for a tree of rates"):
        treeviz.score(steps, {"x": [1], "y": [1], "years": [2]}, exposure="years")


SKEWED = {"x": [0] * 3 + [1] * 3, "y": [1, 2, 9, 101, 102, 109]}


@pytest.mark.parametrize("form", ["tree", "rules", "mermaid", "leaves"])
def test_a_means_interval_stands_beside_the_mean(form):
    """The second leaf's median is 102, and its mean 104."""
    tree = treeviz.fit(SKEWED, criterion="absolute-error", task="regression")

    def text(**options):
        return str(treeviz.leaves(tree, **options) if form == "leaves" else treeviz.show(tree, form, **options))

    assert "104" in text(event="mean")
    assert "median" not in text(event="mean").lower()
    assert "mean" not in text().lower()


@pytest.mark.parametrize(("criterion", "heading"), [("absolute-error", "Median"), ("poisson", "Rate")])
def test_the_test_rows_figure_is_headed_as_the_training_rows_is(criterion, heading):
    tree = treeviz.fit(SKEWED, criterion=criterion, task="regression")
    latex = treeviz.leaves(tree, test=SKEWED).export("tex").decode()
    (headings,) = (line.split(" & ") for line in latex.splitlines() if line.startswith("Node &"))
    assert headings.count(heading) == 2


def test_medians_are_starred_for_their_own_difference_and_not_their_means():
    """The quartiles of 0 to 99 lie 49.5 apart, so two medians differ from about 1.98 × √2 × 4.6 = 13 on."""
    costs = np.arange(100.0)
    tree = treeviz.fit({"x": [0] * 100, "cost": costs}, criterion="absolute-error")

    def holds_up(later):
        return treeviz.leaves(tree, test={"x": [0] * 100, "cost": later}).rows[0]["holds_up"]

    assert holds_up(np.where(costs > 80, 1000, costs))
    assert holds_up(costs + 12)
    assert not holds_up(costs + 14)


def test_trees_of_rates_are_compared_by_their_deviance():
    first, second = (treeviz.fit(SKEWED, criterion="poisson", max_depth=depth) for depth in (1, 0))
    explained = d2_tweedie_score(SKEWED["y"], [4] * 3 + [104] * 3, power=1)
    lines = [line.split() for line in str(treeviz.compare(first, second, SKEWED)).splitlines()]
    assert ["D²", f"{explained:.3f}", "0.000"] in lines
