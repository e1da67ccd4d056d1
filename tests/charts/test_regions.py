import re
from itertools import product
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import treeviz
from tests.reading import svg_texts
from tests.reporting import assert_printable, columns, noisy
from treeviz.exporters.formats import PICTURES

# Made-up rows that give the tree of the watermelon 3.0α table in 周志华,《机器学习》.
MELONS = {
    "密度": [0.7, 0.75, 0.62, 0.6, 0.55, 0.412, 0.48, 0.44, 0.67, 0.25, 0.24, 0.33, 0.64, 0.66, 0.35, 0.59, 0.72],
    "含糖率": [0.45, 0.38, 0.27, 0.32, 0.22, 0.24, 0.15, 0.21, 0.09, 0.28, 0.06, 0.1, 0.16, 0.2, 0.36, 0.04, 0.102],
    "好瓜": ["是"] * 8 + ["否"] * 9,
}


def marks(svg, role, tag):
    return ElementTree.fromstring(svg).findall(f".//{{*}}g[@class='treeviz-{role}']/{{*}}{tag}")


def read_off(svg):
    """The colour at each point in the features' own units, found as a reader would: from the ticks and the boxes."""
    lines = [np.array(re.findall(r"[-\d.]+", path.get("d")), float) for path in marks(svg, "chart", "path")]
    frame = marks(svg, "chart", "rect")[0]
    left, bottom = float(frame.get("x")), float(frame.get("y")) + float(frame.get("height"))
    ups = [own[1] for own in lines if own[0] < left - 1]
    acrosses = [own[0] for own in lines if own[3] > bottom + 1]
    ticks = [
        float(own.text.replace("−", "-")) for own in marks(svg, "chart", "text") if re.fullmatch(r"[−\d.]+", own.text)
    ]
    to_x, to_y = np.polyfit(ticks[len(ups) :], acrosses, 1), np.polyfit(ticks[: len(ups)], ups, 1)
    boxes = marks(svg, "regions", "rect")
    x0, y0, width, height = (np.array([float(box.get(key)) for box in boxes]) for key in ("x", "y", "width", "height"))

    def colour(x, y):
        x, y = np.polyval(to_x, x), np.polyval(to_y, y)
        return boxes[np.minimum.reduce([x - x0, x0 + width - x, y - y0, y0 + height - y]).argmax()].get("fill")

    keys = [box.get("fill") for box in marks(svg, "legend", "rect") if not box.get("stroke") and not box.get("rx")]
    return colour, dict(zip(keys, (text.text for text in marks(svg, "legend", "text")), strict=True))


def test_the_watermelon_regions_agree_with_predict_at_every_point_of_a_grid():
    tree = treeviz.fit(MELONS, algorithm="id3")
    svg = treeviz.chart("regions", tree, MELONS).export("svg")
    assert {"≤ 0.126", "≤ 0.205", "≤ 0.381", "≤ 0.56", "密度", "含糖率"} <= set(svg_texts(svg))
    colour, classes = read_off(svg)
    x, y = zip(*product(np.arange(0.2425, 0.75, 0.01), np.arange(0.0425, 0.45, 0.01)), strict=True)
    assert [classes[colour(*at)] for at in zip(x, y, strict=True)] == list(tree.predict({"密度": x, "含糖率": y}))
    assert len(marks(svg, "regions", "rect")) == 5


def test_an_import_is_drawn_with_its_other_features_at_their_medians():
    X = np.random.default_rng(0).integers(0, 1000, (301, 3)) / 100
    y = (X[:, 0] + X[:, 1] > X[:, 2] + 5).astype(int)
    model = DecisionTreeClassifier(random_state=0).fit(X, y)
    svg = treeviz.chart("regions", model, X, y=y, feature=["c", "a"], feature_names=list("abc")).export("svg")
    median, (colour, classes) = np.median(X[:, 1]), read_off(svg)
    grid = np.array([(a, median, c) for a, c in product(np.arange(0.1025, 9.9, 0.33), repeat=2)])
    assert [int(classes[colour(c, a)]) for a, _, c in grid] == model.predict(grid).tolist()
    moved = (model.predict(np.column_stack([X[:, 0], np.full(301, median), X[:, 2]])) != y).sum()
    text = " ".join(svg_texts(svg))
    assert f"Held at the median: b = {median:g}." in text and f"{moved} of the 301 rows" in text


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 999), st.sampled_from(["c4.5", "cart"]), st.permutations("abc"), st.integers(1, 2))
def test_each_point_lies_in_one_box_which_has_its_answer(seed, algorithm, names, count):
    rng = np.random.default_rng(seed)
    table = {"a": rng.integers(0, 9, 80) / 2, "b": rng.normal(size=80).round(1), "c": rng.choice(list("uvw"), 80)}
    table = {name: [None if rng.random() < 0.1 else cell for cell in own.tolist()] for name, own in table.items()}
    tree = treeviz.fit(table, rng.choice(list("pqr"), 80), algorithm=algorithm, prune=False)
    found = treeviz.chart("regions", tree, table, feature=names[:count])._painter.found
    points = np.column_stack([column.values for column in found.axes]).astype(float)[:, None]
    low, high = found.regions.low, found.regions.high
    inside = (((low < points) | (low == high)) & (low <= points) & (points <= high)) | np.isnan(low) & np.isnan(points)
    assert (inside.all(axis=2).sum(axis=1) == 1).all()
    categories = tree.model.features_by_name()["c"].categories
    for name in set(found.held) - set(names[:count]):
        table[name] = [categories[int(found.held[name])] if name == "c" else found.held[name]] * 80
    shown = found.regions.answers[inside.all(axis=2).argmax(axis=1)]
    assert [tree.model.classes[int(at)] for at in shown] == list(tree.predict(table))


