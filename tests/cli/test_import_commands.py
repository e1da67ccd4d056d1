"""Imported trees through the commands and into figures."""

import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
import xgboost
from pdfminer.high_level import extract_text
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

import treeviz
from tests.importers.support import mixed, values

FIXTURES = Path(__file__).parents[1] / "importers" / "fixtures"


def texts(path):
    return [
        text
        for element in ElementTree.parse(path).iter()
        if element.tag.endswith("}text")
        for text in element.itertext()
    ]


@pytest.fixture
def booster(cli):
    """Saves booster.json and rows.csv in the command's folder, and gives the rows."""
    frame, y = mixed(200)
    frame = frame[["age", "size"]].assign(code=frame["size"].map({"small": 0, "medium": 1, "large": 2}))
    model = xgboost.XGBClassifier(n_estimators=4, max_depth=2, n_jobs=1)
    model.fit(frame[["age", "code"]].to_numpy(), y == "good").save_model("booster.json")
    frame = frame.drop(columns="code")
    frame.assign(risk=y).to_csv("rows.csv", index=False)
    return frame


NAMING = [
    "--feature-names",
    "age, size",
    "--categories",
    "size=small,medium,large",
    "--class-names",
    '"bad, very",good',
]


def test_a_one_hot_pipeline_draws_with_names_and_no_halves(tmp_path):
    columns = make_column_transformer((OneHotEncoder(), ["colour", "size"]), remainder=StandardScaler())
    pipeline = make_pipeline(columns, DecisionTreeClassifier(max_depth=3, random_state=0)).fit(*mixed())
    treeviz.render(pipeline, tmp_path / "tree.svg")
    drawn = texts(tmp_path / "tree.svg")
    assert {"size", "medium", "age"} <= set(" ".join(drawn).split())
    assert not [text for text in drawn if re.search(r"[≤<] -?0\.", text)]


def test_converting_keeps_the_member_and_the_names(cli, booster):
    assert cli("render", "booster.json", "--tree", 2, *NAMING, "-o", "tree.json").code == 0
    tree = treeviz.load("tree.json")
    assert (tree.features, tree.classes, tree.model.origin.member.index) == (["age", "size"], ["bad, very", "good"], 2)
    assert "medium" in cli("show", "booster.json", "--tree", 2, *NAMING).out
    printed = cli("predict", "booster.json", "rows.csv", "--tree", 2, *NAMING).out.splitlines()[1:]
    assert [float(line.split(",")[0]) for line in printed] == pytest.approx(values(tree, booster))


def test_a_range_gives_a_page_for_each_member(cli, booster):
    assert cli("render", "booster.json", "--tree", "1-3", "-o", "trees.pdf").code == 0
    pages = extract_text("trees.pdf").split("\f")[:-1]
    assert [re.search(r"tree (\d)", page)[1] for page in pages] == ["1", "2", "3"]


def test_data_brings_entropy_to_a_booster(cli, booster):
    cli("render", "booster.json", "-o", "plain.svg")
    cli("render", "booster.json", *NAMING[:4], "--data", "rows.csv", "-o", "counted.svg")
    assert not {"entropy", "samples", "gain"} & set(texts("plain.svg"))
    assert {"entropy", "samples", "gain", "gain ratio", "200", "good"} <= set(texts("counted.svg"))


@pytest.mark.filterwarnings("ignore:.*setParseAction")
@pytest.mark.parametrize(("source", "feature"), [("spark/pipeline", "colour"), ("weka/j48.dot", "the sky")])
def test_folders_and_dot_files_draw(cli, source, feature):
    assert cli("render", FIXTURES / source, "-o", "tree.svg").code == 0
    assert any(feature in text for text in texts("tree.svg"))


def test_mistakes_take_one_line(cli, booster):
    for arguments, words in [
        (["rows.csv"], "treeviz fit rows.csv"),
        (["booster.json", "--tree", 4], "numbered from 0 to 3"),
        (["booster.json", "--categories", "size"], "in code order"),
    ]:
        result = cli("show", *arguments)
        assert result.code and words in result.err and result.err.count("\n") == 1
