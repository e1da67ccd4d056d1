"""What an explanation says. The figures come from the textbooks or from working by hand."""

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

import treeviz
from tests.reporting import TEMPERATURES, columns, noisy, prose, section, with_id
from tests.trees import chain
from treeviz.analysis.rankings import rankings
from treeviz.dataset.dataset import Dataset
from treeviz.options.given import Options


def explained(table, node=None, **options):
    return treeviz.explain(treeviz.fit(table, **options), table, node)


def test_dating_at_the_root(cli, data):
    table = data / "dating.csv"
    cli("fit", table, "--algorithm", "id3", "--categorical", "身高", "-o", "model.json")
    text = prose(cli("explain", "model.json", "--data", table, "--node", 0, "--stats", "gain_ratio").out)
    assert "H(D) = −2/5 log₂(2/5) − 3/5 log₂(3/5) = 0.971" in text
    expected = {
        "身高": "0.800 = 0.171",
        "年龄": "0.551 = 0.420",
        "是否有房": "0.551 = 0.420",
        "工作单位": "0.951 = 0.020",
    }
    for name, figures in expected.items():
        assert f"Gain(D, {name}) = 0.971 − {figures}" in text
    assert "SplitInfo(D, 身高) = −1/5 log₂(1/5) − 2/5 log₂(2/5) − 2/5 log₂(2/5) = 1.522" in text
    assert "“年龄”和“是否有房”的信息增益并列最大" in text
    english = prose(cli("explain", "model.json", "--data", table, "--node", 0, "--lang", "en").out)
    assert "年龄 and 是否有房 tie for the largest gain, 0.420; 年龄 wins because it comes first" in english


def test_the_numbers_are_data_too(data):
    found = explained(data / "tennis.csv", algorithm="id3")
    assert found.standing == "training"
    assert list(found.nodes) == list(range(8))
    assert [one.gain for one in found.nodes[0].candidates] == pytest.approx([0.247, 0.029, 0.152, 0.048], abs=5e-4)


def test_id3_falls_for_an_id_and_c45_does_not(data):
    id3 = prose(explained(with_id(data), 0, algorithm="id3", categorical="ID"))
    assert "ID wins with the largest gain, 0.940. Each of its branches holds a single row" in id3
    c45 = prose(explained(with_id(data), 0, categorical="ID"))
    assert "AverageGain = (0.247 + 0.029 + 0.152 + 0.048) / 4 = 0.119" in c45
    assert "Outlook wins: its gain of 0.247 reaches the average of 0.119" in c45
    assert "ID, with a gain of 0.940 and a gain ratio of 0.247, is not allowed: it does not have two branches" in c45


def test_a_better_ratio_loses_to_the_average_gain():
    # 1 − 16/20 × H(6/16) = 0.236, over H(4/20) = 0.722; the broad column gains 0.396, over 2.
    table = {"broad": list("aaaaabbbbbcccccddddd"), "rare": list("pppp" + "q" * 16), "y": list("xxxxxxxxzzxzzzzxzzzz")}
    assert "rare has a gain ratio of 0.328, but its gain of 0.236 is below the average" in prose(explained(table, 0))


def test_quinlans_missing_outlook(data):
    table = columns(data / "tennis.csv")
    table["Outlook"][11] = "?"
    text = prose(explained(table, 0, prune=False))
    assert "Gain(D, Outlook) = 13/14 × (0.961 − 0.747) = 0.199" in text
    assert "GainRatio(D, Outlook) = 0.199/1.809 = 0.110" in text


def test_a_numeric_column_pays_for_its_cuts(data):
    table = columns(data / "tennis.csv") | {"Temperature": TEMPERATURES}
    text = prose(explained(table, 0))
    # Twelve values give eleven cuts, of which the outer two leave one row on a side.
    assert "NetGain(D, Temperature) = 0.045 − log₂ 9 / 14 = −0.181" in text
    assert "between 70 and 71, and its threshold is 70." in text
    assert "between 83 and 85, and its threshold is 84." in prose(explained(table, 0, algorithm="id3"))