def test_a_regression_tree_over_one_feature_is_a_step_function():
    table = {"dose": [f"{dose} mg" for dose in (10, 20, 30, 40)], "effect": [1.0, 2.0, 7.0, 9.5]}
    chart = treeviz.chart("regions", treeviz.fit(table, algorithm="cart", max_depth=1, prune=False), table)
    assert [line.split()[-1] for line in str(chart).splitlines()[2:]] == ["1.5", "8.25"]
    svg = chart.export("svg")
    assert {"dose (mg)", "effect", "≤ 25 mg"} <= set(svg_texts(svg))
    dots = np.array([float(dot.get("y")) + float(dot.get("height")) / 2 for dot in marks(svg, "rows", "rect")])
    _, *treads = (float(path.get("d").split()[-1]) for path in marks(svg, "answers", "path"))
    assert treads == pytest.approx(np.interp([1.5, 8.25], [1, 9.5], [dots.max(), dots.min()]), abs=0.02)


def test_a_regression_map_names_its_values():
    X = np.array(list(product([0.5, 1.5, 2.5, 3.5], repeat=2)))
    y = 10 * (X[:, 0] > 2) + 2.5 * (X[:, 1] > 1)
    svg = treeviz.chart("regions", DecisionTreeRegressor().fit(X, y), X, y=y).export("svg")
    assert sorted(float(text.text) for text in marks(svg, "answers", "text")) == [0, 2.5, 10, 12.5]


def test_categories_have_a_strip_each_and_the_commonest_is_held(data):
    table = columns(data / "tennis.csv")
    chart = treeviz.chart("regions", treeviz.fit(table), table, feature=["outlook", "humidity"])
    assert {"Sunny High No", "Sunny Normal Yes", "Rain High Yes"} <= {
        " ".join(s.split()) for s in str(chart).split("\n")
    }
    assert "Held at the most common value: Wind = Weak." in " ".join(svg_texts(chart.export("svg")))


def test_dates_have_round_ticks_and_missing_values_a_strip():
    days = [f"{year}-06-15" for year in range(2016, 2024)]
    table = {"day": [*days, None], "y": list("aaaabbbba")}
    assert {"2018", "2022", "missing"} <= set(
        svg_texts(treeviz.chart("regions", treeviz.fit(table), table).export("svg"))
    )


def test_many_rows_are_sampled_by_the_seed():
    x = np.random.default_rng(0).normal(size=(2, 5000))
    table = {"a": x[0], "b": x[1], "y": np.where(x[0] > x[1], "p", "q")}
    tree = treeviz.fit(table, max_depth=2)
    first, again, other = (treeviz.chart("regions", tree, table, seed=seed).export("svg") for seed in (0, 0, 1))
    assert first == again != other
    assert "2,000 of the 5,000 rows" in " ".join(svg_texts(first)) and len(marks(first, "rows", "rect")) == 2000


@pytest.mark.parametrize("look", [{"width": "60mm"}, {"page": "slide", "theme": "dark", "lang": "zh", "title": "图"}])
def test_it_is_fit_to_print(look):
    table = noisy(gaps=0.05)
    assert_printable(treeviz.chart("regions", treeviz.fit(table), table, **look).export("pdf"))


def test_every_format_the_command_and_axes(cli, data, tmp_path):
    tree = treeviz.fit(data / "tennis.csv")
    chart = treeviz.chart("regions", tree, data / "tennis.csv", feature=["Wind", "Outlook"], dpi=50)
    assert all(len(chart.export(name)) > 1000 for name in PICTURES)
    tree.save("model.json")
    flags = ["--data", str(data / "tennis.csv"), "--feature", "Wind", "--feature", "Outlook"]
    assert cli("chart", "regions", "model.json", *flags).code == 0
    assert (tmp_path / "regions.pdf").read_bytes() == chart.export("pdf")
    axes = Figure().subplots()
    assert chart.plot(axes) is axes and len(axes.artists) == 1


@pytest.mark.parametrize(
    ("kind", "feature", "message"),
    [
        ("regions", ["x", "x"], "two different"),
        ("regions", ["x", "z", "town"], "two different"),
        ("regions", "town", "30 categories"),
        ("regions", "z", "no column 'z'"),
        ("regions", "nothing", "nothing"),
        ("thresholds", ["x", "z"], "takes one"),
    ],
)
def test_features_that_make_no_axis_are_refused(kind, feature, message):
    table = {"x": np.arange(120) / 7, "town": [f"t{at % 30}" for at in range(120)], "y": ["a"] * 60 + ["b"] * 60}
    tree = treeviz.fit({"z": np.arange(120) % 7} | table, target="y")
    with pytest.raises(treeviz.TreevizError, match=message):
        treeviz.chart(kind, tree, table, feature=feature)
