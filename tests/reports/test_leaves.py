"""The leaf table: its numbers against SciPy and pandas, and each of its formats as another program reads it."""

import csv
import io
import re
import shutil
import subprocess
import zipfile
from html import unescape

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import stats
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

import treeviz
from treeviz.cli.commands import COMMANDS

HOSTILE = ["=1+1", "@SUM(A1)", "<r><t>x</t></r>", r"\input{x} & 5% _a_ |b| $#^~", '"q" <script>']


def loans(seed=0, rows=1500, shift=0.0):
    random = np.random.default_rng(seed)
    table = pd.DataFrame({"age": random.integers(18, 80, rows), "late": random.poisson(0.7, rows)})
    chance = 0.03 + 0.4 * (table.late > 1) + 0.2 * (table.age < 30) + shift * (table.late < 2) * (table.age >= 30)
    return table.assign(bad=(random.random(rows) < chance).astype(int))


def fitted(table, **options):
    return treeviz.fit(table, algorithm="cart", max_leaves=4, prune=False, **options)


def groups(tree, table, rows):
    return [(row, table[tree.apply(table) == row["node"]]) for row in rows]


def test_a_plain_table_has_each_rule_and_the_class_counts(data):
    table = treeviz.leaves(treeviz.fit(data / "tennis.csv", algorithm="id3"))
    assert table.rows[0] == {"node": 2, "rule": "Outlook = Sunny and Humidity = High", "samples": 3, "prediction": "No"}
    assert [row["samples"] for row in table.rows] == [3, 2, 4, 3, 2]
    assert "| 4 | Outlook = Overcast | Yes | 4 | 0 | 4 |" in table.to_markdown()


@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_rates_are_of_real_rows_with_scipys_intervals(class_weight):
    training, test = loans(), loans(1, 700)
    tree = fitted(training, class_weight=class_weight)
    rows = treeviz.leaves(tree, event=1, test=test).rows
    assert len(rows) == 4 and {type(row["prediction"]) for row in rows} == {int}
    for prefix, table in (("", training), ("test_", test)):
        for row, own in groups(tree, table, rows):
            interval = stats.binomtest(int(own.bad.sum()), len(own)).proportion_ci(method="wilson")
            assert (row[f"{prefix}samples"], row[f"{prefix}events"]) == (len(own), own.bad.sum())
            found = [row[prefix + name] for name in ("rate", "rate_low", "rate_high", "lift")]
            assert found == pytest.approx([own.bad.mean(), *interval, own.bad.mean() / table.bad.mean()])


def test_a_leaf_that_does_not_hold_up_is_marked_and_the_rule_stated():
    tree = fitted(loans())
    shifted, same = (treeviz.leaves(tree, event=1, test=test) for test in (loans(1, shift=0.3), loans()))
    largest = max(shifted.rows, key=lambda row: row["samples"])
    assert largest["holds_up"] is False and re.search(rf"{largest['test_events']} \(\d+%\)\*", str(shifted))
    assert "p < 0.05" in shifted.notes[-1]
    assert all(row["holds_up"] for row in same.rows) and "†" not in str(same)


def test_without_an_event_test_rows_are_measured_by_accuracy():
    tree, test = fitted(loans(), class_weight="balanced"), loans(1)
    table, right = treeviz.leaves(tree, test=test), tree.predict(test) == test.bad
    assert sum(row["test_correct"] for row in table.rows) == right.sum()
    assert f"{right.mean():.0%} in test" in table.notes[0]


def test_a_leaf_that_no_test_row_reaches_has_no_rate():
    training = loans()
    rows = treeviz.leaves(fitted(training), event=1, test=training[training.late > 1]).rows
    assert [rows[0][name] for name in ("test_samples", "test_events", "test_rate", "holds_up")] == [0, 0, None, None]


def test_row_weights_give_a_weighted_rate_that_says_so(tmp_path, caplog):
    training = loans().assign(w=lambda table: table.age / 10)
    tree = fitted(training, target="bad", weights="w", class_weight="balanced")
    table = treeviz.leaves(tree, event=1)
    for row, own in groups(tree, training, table.rows):
        assert row["samples"] == len(own) and row["weight"] == pytest.approx(own.w.sum())
        assert row["rate"] == pytest.approx(np.average(own.bad, weights=own.w))
    with caplog.at_level("INFO", "treeviz"):
        table.save(tmp_path / "t.csv")
    assert "row weights" in str(table) and "row weights" in caplog.text


def test_a_regression_trees_means_and_medians():
    training = loans()
    tree = fitted(training, target="age", task="regression")
    for row, own in groups(tree, training, treeviz.leaves(tree, event="mean").rows):
        interval = stats.ttest_1samp(own.age, 0).confidence_interval()
        assert [row["mean"], row["mean_low"], row["mean_high"]] == pytest.approx([own.age.mean(), *interval])
    medians = treeviz.leaves(tree, event="median", data=training, unit={"age": "years"})
    for row, own in groups(tree, training, medians.rows):
        found = [row[name] for name in ("lower_quartile", "median", "upper_quartile")]
        assert found == pytest.approx(np.percentile(own.age, [25, 50, 75]))
        assert f"{row['median']:g} years" in str(medians)


