import polars as pl
import pytest

import treeviz
from tests.learn.support import mixed
from treeviz.analysis.training_run import TrainingRun
from treeviz.errors import OptionError
from treeviz.learn.plan import asked_for
from treeviz.tables.examples import read_examples

NUMBERS = {"x": [1, 2, 3, 4], "y": [0.5, 1.5, 2.25, 9.0]}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"algorithm": "j48"}, "one of 'id3', 'c45', 'cart'"),
        ({"algorithm": "c45", "criterion": "gini"}, "C4.5 has no criterion 'gini'"),
        ({"algorithm": "cart", "criterion": "gain-ratio"}, "use gini or entropy"),
        ({"max_depth": -1}, "max_depth is -1"),
        ({"max_depth": 1.5}, "whole number"),
        ({"max_leaves": "3"}, "must be a number"),
        ({"min_leaf": 0.1}, "min_share takes a share"),
        ({"min_share": 0.6}, "from 0 to 0.5"),
        ({"min_gain": float("nan")}, "min_gain is nan"),
        ({"confidence": 0.75}, "to 0.5"),
        ({"algorithm": "id3", "confidence": 0.1}, "does not apply to ID3"),
        ({"algorithm": "cart", "confidence": 0.1}, "use algorithm='c45'"),
        ({"max_leaves": "auto", "alpha": 0.1}, "ask for different pruning"),
        ({"alpha": "best"}, "or 'cv'"),
        ({"alpha": 0.1, "prune": False}, "give only one"),
        ({"prune": "no"}, "True or False"),
        ({"cv": 1}, "2 or more"),
        ({"class_weight": {"Maybe": 2}}, "the classes are 'No', 'Yes'"),
        ({"class_weight": {"Yes": -2}}, "weight of class 'Yes'"),
        ({"maxdepth": 2}, "did you mean 'max_depth'"),
    ],
)
def test_a_bad_option_is_named(data, options, message):
    with pytest.raises(OptionError, match=message):
        treeviz.fit(data / "tennis.csv", **options)


@pytest.mark.parametrize(
    "options", [{"algorithm": "id3"}, {"algorithm": "c45"}, {"criterion": "gini"}, {"class_weight": "balanced"}]
)
def test_options_for_classes_refuse_a_continuous_target(options):
    with pytest.raises(OptionError, match="'y' is continuous"):
        treeviz.fit(NUMBERS, **options)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, ("c45", "gain-ratio", "pessimistic")),
        ({"algorithm": "C4.5", "prune": False}, ("c45", "gain-ratio", "none")),
        ({"algorithm": "ID3", "criterion": "gain_ratio"}, ("id3", "gain-ratio", "none")),
        ({"criterion": "entropy"}, ("cart", "entropy", "cost-complexity")),
        ({"alpha": 0.1}, ("cart", "gini", "cost-complexity")),
    ],
)
def test_what_is_left_unsaid_is_filled_in(data, options, expected):
    training = treeviz.fit(data / "tennis.csv", **options).model.training
    assert (training.algorithm, training.criterion, training.pruning) == expected


@pytest.mark.parametrize(
    "options",
    [
        {"confidence": 0.1, "min_leaf": 4, "max_depth": 5},
        {"algorithm": "id3", "criterion": "gain-ratio", "min_gain": 0.05, "max_leaves": 20},
        {"algorithm": "cart", "class_weight": {"k0": 3}, "min_share": 0.02},
        {"alpha": "cv", "cv": 3, "seed": 7},
    ],
)
def test_the_record_is_enough_to_learn_the_tree_again(options):
    tree = treeviz.fit(mixed(0), **options)
    again = asked_for(tree.model.training)
    assert TrainingRun(read_examples(mixed(0)), again).fit() == tree.model


def test_the_fingerprint_knows_the_table_however_it_is_saved(tmp_path):
    def fingerprint(table):
        return treeviz.fit(table, target="y", max_depth=0).model.training.fingerprint

    frame = pl.DataFrame(mixed(0))
    frame.write_csv(tmp_path / "t.csv", separator=";", decimal_comma=True)
    frame.cast({pl.Float64: pl.Float32}).write_parquet(tmp_path / "t.parquet")
    same = [mixed(0), tmp_path / "t.csv", tmp_path / "t.parquet", frame.reverse(), frame.select(frame.columns[::-1])]
    others = [frame[1:], frame.drop("c1"), frame.with_columns(pl.col("y").reverse()), pl.concat([frame, frame])]
    assert len({fingerprint(table) for table in same}) == 1
    assert len({fingerprint(table) for table in [frame, *others]}) == 5
