"""Workbooks, Parquet, ARFF, JSON and tables in memory."""

import datetime
import json
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
import scipy.sparse

import treeviz
from treeviz.errors import TableError
from treeviz.tables.examples import read_examples, read_table

DAYS = [datetime.date(2024, 1, 31), datetime.date(2023, 12, 2), None]
COLUMNS = {"n": [1.5, None, 3.0], "word": ["a", "None", None], "day": DAYS}
WANTED = {**COLUMNS, "day": ["2024-01-31", "2023-12-02", None]}
RECORDS = [dict(zip(WANTED, row, strict=True)) for row in zip(*WANTED.values(), strict=True)]


@pytest.fixture
def workbook(tmp_path):
    def save(merged=(), **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


@pytest.mark.parametrize(
    "table",
    [
        COLUMNS,
        RECORDS,
        pd.DataFrame(COLUMNS),
        pd.DataFrame(COLUMNS).convert_dtypes().assign(day=pd.to_datetime(DAYS, utc=True).tz_convert("Asia/Tokyo")),
        pl.DataFrame(COLUMNS),
        pl.DataFrame(COLUMNS)
        .lazy()
        .with_columns(pl.col("day").cast(pl.Datetime("ns")), pl.col("n").cast(pl.Decimal(9, 2))),
        {"n": np.ma.masked_equal([1.5, 0, 3], 0), "word": np.array(["a", "None", ""]), "day": np.array(DAYS, "M8[D]")},
        json.dumps(RECORDS),
        "\n".join(map(json.dumps, RECORDS)),
        f"```json\n{json.dumps(RECORDS)}\n```",
        json.dumps({"count": 3, "results": RECORDS}),
        json.dumps(WANTED),
        pd.DataFrame(WANTED).to_json(),
        pd.DataFrame(WANTED).to_json(orient="split"),
    ],
    ids=lambda table: type(table).__name__,
)
def test_frames_records_and_json(read, table):
    assert read(table) == WANTED


def test_parquet(read, tmp_path):
    pl.DataFrame(COLUMNS).with_columns(__index_level_0__=pl.int_range(3)).write_parquet(tmp_path / "t.parquet")
    assert read(tmp_path / "t.parquet") == WANTED
    with pytest.raises(TableError, match="cannot be read as Parquet"):
        read((tmp_path / "t.parquet").read_bytes()[:-20])


def test_a_sheet_with_a_title_a_margin_and_totals(read, workbook):
    body = [[None, *row] for row in zip(*COLUMNS.values(), strict=True)]
    body[1][1] = "#DIV/0!"
    rows = [[], [None, "Report"], [], [None, *COLUMNS], *body, [None, 4.5, "Total"]]
    assert read(workbook(notes=[["Read me"], ["first"]], data=rows)) == WANTED


def test_sheet_chooses_by_name_or_number(read, workbook):
    path = workbook(First=[["a", "b"], [1, "x"]], Second=[["c", "d"], [True, "007"]])
    assert read(path) == {"a": [1], "b": ["x"]}
    assert read(path, sheet="second") == read(path, sheet=2) == {"c": ["TRUE"], "d": ["007"]}
    with pytest.raises(TableError, match=r"no sheet 'Third'.*'First', 'Second'"):
        read(path, sheet="Third")


def test_a_merged_cell_stands_in_each_of_its_rows(read, workbook):
    path = workbook(["A2:A3"], data=[["group", "n"], ["a", 1], [None, 2], ["b", 3]])
    assert read(path)["group"] == ["a", "a", "b"]


def test_a_stray_word_has_its_row_in_the_sheet(read, workbook):
    with pytest.raises(TableError, match="'oops' in row 6, column 'a'"):
        read(workbook(data=[[], [], ["a", "b"], [1.5, 1], [2.5, 2], ["oops", 3]]))


def test_a_sheet_that_spans_too_much(read, workbook, monkeypatch):
    monkeypatch.setattr("treeviz.tables.workbook.MAX_SHEET_CELLS", 100)
    with pytest.raises(TableError, match="spans 3 rows and 52 columns"):
        read(workbook(data=[["a", "b"], [1, 2], {"AZ": 1}]))


def test_a_damaged_workbook(read, workbook):
    with pytest.raises(TableError, match="cannot be read as a workbook"):
        read(workbook(data=[["a"], [1]]).read_bytes()[:500])


ARFF = """% a comment
@RELATION 'the test'
@attribute 'the sky' {rain, 'very sunny', 'it\\'s, odd', 天}
@ATTRIBUTE\tdoors\t{4,2}
@attribute size REAL
@attribute day date "dd/MM/yyyy"
@attribute play {yes, no, NA}
@data
'very sunny', 2, 1.5, 01/02/2024, NA  % another
'it\\'s, odd',?,?,?,no
{2 7, 3 03/02/2024}
"""


def test_arff_keeps_its_declared_types_and_order(read, saved):
    assert read(ARFF) == {
        "the sky": ["very sunny", "it's, odd", "rain"],
        "doors": ["2", None, "4"],
        "size": [1.5, None, 7],
        "day": ["2024-02-01", None, "2024-02-03"],
        "play": ["NA", "no", "yes"],
    }
    assert read_table(saved(ARFF)).columns[0].categories == ("rain", "very sunny", "it's, odd", "天")
    assert treeviz.fit(saved(ARFF)).classes == ["yes", "no", "NA"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("fog,2,1,?,no", "row 12, column 'the sky'.* 'fog'"),
        ("rain,2,big,?,no", "row 12, column 'size'.* 'big'"),
        ("rain,2", "line 12 .* 2 values for 5"),
        ("{9 1}", "line 12 .* sparse"),
        ("rain,2,1,?,no,{3}", "line 12 .* weight"),
    ],
)
def test_a_bad_arff_row(read, line, cause):
    with pytest.raises(TableError, match=cause):
        read(ARFF + line)


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame({"v": pd.Categorical(["low", "high"], ["high", "mid", "low"])}),
        pl.DataFrame({"v": pl.Series(["low", "high"], dtype=pl.Enum(["high", "mid", "low"]))}),
    ],
)
def test_a_frames_declared_order(table):
    (column,) = read_table(table).columns
    assert (column.categories, column.values.tolist()) == (("high", "mid", "low"), [2, 0])