def test_an_import_gives_real_rows_or_asks_for_them():
    training = loans()
    X, y = training[["age", "late"]], training.bad
    model = DecisionTreeClassifier(max_depth=2, class_weight={0: 1, 1: 7.3}).fit(X, y)
    weighed = DecisionTreeClassifier(max_depth=2).fit(X, y, sample_weight=X.age / 7)
    with pytest.raises(treeviz.TreevizError, match="data"):
        treeviz.leaves(weighed, event=1)
    for source, given in ((model, {}), (weighed, {"data": X, "y": y})):
        rows = treeviz.leaves(source, event=1, **given).rows
        assert [row["rate"] for row in rows] == pytest.approx(y.groupby(source.apply(X)).mean().tolist())
    assert "tree 1 of 3" in str(treeviz.leaves(RandomForestClassifier(3, max_depth=1).fit(X, y), tree=1))
    bare = treeviz.leaves({"sky": {"sun": "go", "rain": "stay"}})
    assert bare.rows[0] == {"node": 1, "rule": "sky = sun", "samples": None, "prediction": "go"}


def test_names_units_and_language_are_the_figures():
    tree = treeviz.fit(
        {"age": [20.5, 30.5, 40.5, 50.5], "bad": [0, 1, 1, 0]}, algorithm="cart", min_leaf=1, prune=False
    )
    table = treeviz.leaves(tree, rename={"age": "年龄", 1: "坏"}, unit={"age": "岁"})
    assert table.rows[1] == {"node": 3, "rule": "25.5岁 < 年龄 ≤ 45.5岁", "samples": 2, "prediction": 1}
    assert "3,25.5岁 < 年龄 ≤ 45.5岁,2,坏" in table.export("csv").decode("utf-8-sig")
    assert str(table).startswith("节点")
    assert "0.91830" in str(treeviz.leaves(tree, max_depth=1, stats="entropy", digits=5))


@pytest.fixture
def hostile():
    return treeviz.leaves(treeviz.fit({"=k": [*"abcde"] * 2, "y": HOSTILE * 2}, algorithm="id3"), event=HOSTILE[3])


def test_text_stays_text(hostile):
    assert [row["prediction"] for row in hostile.rows] == HOSTILE
    lines = list(csv.DictReader(io.StringIO(hostile.export("csv").decode())))
    assert [line["prediction"] for line in lines[:2]] == ["'=1+1", "'@SUM(A1)"] and lines[0]["rule"] == "'=k = a"
    assert list(lines[0]) == list(hostile.rows[0])
    page = hostile.export("html").decode()
    assert "<script>" not in page and all(name in unescape(page) for name in HOSTILE)
    assert r"\|b\|" in hostile.to_markdown()


def test_a_workbook_has_numbers_and_no_formulas(hostile):
    data = hostile.export("xlsx")
    assert data == hostile.export("xlsx")
    assert b"<f>" not in zipfile.ZipFile(io.BytesIO(data)).read("xl/worksheets/sheet1.xml")
    read, given = pd.read_excel(io.BytesIO(data), engine="openpyxl"), pd.DataFrame(hostile.rows)
    pd.testing.assert_frame_equal(read, given, check_dtype=False)


def compiled(folder, table, program="pdflatex", preamble=""):
    if not shutil.which(program):
        pytest.skip(f"needs {program}")
    table.save(folder / "leaves.tex")
    paper = (
        rf"\documentclass{{article}}\usepackage{{booktabs}}{preamble}\begin{{document}}\input{{leaves}}\end{{document}}"
    )
    (folder / "paper.tex").write_text(paper)
    done = subprocess.run(
        [program, "-interaction=nonstopmode", "paper.tex"], cwd=folder, capture_output=True, check=False
    )
    log = done.stdout.decode(errors="replace")
    assert done.returncode == 0 and "Overfull" not in log and "Missing character" not in log, log
    return log


def test_latex_takes_any_text(tmp_path, hostile):
    compiled(tmp_path, hostile)


def test_latex_fits_long_rules_and_many_leaves_on_pages(tmp_path):
    tree = treeviz.fit(loans(), algorithm="cart", max_leaves=50, prune=False)
    rename = {"age": "age of the borrower when the loan was made", "late": "payments missed in the year before"}
    assert "(1 page" not in compiled(tmp_path, treeviz.leaves(tree, event=1, test=loans(1), rename=rename))


def test_xelatex_sets_chinese(tmp_path):
    table = {"色泽": [*"甲乙丙丁戊己庚"] * 4, "好瓜": [*"是是是否否否否"] * 4}
    leaves = treeviz.leaves(treeviz.fit(table, algorithm="cart"), event="是", test=table)
    compiled(tmp_path, leaves, "xelatex", r"\usepackage[scheme=plain]{ctex}")


def test_the_command_prints_and_saves(tmp_path):
    fitted(loans()).save(model := tmp_path / "m.json")
    loans(1).to_csv(test := tmp_path / "test.csv", index=False)

    def run(*more):
        arguments = [model, "--event", "1", "--test", test, *more]
        return CliRunner().invoke(COMMANDS["leaves"], list(map(str, arguments)), catch_exceptions=False).stdout

    assert run() == f"{treeviz.leaves(model, event=1, test=test)}\n"
    run("-o", tmp_path / "l.csv")
    assert (tmp_path / "l.csv").read_text("utf-8") == "\ufeff" + run("--format", "csv")
    with pytest.raises(treeviz.TreevizError):
        run("-o", test)
    assert len(pd.read_csv(test)) == 1500
