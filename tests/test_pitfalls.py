"""Small inputs that break other tools, taken through the whole product.

Awkward names, scripts without fonts and a missing Graphviz are in exporters/test_formats.py; changed rcParams are in
exporters/test_axes.py; many classes are in figure/test_layout.py.
"""

import io
import re
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from PIL import Image
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder
from sklearn.tree import DecisionTreeClassifier

import treeviz
from tests.reading import dot_layout, glyphs, svg_texts
from tests.trees import AWKWARD


def texts(source, **options):
    return svg_texts(treeviz.render(source, format="svg", **options))


def noisy(rows):
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, 4)).round(4)
    return x, (x[:, 0] + x[:, 1] + random.normal(size=rows) > 0).astype(int)


@pytest.mark.parametrize("name", AWKWARD)
def test_an_awkward_name_survives_a_file_and_every_command(cli, name):
    pd.DataFrame({f"{name}1": [name, "b"] * 3, "y": [name, "other"] * 3}).to_csv("t.csv", index=False)
    assert cli("fit", "t.csv", "-o", "m.json").code == 0
    root = treeviz.load("m.json").root
    assert (root.feature, root.children[0].branch, root.children[0].prediction) == (f"{name}1", name, name)
    assert name in cli("show", "m.json").out
    assert name in cli("explain", "m.json", "--data", "t.csv").out
    assert f"--({name})--> {name}" in cli("predict", "m.json", "--row", f"{name}1={name}").out


def test_a_depth_6_png_is_whole_and_not_shrunk(caplog):
    tree = DecisionTreeClassifier(max_depth=6, random_state=0).fit(*noisy(20_000))
    page = re.search(rb'viewBox="0 0 ([\d.]+)', treeviz.render(tree, format="svg"))
    with Image.open(io.BytesIO(treeviz.render(tree, format="png"))) as picture:
        assert picture.width == pytest.approx(float(page[1]) * 300 / 72, abs=1)
    assert min(glyph.size for glyph in glyphs(treeviz.render(tree, format="pdf"))) > 6.99
    assert "folded" not in caplog.text


@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(OneHotEncoder(), DecisionTreeClassifier()),
        make_pipeline(OrdinalEncoder(), DecisionTreeClassifier()),
        xgboost.XGBClassifier(n_estimators=1, enable_categorical=True),
        lightgbm.LGBMClassifier(n_estimators=1, verbose=-1),
    ],
    ids=["one-hot", "ordinal", "xgboost", "lightgbm"],
)
def test_encoded_categories_get_their_names_back(model):
    table = pd.DataFrame({"sky": pd.Categorical(["cloud", "rain", "sun"] * 100)})
    shown = " ".join(texts(model.fit(table, table["sky"] == "sun")))
    assert "sky" in shown
    assert "sun" in shown
    assert not re.search("[≤≥<>] ", shown)


def test_a_row_on_the_threshold_is_on_one_side_everywhere(cli):
    tree = treeviz.fit({"x": range(6), "y": list("aaabbb")}, algorithm="cart")
    tree.save("m.json")
    assert list(tree.predict({"x": [2.5]})) == ["a"]
    assert "x --(≤ 2.5)--> a" in cli("predict", "m.json", "--row", "x=2.5").out
    assert {"row: x = 2.5", "x ≤ 2.5", "Row: x = 2.5 → y = a"} <= set(texts(tree, row={"x": 2.5}, path_only=True))


@pytest.mark.parametrize(
    ("values", "edge"), [([1e-5, 2e-5, 3e-5, 4e-5], "≤ 0.000025"), ([1, 22480, 22490, 30000], "≤ 22485")]
)
def test_small_and_large_thresholds_keep_their_digits(values, edge):
    assert edge in texts(treeviz.fit({"x": values, "y": list("aabb")}, algorithm="id3"))


@pytest.mark.parametrize("fit", [treeviz.fit, lambda x, y, **own: DecisionTreeClassifier(**own).fit(x, y)])
def test_balanced_weights_are_not_called_samples(fit):
    own = {"algorithm": "cart"} if fit is treeviz.fit else {}
    shown = " ".join(texts(fit(np.arange(4.0)[:, None], [0, 0, 0, 1], class_weight="balanced", **own)))
    assert "samples 3 weight 2" in shown
    assert "samples 1 weight 2" in shown


@pytest.mark.parametrize("fit", [lambda x, y: treeviz.fit(x, y, algorithm="cart"), DecisionTreeClassifier().fit])
def test_a_class_decided_by_a_missing_value(fit):
    shown = texts(fit(np.array([[1], [2], [np.nan], [np.nan]]), list("aabb")))
    assert {"present", "missing"} <= set(shown)
    assert not any("inf" in text for text in shown)


def test_words_and_codes_are_kept_as_typed(tmp_path):
    (tmp_path / "t.csv").write_text("kind,y\n" + "None,none\nTRUE,soft\n007,hard\n" * 2)
    tree = treeviz.fit(tmp_path / "t.csv")
    assert [(n.branch, str(n.prediction)) for n in tree.root.children] == [
        ("None", "none"),
        ("TRUE", "soft"),
        ("007", "hard"),
    ]


def test_labels_0_and_1_are_classes():
    tree = treeviz.fit({"x": range(8), "y": [0] * 4 + [1] * 4})
    assert (tree.classes, tree.root.entropy) == ([0, 1], 1)


def test_one_label_in_two_places_is_two_nodes():
    assert len(dot_layout(treeviz.to_dot({"a": {"p": "yes", "q": "yes", "r": "no"}}))["objects"]) == 4


def test_a_single_leaf_is_a_page():
    assert b"treeviz-leaf" in treeviz.render(treeviz.fit({"x": [1, 2], "y": ["a", "a"]}), format="svg")
    assert b"</html>" in treeviz.render(treeviz.fit({"x": [1, 2], "y": ["a", "a"]}), format="html")


def test_a_million_rows_make_no_larger_files():
    few, many = (treeviz.fit(*noisy(rows), algorithm="cart", max_depth=3, prune=False) for rows in (1000, 1_000_000))
    for kind in ("json", "svg", "pdf", "html", "dot"):
        assert len(treeviz.render(many, format=kind)) < 1.15 * len(treeviz.render(few, format=kind))


def test_an_unpruned_tree_of_200_000_noisy_rows_folds_readably():
    tree = treeviz.fit(*noisy(200_000), algorithm="cart", prune=False)
    assert len(tree.model.nodes) > 50_000
    picture = treeviz.render(tree, format="svg")
    assert min(map(float, re.findall(rb'font-size="([\d.]+)', picture))) >= 7
    assert svg_texts(picture)[-1].endswith(f"of {len(tree.model.nodes):,} nodes are folded.")


def test_common_wishes_are_options(cli, tennis):
    tennis.save("m.json")
    assert cli("show", "m.json", "--as", "rules", "--node", "5").out.startswith("Node 5: IF Outlook = Rain")
    assert cli("render", "m.json", "--colors", "No=red", "--percentages", "-o", "t.svg").code == 0
    assert 'fill="#ff0000"' in Path("t.svg").read_text("utf-8")
    assert "5 (36%)" in svg_texts(Path("t.svg").read_bytes())