def test_gini_and_regression_have_their_own_formulas(data):
    text = prose(explained(data / "tennis.csv", 0, algorithm="cart"))
    assert "Gini(D) = 1 − (5/14)² − (9/14)² = 0.459" in text
    assert "ΔGini(D, Outlook) = 0.459 − 0.357 = 0.102" in text
    assert "log" not in text
    text = prose(explained({"x": [1, 2, 3, 4], "y": [1.5, 2.5, 10.5, 13.5]}, 0))
    assert "MSE(D | x) = 2/4 × 0.25 + 2/4 × 2.25 = 1.25 ΔMSE(D, x) = 26.25 − 1.25 = 25" in text


@pytest.mark.parametrize(
    ("options", "node", "reason"),
    [
        ({}, 2, "All its rows have one class"),
        ({"max_depth": 1}, 1, "the depth limit of 1"),
        ({"min_leaf": 3}, 1, "too few rows for two branches of 3 rows each"),
        ({"min_gain": 0.3}, 0, "gains less than the required 0.3"),
        ({"max_leaves": 3}, 1, "the limit of 3 leaves"),
        ({"algorithm": "cart", "alpha": 0.3}, 0, "did not save more than α = 0.3"),
    ],
)
def test_why_a_leaf_stopped(data, options, node, reason):
    assert reason in section(explained(data / "tennis.csv", **{"algorithm": "id3"} | options), node)


def test_a_tie_among_classes_and_an_empty_branch():
    table = {"a": list("ppppppqqqq"), "b": list("rrsssssstt"), "y": list("zxxxxxzzzz")}
    found = explained(table, algorithm="id3")
    assert "no column has an allowed test. x and z tie, and x is predicted because it sorts first" in prose(found)
    assert "No row comes here. It is a leaf with its parent’s most common class" in prose(found)


def test_quinlans_pruned_vote():
    table = {"vote": ["n"] * 6 + ["y"] * 9 + ["u"], "party": ["democrat"] * 15 + ["republican"]}
    text = section(explained(table), 0)
    assert "Growth chooses vote here. Pruning cut the subtree" in text
    assert "the estimate is 2.48 errors for the leaf, and 3.27 for the 3 leaves that grew" in text


def test_collapsing_and_reduced_error_pruning(data):
    assert "collapsed it" in section(explained({"a": list("ppppqqqq"), "y": list("xxxxxxxz")}), 0)
    contrary = columns(data / "tennis.csv") | {"PlayTennis": ["Yes"] * 14}
    assert "on the validation table" in section(explained(data / "tennis.csv", validation=contrary), 0)


def test_a_raised_test_is_not_said_to_have_won():
    fitted = ((table, treeviz.fit(table)) for table in map(noisy, range(40)))
    table, tree, node = next(
        (table, tree, node.id) for table, tree in fitted for node in tree.model.nodes if node.pruning == "raised"
    )
    text = section(treeviz.explain(tree, table, node), node)
    assert "raised the subtree of its largest branch" in text
    assert " wins" not in text


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart"])
@pytest.mark.parametrize("gaps", [0, 0.15])
def test_the_working_finds_the_trees_own_tests(algorithm, gaps):
    table = noisy(3, gaps=gaps) | {"w": [1, 2, 0.5, 3] * 50}
    tree = treeviz.fit(table, target="y", weights="w", algorithm=algorithm, prune=False, max_depth=4)
    found, dataset = (
        treeviz.explain(tree, table, max_nodes=500, max_candidates=0),
        Dataset([tree.model], Options.of({"data": table})),
    )
    ranked = rankings(dataset.audit(tree.model), {node.id for node in tree.nodes if node.children})
    splits = [node for node in tree.nodes if not node.is_leaf]
    assert found.standing == "training"
    assert len(splits) > 5
    assert list(ranked) == [node.id for node in splits]
    for node in splits:
        best = ranked[node.id][0]
        assert found.nodes[node.id].winner == best.feature == node.feature
        assert best.won
        assert best.threshold == node.threshold
        if algorithm != "cart":
            assert (best.gain, best.gain_ratio) == pytest.approx((node.gain, node.gain_ratio))


