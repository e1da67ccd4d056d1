"""ROC curves, calibration and the scores of probabilities, against scikit-learn, SciPy and work by hand."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import stats
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

import treeviz
from tests.reading import svg_texts
from tests.reporting import assert_printable, noisy, prose
from treeviz.errors import TableError

CHANCE = np.random.default_rng(0)
X = CHANCE.normal(size=(600, 4)).round(2)
SIGNAL = X[:, 0] + X[:, 1] * X[:, 2] + CHANCE.normal(size=600)
TWO = np.where(SIGNAL > 0.5, "yes", "no")
THREE = np.digitize(SIGNAL, [-0.7, 0.7])
WEIGHTS = CHANCE.uniform(0, 3, 600).round(1)
MODELS = {
    "tree": DecisionTreeClassifier(max_depth=3, random_state=0),
    "forest": RandomForestClassifier(5, max_depth=3, random_state=0),
    "booster": GradientBoostingClassifier(n_estimators=5, random_state=0),
}


def both(kind, model, y, **options):
    return treeviz.chart(kind, model, X[:400], y=y[:400], test=(X[400:], y[400:]), **options)


def assert_roc(curve, truth, said, weights=None):
    false, true, thresholds = metrics.roc_curve(truth, said, sample_weight=weights, drop_intermediate=False)
    assert np.array([*curve[:2], curve.thresholds.clip(0, 2)]) == pytest.approx(
        np.array([false, true, thresholds.clip(0, 2)])
    )
    assert curve.auc.value == pytest.approx(metrics.roc_auc_score(truth, said, sample_weight=weights))


def delong_variance(classes, truth, proba):
    """Of the mean area of these classes, from every pair of rows."""
    placements = np.zeros(len(truth))
    for own in classes:
        is_positive = truth == own
        wins = (np.sign(proba[is_positive, own, None] - proba[~is_positive, own]) + 1) / 2
        placements[is_positive] += wins.mean(axis=1) / wins.shape[0]
        placements[~is_positive] += wins.mean(axis=0) / wins.shape[1]
    strata = (placements[truth == own] / len(classes) for own in np.unique(truth))
    return sum(len(own) * own.var(ddof=1) for own in strata)


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("y", [TWO, THREE], ids=["two", "three"])
def test_curves_and_scores_are_scikit_learns(name, y):
    model = MODELS[name].fit(X[:400], y[:400])
    curves, bins = both("roc", model, y).numbers, both("calibration", model, y, bins=6).numbers
    labels = ["yes"] if y is TWO else [0, 1, 2]
    for role, rows in (("training", slice(400)), ("test", slice(400, None))):
        proba = model.predict_proba(X[rows])
        assert list(curves[role]) == list(bins[role]) == labels
        for label in labels:
            truth, said = y[rows] == label, proba[:, list(model.classes_).index(label)]
            assert_roc(curves[role][label], truth, said)
            observed, predicted = calibration_curve(truth, said, n_bins=6, strategy="quantile")
            assert bins[role][label].predicted == pytest.approx(predicted)
            assert [rate.value for rate in bins[role][label].observed] == pytest.approx(observed)
            assert bins[role][label].brier.value == pytest.approx(metrics.brier_score_loss(truth, said))
    scores = treeviz.score(model, X[400:], y[400:])
    truth = model.classes_.searchsorted(y[400:])
    errors = ((proba - np.eye(proba.shape[1])[truth]) ** 2).sum(axis=1) / (2 if y is TWO else 1)
    interval = stats.ttest_1samp(errors, 0).confidence_interval()
    assert (scores.brier, scores.brier_low, scores.brier_high) == pytest.approx((errors.mean(), *interval))
    area = metrics.roc_auc_score(truth, proba[:, 1] if y is TWO else proba, multi_class="ovr")
    half = stats.norm.ppf(0.975) * delong_variance([1] if y is TWO else labels, truth, proba) ** 0.5
    assert (scores.auc, scores.auc_low, scores.auc_high) == pytest.approx((area, area - half, area + half))


@pytest.mark.parametrize(("y", "event", "positive"), [(TWO, None, "yes"), (TWO, "no", "no"), (THREE, 1, 1)])
def test_sensitivity_and_specificity(y, event, positive):
    model = MODELS["tree"].fit(X[:400], y[:400])
    scores = treeviz.score(model, X[400:], y[400:], event=event)
    matrix = metrics.confusion_matrix(y[400:] == positive, model.predict(X[400:]) == positive)
    assert scores.event == positive
    for name, side in (("specificity", 0), ("sensitivity", 1)):
        found = stats.binomtest(matrix[side, side], matrix[side].sum())
        wanted = found.statistic, *found.proportion_ci(method="wilson")
        assert [getattr(scores, name + end) for end in ("", "_low", "_high")] == pytest.approx(wanted)


def test_a_tree_remembers_its_weights():
    table = {"a": X[:, 0], "b": X[:, 1], "w": WEIGHTS, "y": TWO}
    tree = treeviz.fit(table, algorithm="cart", max_depth=3, weights="w")
    chart, said = treeviz.chart("roc", tree, table), tree.predict_proba(table)[:, 1]
    assert_roc(chart.numbers["training"]["yes"], TWO == "yes", said, WEIGHTS)
    assert "Rows count by their weights." in prose(chart)
    brier = treeviz.chart("calibration", tree, table).numbers["training"]["yes"].brier
    assert brier.value == pytest.approx(metrics.brier_score_loss(TWO == "yes", said, sample_weight=WEIGHTS))
    # An interval has the certainty of the rows, whatever the unit of their weights.
    scaled = treeviz.chart("roc", tree, table, weights=1e90 * WEIGHTS).numbers
    assert next(iter(scaled.values()))["yes"].auc == pytest.approx(chart.numbers["training"]["yes"].auc)


def test_rows_that_are_shared_among_leaves():
    table = noisy(classes=2, gaps=0.15)
    tree = treeviz.fit(table)
    said = tree.predict_proba(table)[:, list(tree.classes).index("class 0")]
    curve = treeviz.chart("roc", tree, table, event="class 0").numbers["training"]["class 0"]
    assert_roc(curve, np.array(table["y"]) == "class 0", said)


def test_a_point_for_each_leaf():
    """The leaves say 1/4 and 3/4, and of the test rows in them 1 of 2 and 3 of 3 have the event."""
    tree = treeviz.fit({"x": list("ppppqqqq"), "y": [1, 0, 0, 0, 1, 1, 1, 0]}, algorithm="id3")
    chart = treeviz.chart("calibration", tree, test={"x": list("ppqqq"), "y": [1, 0, 1, 1, 1]})
    assert "1 test 5 4 0.163" in prose(chart) and "1 test 2 0.250 0.500 0.095–0.905 1 test 3 0.750 1.000" in prose(
        chart
    )


def test_rows_have_the_name_that_is_true_of_them(caplog):
    table, other = noisy(classes=2), noisy(1, classes=2)
    tree, divided = treeviz.fit(table), treeviz.fit(table, test=0.25)
    assert list(treeviz.chart("roc", tree, table).numbers) == ["training"]
    assert list(treeviz.chart("roc", tree, other).numbers) == ["given"]
    assert list(treeviz.chart("roc", tree, other, test=other).numbers) == ["given", "test"]
    curves = treeviz.chart("roc", divided, table).numbers
    assert [own["class 1"].auc.samples for own in curves.values()] == [150, 50]
    assert curves["test"]["class 1"].auc.value == treeviz.score(divided, table).auc
    assert "no test of it" not in caplog.text
    treeviz.chart("roc", tree, test=table)
    assert "so it is no test of it" in caplog.text


def test_an_edited_tree_says_so():
    table = noisy(classes=2)
    edited = treeviz.edit(treeviz.fit(table), table, split={0: "a <= 0.5"})
    for text in (prose(treeviz.chart("roc", edited, table)), prose(treeviz.score(edited, table))):
        assert "by hand" in text


def test_what_has_no_interval_or_no_curve():
    table = {"x": [1, 2, 3, 4], "y": list("aabb")}
    tree = treeviz.fit(table, algorithm="cart")
    scores = treeviz.score(tree, table)
    assert (scores.auc, scores.auc_low, scores.brier, scores.brier_high) == (1, None, 0, None)
    assert "No curve for test" in prose(treeviz.chart("roc", tree, table, test={"x": [1], "y": ["a"]}))
    with pytest.raises(TableError, match="rows with the class 'b' and rows without it"):
        treeviz.chart("roc", tree, {"x": [1], "y": ["a"]})


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ({"x": {"p": "a", "q": "b"}}, {}, "without probabilities"),
        (treeviz.fit({"x": list("pq"), "y": [0.5, 1.5]}), {}, "predicts classes"),
        (treeviz.fit({"x": list("pq"), "y": list("ab")}), {"event": "c"}, "not a class"),
        (treeviz.fit({"x": list("pq"), "y": list("ab")}), {"test": 0.5}, "give it to fit"),
    ],
)
def test_refusals(model, options, message):
    with pytest.raises(treeviz.TreevizError, match=message):
        treeviz.chart("roc", model, {"x": list("pq"), "y": list("ab")}, **options)


@pytest.mark.parametrize("kind", ["roc", "calibration"])
@pytest.mark.parametrize("look", [{"width": "85mm", "lang": "zh"}, {"page": "slide", "theme": "greyscale"}])
def test_two_tables_are_fit_to_print(kind, look):
    for y in (TWO, THREE):
        assert_printable(both(kind, MODELS["tree"].fit(X[:400], y[:400]), y, **look).export("pdf"))


def test_the_figure_has_the_printed_numbers_and_the_axes_its_coordinates():
    chart = both("roc", MODELS["tree"].fit(X[:400], TWO[:400]), TWO)
    area = chart.numbers["test"]["yes"].auc
    assert f"{area.value:.3f} ({area.low:.3f}–{area.high:.3f})" in svg_texts(chart.export("svg"))
    ax = chart.plot(Figure(figsize=(4, 4)).subplots())
    width, height = np.diff(ax.transData.transform([(0, 0), (1, 1)]), axis=0)[0]
    assert width == pytest.approx(height) and width > 0.4 * ax.bbox.width


def test_only_the_commonest_of_many_classes_are_drawn():
    table = {"x": [n % 30 for n in range(300)] + [7] * 9, "y": [f"k{n % 30}" for n in range(300)] + ["k7"] * 9}
    chart = treeviz.chart("roc", treeviz.fit(table), table, top=4)
    texts = svg_texts(chart.export("svg"))
    assert "k7" in texts and "Classes not shown: 26." in " ".join(texts)
    assert len(chart.numbers["training"]) == 30


@pytest.mark.parametrize("y", [TWO, THREE], ids=["two", "three"])
def test_cross_validation_gives_the_auc(y):
    found = treeviz.cross_validate(X, y, algorithm="cart", max_depth=3, cv=4)
    proba = np.zeros((600, len(found.classes)))
    for fold in range(4):
        held = found.fold == fold
        proba[held] = treeviz.fit(X[~held], y[~held], algorithm="cart", max_depth=3).predict_proba(X[held])

    def area(rows):
        return metrics.roc_auc_score(y[rows], proba[rows, 1] if y is TWO else proba[rows], multi_class="ovr")

    assert found.proba == pytest.approx(proba)
    assert found.auc == found.pooled.auc == pytest.approx(area(slice(None)))
    assert found.aucs == pytest.approx([area(found.fold == fold) for fold in range(4)])
    assert f"AUC {found.auc:.3f}" in str(found)