def test_a_long_text_series_with_values_that_come_late(read):
    words = [f"w{index % 700}" if index % 11 else None for index in range(6000)] + ["late", None, "w3", "late"]
    assert read(pl.DataFrame({"v": words}))["v"] == words


def test_rows_are_data_unless_the_first_names_the_target():
    rows = [["sky", "play"], ["sun", "no"], ["rain", "yes"]]
    assert read_examples(rows, target="play").target.categories == ("no", "yes")
    assert read_examples(rows[1:]).target.categories == ("no", "yes")
    assert read_examples(rows[1:], target=0).target.categories == ("sun", "rain")


def test_sparse_matrices(read):
    assert read(scipy.sparse.csr_matrix([[0, 2], [3, 0]])) == {"x0": [0, 3], "x1": [2, 0]}


def test_an_array_is_not_copied():
    features = np.arange(12.0).reshape(4, 3)
    assert all(np.shares_memory(column.values, features) for column in read_examples(features, [0, 1, 0, 1]).features)


def test_arrays_and_small_files_need_no_polars(data):
    code = (
        "import sys, numpy; from treeviz.tables.examples import read_examples as read;"
        f"read(numpy.eye(3), ['a', 'b', 'a']); read({str(data / 'tennis.csv')!r});"
        "print(sorted({'polars', 'pandas'} & sys.modules.keys()))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (42, "not a table"),
        ([1, 2, 3], "not a list of cells"),
        ([[1, 2], [3]], "row 2 has 1 cells"),
        ({"a": [1, 2], "b": [1]}, "'b' has 1 values"),
        (np.zeros(3), "rows and columns"),
        (np.ones((2, 2), complex), "complex"),
        ([{"a": [1], "b": 2}], "'a' holds a list"),
        ('[{"a": 1},]', "not valid JSON"),
        ('{"format": "treeviz"}', "is a treeviz model"),
    ],
)
def test_what_is_not_a_table(read, table, cause):
    with pytest.raises(TableError, match=cause):
        read(table)