def test_the_training_table_is_recognised_in_any_order(data):
    tree, table = treeviz.fit(data / "tennis.csv"), columns(data / "tennis.csv")
    assert treeviz.explain(tree, {name: cells[::-1] for name, cells in reversed(table.items())}).standing == "training"


def test_other_rows_are_said_to_be_other(cli, data, tmp_path):
    treeviz.fit(data / "tennis.csv").save("model.json")
    (tmp_path / "some.csv").write_text("".join((data / "tennis.csv").read_text().splitlines(True)[:9]))
    done = cli("explain", "model.json", "--data", "some.csv")
    assert "This is not the training table" in done.out
    assert "not the table that the tree was learned from" in done.err
    assert "The tree’s own test is Outlook" in prose(done.out)
    assert " wins" not in done.out


def test_weights_and_columns_that_are_not_there(data):
    table, weights = columns(data / "tennis.csv"), np.arange(1.0, 15)
    tree = treeviz.fit(table, weights=weights, algorithm="id3", max_depth=1)
    assert treeviz.explain(tree, table).standing == "reweighted"
    assert treeviz.explain(tree, table, weights=weights).standing == "training"
    del table["Temperature"]
    assert "The table lacks Temperature" in prose(treeviz.explain(tree, table))


def test_an_imported_tree_is_scored_and_not_spoken_for():
    table = noisy()
    rows = np.column_stack([table["a"], table["b"]])
    model = DecisionTreeClassifier(max_depth=2, random_state=0).fit(rows, table["y"])
    found = treeviz.explain(model, rows, y=table["y"])
    sizes, impurities = model.tree_.n_node_samples, model.tree_.impurity
    children = [model.tree_.children_left[0], model.tree_.children_right[0]]
    fall = impurities[0] - (sizes[children] * impurities[children]).sum() / sizes[0]
    assert found.standing == "imported-alike"
    assert max(one.gain for one in found.nodes[0].candidates) == pytest.approx(fall)
    assert prose(found).count(f"with a fall in Gini of {fall:.3f}") >= 2
    assert " wins" not in prose(found)
    assert treeviz.explain(model, rows[:99], y=table["y"][:99]).standing == "imported"


def test_what_is_left_out_is_counted():
    chance = np.random.default_rng(0)
    table = {f"x{n}": chance.normal(size=300) for n in range(40)} | {"y": chance.choice(["p", "q"], 300)}
    tree = treeviz.fit(table, algorithm="id3")
    text = prose(treeviz.explain(tree, table, max_nodes=3, max_candidates=2))
    assert f"Of the tree’s {len(tree.nodes)} nodes, the 3 nearest the root are worked out" in text
    assert "… and 20 more columns. The working of 38 weaker candidates is left out." in text


def test_the_foot_of_a_long_chain():
    table = {"x": list(range(1201)), "y": ["even", "odd"] * 600 + ["even"]}
    text = section(treeviz.explain(chain(1200), table, 2398), 2398)
    assert "x ≥ 1199. This node holds 2 rows" in text
    assert " steps …" in text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--node", 99], "nodes are 0 to 7"),
        (["-o", "working.png"], "use one of .pdf .docx .md .tex .html .txt"),
        (["-o", "table.txt"], "is an input"),
        (["--target", "Wind"], "the tree's classes are"),
    ],
)
def test_mistakes(cli, data, tmp_path, arguments, message):
    original = (data / "tennis.csv").read_text()
    (tmp_path / "table.txt").write_text(original)
    treeviz.fit("table.txt").save("model.json")
    done = cli("explain", "model.json", "--data", "table.txt", *arguments)
    assert done.code == 1
    assert message in done.err
    assert (tmp_path / "table.txt").read_text() == original
