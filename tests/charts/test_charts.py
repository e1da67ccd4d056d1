from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.figure import Figure
from sklearn.metrics import confusion_matrix

import treeviz
from tests.reading import MM, pdf_pages, svg_texts
from tests.reporting import TEMPERATURES, assert_printable, awkward, columns, noisy, prose, with_id

KINDS = ["candidates", "thresholds", "confusion", "importances", "pruning", "depth", "roc", "calibration"]
TABLE = noisy(gaps=0.05)


@pytest.fixture(scope="module")
def tree():
    return treeviz.fit(TABLE)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "look", [{"width": "60mm"}, {"width": "120mm", "height": "55mm", "lang": "zh", "title": "图", "theme": "dark"}]
)
def test_every_chart_keeps_its_size_and_is_fit_to_print(tree, kind, look):
    pdf = treeviz.chart(kind, tree, TABLE, **look).export("pdf")
    (page,) = pdf_pages(pdf)
    assert page.width == pytest.approx(int(look["width"][:-2]) * MM, abs=0.1)
    assert "height" not in look or page.height <= 55 * MM + 0.1
    assert_printable(pdf)


@pytest.mark.parametrize("kind", KINDS)
def test_the_command_and_matplotlib(cli, tree, tmp_path, kind):
    rows = zip(
        *([name, *("" if cell is None else str(cell) for cell in cells)] for name, cells in TABLE.items()), strict=True
    )
    (tmp_path / "table.csv").write_text("\n".join(map(",".join, rows)))
    tree.save("model.json")
    assert cli("chart", kind, "model.json", "--data", "table.csv").code == 0
    assert (tmp_path / f"{kind}.pdf").read_bytes() == treeviz.chart(kind, tree, TABLE).export("pdf")
    figure = Figure(figsize=(8, 3))
    left, right = figure.subplots(1, 2)
    assert treeviz.chart(kind, tree, TABLE, ax=left) is left
    figure.savefig(tmp_path / "both.png")
    assert (len(left.artists), len(right.artists)) == (1, 0)


def test_candidate_bars_are_as_long_as_their_figures(data):
    svg = treeviz.chart("candidates", treeviz.fit(with_id(data), categorical="ID"), with_id(data)).export("svg")
    assert {"0.247", "0.156", "0.940", "not allowed", "average gain, 0.119"} <= set(svg_texts(svg))
    bars = ElementTree.fromstring(svg).findall(".//{*}g[@class='treeviz-chart']/{*}rect")[:5]
    lengths = np.array([float(bar.get("width")) for bar in bars])
    assert lengths / lengths[-1] * 0.940 == pytest.approx([0.247, 0.152, 0.048, 0.029, 0.940], abs=1e-3)
    assert [bar.get("fill") == "none" for bar in bars] == [False] * 4 + [True]


def test_gain_against_threshold(data):
    table = columns(data / "tennis.csv") | {"Temperature": TEMPERATURES}
    chart = treeviz.chart("thresholds", treeviz.fit(table, algorithm="id3"), table, feature="Temperature")
    # Witten and Frank work out the cut at 71.5: 0.940 − 0.939.
    assert "70.5 0.045 71.5 0.001" in prose(chart)
    assert "best: ≤ 84, gain 0.113" in svg_texts(chart.export("svg"))


def test_many_cuts_make_a_small_file():
    x = np.random.default_rng(0).normal(size=30_000)
    table = {"x": x, "y": np.where(np.sin(9 * x) > 0, "p", "q")}
    assert len(treeviz.chart("thresholds", treeviz.fit(table, max_depth=1), table).export("svg")) < 80_000


def test_the_confusion_matrix_is_scikit_learns(tree):
    expected = confusion_matrix(TABLE["y"], tree.predict(TABLE).tolist()).ravel().tolist()
    for source in (TABLE, treeviz.score(tree, TABLE)):
        texts = svg_texts(treeviz.chart("confusion", tree, source).export("svg"))
        assert [int(text) for text in texts if text.isdecimal()] == expected


def test_rare_classes_are_pooled_and_no_row_is_lost():
    table = {"x": [n % 40 for n in range(400)], "y": [f"kind {n % 40}" for n in range(400)]}
    chart = treeviz.chart("confusion", treeviz.fit(table), table, top=6)
    assert "34 others 0 0 0 0 0 0 340" in prose(chart)
    assert_printable(treeviz.chart("confusion", treeviz.fit(table), table, width="85mm").export("pdf"))


def test_importances(data):
    # Outlook removes 14 × 0.247 bits, and Humidity and Wind 5 × 0.971 each.
    chart = treeviz.chart("importances", treeviz.fit(data / "tennis.csv"), rename={"Wind": "Breeze"})
    assert prose(chart).endswith("Humidity 36.9% Breeze 36.9% Outlook 26.2% Temperature 0%")
    texts = svg_texts(treeviz.chart("importances", treeviz.fit(data / "tennis.csv"), top=2).export("svg"))
    assert "Other tested features: 1, with 26.2% in all. Features never tested: 1." in texts


def test_the_pruning_curve_marks_the_tree_itself():
    tree = treeviz.fit(TABLE, algorithm="cart", alpha="cv", cv=3)
    chart, leaves = treeviz.chart("pruning", tree, TABLE, cv=4, seed=1), sum(node.is_leaf for node in tree.nodes)
    assert {f"this tree, {leaves} leaves", "4-fold cross-validation"} <= set(svg_texts(chart.export("svg")))
    # Folds choose alpha by the Brier score, which for a single leaf is its Gini impurity.
    gini = 1 - sum((TABLE["y"].count(label) / 200) ** 2 for label in set(TABLE["y"]))
    assert chart.numbers.points[0].training_error == pytest.approx(gini)


def test_names_stay_text():
    table = awkward()
    chart = treeviz.chart("candidates", treeviz.fit(table, algorithm="id3"), table, lang="en")
    assert {"</script>", "cost_$_per_$", "R&D <5"} <= set(svg_texts(chart.export("svg")))


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("pie", {}, "'confusion'"),
        ("confusion", {"data": None}, "data=TABLE"),
        ("confusion", {"node": 1}, "does not apply"),
        ("thresholds", {"feature": "c"}, "those are 'a', 'b'"),
        ("candidates", {"node": 999}, "no node 999"),
        ("pruning", {"validation": TABLE}, "this one was not"),
        ("importances", {"width": "15mm", "output": "never.pdf"}, "readable text"),
    ],
)
def test_mistakes(tree, kind, options, message):
    with pytest.raises(treeviz.TreevizError, match=message):
        treeviz.chart(kind, tree, **{"data": TABLE} | options)
