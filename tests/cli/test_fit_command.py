import shutil
from pathlib import Path

import polars as pl
import pytest

import treeviz
from tests.learn.support import mixed


def test_without_an_output_the_tree_is_printed(cli, data):
    code, out, err = cli("fit", data / "tennis.csv", "--algorithm", "id3")
    assert (code, out.strip()) == (0, str(treeviz.fit(data / "tennis.csv", algorithm="id3")).strip())
    assert "last column" in err


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("--no-prune --max-depth 3 --ignore c0", {"prune": False, "max_depth": 3, "ignore": ["c0"]}),
        ("--confidence 0.1 --min-leaf 5 --min-gain 0.01", {"confidence": 0.1, "min_leaf": 5, "min_gain": 0.01}),
        ("--alpha cv --seed 3 --class-weight balanced", {"alpha": "cv", "seed": 3, "class_weight": "balanced"}),
        (
            "--alpha 0.01 --class-weight k0=2 --max-leaves 5",
            {"alpha": 0.01, "class_weight": {"k0": 2}, "max_leaves": 5},
        ),
        ("--algorithm id3 --validation v.csv --weights w", {"algorithm": "id3", "validation": "v.csv", "weights": "w"}),
    ],
)
def test_each_flag_is_the_keyword_of_its_name(cli, flags, options):
    frame = pl.DataFrame({"w": [1.0, 2.5] * 100, **mixed(0)})
    frame[:150].write_csv("t.csv")
    frame[150:].write_csv("v.csv")
    assert cli("fit", "t.csv", *flags.split(), "-o", "m.json")[:2] == (0, "")
    assert treeviz.load("m.json") == treeviz.fit("t.csv", **options)


def test_cross_validation_is_reported(cli, data):
    accuracy = treeviz.cross_validate(data / "lenses.csv", cv=4).accuracy
    out = cli("fit", data / "lenses.csv", "--cv", 4, "-o", "m.json").out
    assert "4-fold" in out
    assert f"{accuracy:.3f}" in out


def test_one_command_goes_from_a_table_to_a_figure(cli, data):
    assert cli("fit", data / "glasses.csv", "--algorithm", "id3", "-o", "t.svg").code == 0
    assert "是否戴眼镜" in Path("t.svg").read_text("utf-8")


def test_the_table_is_never_overwritten(cli, data):
    shutil.copy(data / "tennis.csv", "t.txt")
    code, _, err = cli("fit", "t.txt", "-o", "t.txt")
    assert (code, "is an input" in err, Path("t.txt").read_bytes()) == (1, True, (data / "tennis.csv").read_bytes())


@pytest.mark.parametrize("flags", ["--alpha much", "--class-weight Yes", "--algorithm c50", "--max-depth -1"])
def test_a_mistake_is_one_line(cli, data, flags):
    code, out, err = cli("fit", data / "tennis.csv", *flags.split())
    assert (code > 0, out, err.count("\n")) == (True, "", 1)
