"""Generated Python, and generated SQL run in SQLite, predict as the tree does."""

import csv
import datetime
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given

import treeviz
from tests.routed_trees import AWKWARD, CLASSES, FEATURES, chain, plain_visits, random_rows, trees
from treeviz.model.columns import MISSING, UNSEEN


def by_python(tree, rows):
    names = {}
    exec(treeviz.show(tree, "python"), names)
    return [names["predict"](row) for row in rows]


def by_sql(tree, rows):
    with closing(sqlite3.connect(":memory:")) as database:
        columns = ['"' + name.replace('"', '""') + '"' for name in rows[0]]
        database.execute(f"CREATE TABLE t ({', '.join(columns)})")
        cells = [[str(cell) if isinstance(cell, datetime.date) else cell for cell in row.values()] for row in rows]
        database.executemany(f"INSERT INTO t VALUES ({', '.join('?' * len(columns))})", cells)
        return [answer for (answer,) in database.execute(f"SELECT {treeviz.show(tree, 'sql')} FROM t")]


@given(trees())
def test_random_trees(tree):
    columns = random_rows()
    cells = {name: values.tolist() for name, values in columns.items()}
    names = {MISSING: None, UNSEEN: "unseen", **dict(enumerate(AWKWARD))}
    cells[FEATURES[2].name] = [names[code] for code in cells[FEATURES[2].name]]
    rows = [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]
    visits = (plain_visits(tree, columns, row) for row in range(len(rows)))
    wanted = [None if shared else CLASSES[tree.nodes[max(nodes)].label] for nodes, shared in visits]
    assert by_python(treeviz.Tree(tree), rows) == wanted
    assert by_sql(treeviz.Tree(tree), rows) == wanted


@pytest.mark.parametrize("run", [by_python, by_sql])
class TestBoth:
    @pytest.mark.parametrize("deep_side", [0, 1])
    def test_a_chain_of_5000(self, run, deep_side):
        values = [0, 1, 2500, 4999, 5000, None]
        assert run(treeviz.Tree(chain(5000, deep_side)), [{"x": x} for x in values]) == [0, 1, 0, 1, 0, None]

    def test_categories_stored_as_numbers_or_booleans(self, run):
        tree = treeviz.from_model({"n": {"175": {"ok": {"TRUE": "a", "FALSE": "b"}}, "180.0": "c"}})
        rows = [{"n": n, "ok": ok} for n, ok in [(175, True), (175.0, "false"), ("175", 0), (180, None), (7, 1)]]
        assert run(tree, rows) == ["a", "b", "b", "c", None]

    @pytest.mark.parametrize("algorithm", ["id3", "c45"])
    def test_dates(self, run, algorithm):
        days = [datetime.date(2024, 1, day) for day in (1, 9, 10, 20)]
        tree = treeviz.fit({"day": days, "y": list("aabb")}, algorithm=algorithm)
        rows = [{"day": day} for day in [*days, "2024-01-09 12:00:00", "2024-01-09 12:00:01"]]
        assert run(tree, rows) == tree.predict(rows).tolist()

    def test_regression_and_a_single_leaf(self, run, steps):
        assert run(steps, [{"x": 2.5}, {"x": 3}]) == [1.5, 15]
        assert run(treeviz.fit({"x": [1, 2], "y": ["a", "a"]}), [{"x": 1}]) == ["a"]


@pytest.mark.parametrize(("form", "comment"), [("python", "# The result is None"), ("sql", "-- The result is NULL")])
def test_a_comment_says_when_there_is_no_answer(tennis, form, comment):
    assert comment in treeviz.show(tennis, form)


def test_sql_on_iso_timestamps():
    moments = [f"2024-01-01T{hour}:00:00" for hour in ("08", "09", "15", "16")]
    tree = treeviz.fit({"t": moments, "y": list("aabb")}, algorithm="cart")
    assert by_sql(tree, [{"t": moment} for moment in moments]) == list("aabb")


def test_python_reads_its_own_training_cells():
    cells = ["10%", "20%", "80%", "90%"]
    tree = treeviz.fit({"x": cells, "y": list("aabb")}, algorithm="cart")
    assert by_python(tree, [{"x": cell} for cell in cells]) == list("aabb")


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart"])
@pytest.mark.parametrize(
    "cells",
    [
        [" Private", " Private", " Private", " State", " State", " State"],
        ["Yes", "yes", "Yes ", "No", "NO", "No."],
        ["New York", "New  York", "Ｎｅｗ York", "Zürich", "ZÜRICH", "Zu\u0308rich"],
        ["True", " true", "TRUE", "False", "false ", "False"],
    ],
)
def test_code_answers_the_training_rows_as_they_were_typed(tmp_path, algorithm, cells):
    answers = list("aaabbb")
    path = tmp_path / "typed.csv"
    path.write_text("y,x\n" + "".join(f"{y},{x}\n" for x, y in zip(cells, answers, strict=True)), encoding="utf-8")
    tree = treeviz.fit(path, target="y", algorithm=algorithm)
    tree.save(tmp_path / "model.json")
    rows = [{"x": cell} for cell in cells]
    for own in (tree, treeviz.load(tmp_path / "model.json")):
        assert by_python(own, rows) == by_sql(own, rows) == answers


def test_code_knows_the_number_that_marks_a_missing_value():
    cells = [1, 2, 3, 7, 8, 9, -999, -999]
    tree = treeviz.fit({"x": cells, "y": list("aaabbbbb")}, algorithm="cart", missing=["-999"])
    rows = [{"x": cell} for cell in cells]
    assert by_python(tree, rows) == by_sql(tree, rows) == list("aaabbbbb")


def test_python_takes_the_padded_names_of_its_training_file(tmp_path):
    text = "n, x, y\n" + "".join(f"1, {x}, {y}\n" for x, y in zip("123789", "aaabbb", strict=True))
    (tmp_path / "padded.csv").write_text(text)
    rows = list(csv.DictReader(text.splitlines()))
    assert by_python(treeviz.fit(tmp_path / "padded.csv"), rows) == list("aaabbb")
