import numpy as np
import pytest

import treeviz
from tests.learn.support import leaves, mixed, sound


def id3(table, **options):
    return sound(treeviz.fit(table, algorithm="id3", **options))


def test_tennis(data):
    tree = id3(data / "tennis.csv")
    assert [node.feature for node in tree.nodes if not node.is_leaf] == ["Outlook", "Humidity", "Wind"]
    assert (tree.root.entropy, tree.root.gain, tree.root.gain_ratio) == pytest.approx((0.940, 0.247, 0.156), abs=5e-4)
    assert [child.branch for child in tree.root.children] == ["Sunny", "Overcast", "Rain"]


def test_glasses(data):
    tree = id3(data / "glasses.csv")
    assert [node.feature for node in tree.nodes if not node.is_leaf] == ["是否戴眼镜", "身材", "头发长短"]
    assert tree.root.gain == pytest.approx(0.292, abs=5e-4)
    assert [(leaf.branch, leaf.prediction) for leaf in leaves(tree) if leaf.is_tie] == [("短发", "女")]


def test_dating(data):
    root = id3(data / "dating.csv", categorical=["身高"]).root
    assert (root.feature, round(root.entropy, 3), round(root.gain, 3)) == ("年龄", 0.971, 0.420)


def test_xor_is_learned_through_zero_gain():
    table = {"a": list("ppqq"), "b": [0, 1, 0, 1], "y": list("abba")}
    tree = id3(table)
    assert (tree.root.feature, tree.root.gain, tree.predict(table).tolist()) == ("a", 0, table["y"])


def test_gain_ratio_turns_down_a_column_of_names():
    table = {"name": list("stuvwx"), "side": list("pppqqq"), "y": list("aaabbb")}
    trees = (id3(table, categorical="name", criterion=criterion) for criterion in ("gain", "gain-ratio"))
    assert [tree.root.feature for tree in trees] == ["name", "side"]


def test_an_empty_branch_takes_its_parents_class():
    tree = id3({"a": list("pppqqqq"), "b": list("uvvuvvw"), "y": list("abbcccc")})
    (empty,) = (leaf for leaf in leaves(tree) if not leaf.samples)
    assert (empty.branch, empty.prediction, empty.entropy) == ("w", "b", None)


@pytest.mark.parametrize(
    ("low", "high", "threshold"),
    [
        (0.1, 0.2, 0.15),
        (-10.1, 10.3, 0.1),
        (1e-30, 2e-30, 1.5e-30),
        (-1.0, 1.0, 0.0),
        (1.0, np.nextafter(1, 2), 1.0),
        (1.5e308, 1.7e308, 1.6e308),
        (0.0, 5e-324, 0.0),
    ],
)
def test_a_midpoint_has_no_float_noise_and_parts_its_neighbours(low, high, threshold):
    table = {"x": [low, high], "y": ["a", "b"]}
    tree = id3(table)
    assert (tree.root.threshold, tree.predict(table).tolist()) == (threshold, ["a", "b"])


def test_a_long_threshold_gets_a_short_form():
    split = id3({"x": [0.123456789, 0.987654321], "y": ["a", "b"]}).model.nodes[0].split
    assert (split.threshold, split.shown) == (0.555555555, 0.555)


def test_dates_part_at_a_whole_day():
    tree = id3({"day": np.array(["2024-01-01", "2024-01-04"], dtype="datetime64[D]"), "y": ["a", "b"]})
    assert tree.root.children[0].branch == "≤ 2024-01-02"


def test_classes_sort_by_value():
    assert id3({"x": list("pqrp"), "y": [10, 9, 10, 9]}).classes == [9, 10]


def test_limits():
    table = mixed(2, gaps=0)
    assert id3(table, max_depth=2).depth == 2
    assert min(leaf.samples for leaf in leaves(id3(table, min_leaf=8)) if leaf.samples) == 8
    assert 1 < len(leaves(id3(table, max_leaves=12))) <= 12
    least = id3(table).root.gain
    assert min(node.gain for node in id3(table, min_gain=least).nodes if not node.is_leaf) == least
    assert id3(table, min_gain=least * 1.001).root.is_leaf


def test_slivers_of_shared_rows_are_not_split():
    assert min(node.samples for node in id3(mixed(3, gaps=0.3)).nodes if not node.is_leaf) > 1


def test_an_untested_column_keeps_no_categories(data):
    assert [f.name for f in id3(data / "tennis.csv").model.features if not f.categories] == ["Temperature"]
