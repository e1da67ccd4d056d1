"""Options that are each tested alone elsewhere, given together."""

import pickle
from pathlib import Path

from sklearn.ensemble import RandomForestClassifier

import treeviz

# Four rows on each side of x = 4.5, of which none and three are bad.
TABLE = {"x": [1, 2, 3, 4, 5, 6, 7, 8], "y": ["ok"] * 4 + ["bad", "bad", "ok", "bad"]}


def stump(table=TABLE, **options):
    return treeviz.fit(table, algorithm="cart", max_depth=1, **options)


def test_fit_reads_the_test_table_as_it_reads_the_first(cli):
    Path("train.csv").write_text("1,a\n2,a\n7,b\n8,b\n")
    Path("test.csv").write_text("1,a\n8,b\n")
    flags = ["--names", "x,y", "--algorithm", "cart", "--event", "b", "--stats", "test_samples"]
    code, out, err = cli("fit", "train.csv", "--test", "test.csv", *flags)
    assert code == 0
    assert "looks like data" not in err
    assert [line.split()[-1] for line in out.splitlines()[2:4]] == ["1", "1"]


def test_a_printed_tree_of_one_leaf_says_why(cli):
    Path("t.csv").write_text("x,y\n" + "".join(f"{x},{'bad' if x in (50, 51) else 'ok'}\n" for x in range(60)))
    assert "a single leaf" in cli("fit", "t.csv").err


def test_score_opens_its_model_once(cli, monkeypatch):
    forest = RandomForestClassifier(3, random_state=0).fit([[x] for x in TABLE["x"]], TABLE["y"])
    Path("forest.pkl").write_bytes(pickle.dumps(forest))
    Path("t.csv").write_text("x,y\n1,ok\n6,bad\n")
    restored = []

    def restore(self, state):
        restored.append(self)
        vars(self).update(state)

    monkeypatch.setattr(RandomForestClassifier, "__setstate__", restore)
    assert cli("score", "forest.pkl", "t.csv", "--trust-pickle", "-o", "matrix.svg").code == 0
    assert len(restored) == 1
    assert "all 3 trees" in Path("matrix.svg").read_text()


def test_an_event_takes_the_place_of_gini_unless_that_is_asked_for():
    assert "Gini" in treeviz.show(stump())
    heading = treeviz.show(stump(), event="bad").splitlines()[0]
    assert "Gini" not in heading
    assert all(caption in heading for caption in ("samples", "entropy", "gain", "gain ratio"))
    assert "Gini" in treeviz.show(stump(), event="bad", stats=["gini"])


def test_rules_give_the_event_and_the_test_rows():
    text = treeviz.show(stump(class_weight="balanced"), "rules", event="bad", test={"x": [7, 8], "y": ["bad", "ok"]})
    assert "bad 3 (75%), 95% CI 30–95%, test samples 2, test bad 1 (50%)" in text


def test_code_reports_a_test_table(caplog):
    treeviz.show(stump(), "sql", test=TABLE)
    assert "has no effect on the sql form" in caplog.text


def test_plain_cards_describe_no_plot():
    assert b"Wilson" in treeviz.render(stump(), format="svg", event="bad")
    assert b"Wilson" not in treeviz.render(stump(), format="svg", event="bad", cards="plain")


def test_weighted_rates_say_that_test_rows_are_not():
    note = "Each test row counts once, whatever its weight."
    assert note in treeviz.leaves(stump(weights=[1, 2] * 4), event="bad", test=TABLE).notes
    assert note not in treeviz.leaves(stump(), event="bad", test=TABLE).notes


def test_a_pruning_curve_says_that_its_errors_are_weighted():
    for weights, is_said in (("balanced", True), (None, False)):
        chart = treeviz.chart("pruning", stump(class_weight=weights), TABLE, cv=2)
        assert ("by its weight" in chart._repr_html_()) == is_said


def test_money_never_ends_in_tenths():
    table = {"price": [1.5, 2.25, 2.75, 4.0], "spend": [122.43, 122.43, 7.5, 7.5]}
    text = treeviz.show(stump(table, task="regression"), unit={"price": "$", "spend": "$"})
    assert "≤ $2.50 → $122.43" in text
    assert "> $2.50 → $7.50" in text


def test_the_lowest_grade_is_named_and_not_bounded():
    table = {"grade": list("AABBCC"), "y": ["ok"] * 2 + ["bad"] * 4}
    text = treeviz.show(stump(table, ordered={"grade": ["A", "B", "C"]}))
    assert "= A → ok" in text
    assert "> A → bad" in text


def test_a_rule_of_one_clause_has_no_brackets():
    table = {"x": [1.5, 2.5, 3.5, 4.5, None], "y": ["ok", "ok", "bad", "bad", "bad"]}
    assert [row["rule"] for row in treeviz.leaves(stump(table)).rows] == ["x ≤ 3", "x > 3 or missing"]


def test_leaves_give_the_rows_that_are_right_where_class_counts_are_unknown(tmp_path):
    (path := tmp_path / "j48.txt").write_text(
        "x <= 1: a (7.0/2.0)\nx > 1\n|   z <= 1: b (4.0)\n|   z > 1: c (3.0/1.0)\n"
    )
    lines = str(treeviz.leaves(path)).splitlines()
    assert [line.split()[3] for line in lines[:4]] == ["Correct", "5/7", "4/4", "2/3"]


def test_a_mark_on_a_node_that_is_not_drawn_is_reported(cli, data):
    cli("fit", data / "tennis.csv", "-o", "m.json")

    def said(*flags):
        return cli("render", "m.json", "-o", "t.svg", *flags).err

    assert "--note has no effect on node 2, which is below --max-depth 1" in said("--note", "2=x", "--max-depth", 1)
    assert "--highlight has no effect on node 0, which is outside --root 1" in said("--highlight", 0, "--root", 1)
    assert "no effect" not in said("--highlight", 2, "--root", 1, "--max-depth", 1)
