"""A table is read rightly or refused, and the same from a file as from a frame."""

import io
import re
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import treeviz
from treeviz.errors import TableError
from treeviz.files import decode_text
from treeviz.tables.floats import as_typed

HOURS = "hours,sleep,pass\n" + "".join(
    f"{hour},{6 + hour % 3},{'yes' if hour > 5 else 'no'}\n" for hour in range(1, 11)
)


@settings(max_examples=300)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")))
@example("très bien 😀,a")
@example("a+AGE-b,~{<:Ky~}")
@example('<meta charset="latin-1">é')
def test_valid_utf8_is_never_misread(text):
    assert decode_text(text.encode())[0] == text.encode()


def test_text_is_not_decoded_again(read, notes):
    assert read(io.StringIO("\ufeffword,n\nÃ©,1\n😀,2\n"), encoding="gbk")["word"] == ["Ã©", "😀"]
    assert "encoding has no effect" in notes.text


@pytest.mark.parametrize("word", ["Bachelor’s", "“best”", "£5 note"])
def test_windows_punctuation(read, notes, word):
    assert read(f"degree,y\n{word},a\nPhD,b\n".encode("cp1252"))["degree"] == [word, "PhD"]
    assert re.search(r"(?i)as windows-125\d, as in", notes.text)


@pytest.mark.parametrize(("word", "encoding"), [("Zürich", "cp1252"), ("广州", "gbk")])
@pytest.mark.parametrize("good", [60, 80_000])
def test_one_stray_row_is_named(read, word, encoding, good):
    with pytest.raises(TableError, match=f"row {good + 2} of .* is not UTF-8, as other rows are"):
        read(("city,y\n" + f"{word},a\n" * good).encode() + f"{word},b\n".encode(encoding))


def test_gbk_that_is_partly_valid_utf8_by_chance(read):
    assert read(("sex,n\n" + "女,1\n女,2\n女,3\n男,4\n" * 9).encode("gbk"))["sex"][2:4] == ["女", "男"]


@pytest.mark.parametrize("text", [HOURS, HOURS.replace("hours", "dose"), HOURS.replace("hours", "Day")])
def test_a_first_column_that_counts_is_treated_alike_in_a_file_and_a_frame(saved, text):
    tree = treeviz.fit(saved(text))
    assert tree == treeviz.fit(pd.read_csv(io.StringIO(text)))
    assert tree.features == (["sleep"] if "Day" in text else text.split(",")[:2])


def test_one_leading_zero_is_a_slip_and_many_are_codes(read):
    assert read("x\n3\n12\n120\n60\n05\n")["x"] == [3, 12, 120, 60, 5]
    assert read("age\n31\n42\n53\n64\n75\n08\n")["age"] == [31, 42, 53, 64, 75, 8]
    assert read("zip\n10001\n20002\n30003\n40004\n50005\n02134\n")["zip"][-1] == "02134"
    assert read("month\n01\n02\n11\n12\n")["month"] == ["01", "02", "11", "12"]


@pytest.mark.parametrize("region", ["Europe", "Middle East"])
def test_na_among_words_is_missing_and_said_to_be(read, caplog, region):
    assert read(f"region,n\nNA,1\n{region},2\n")["region"] == [None, region]
    assert "read 'NA' in 'region' as missing; if it is a category, add missing='?'" in caplog.text
    assert read(f"region,n\nNA,1\n{region},2\n", missing="?")["region"] == ["NA", region]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.csv", "q,q,sold\na,a,no\nb,a,no\na,b,yes\nb,b,yes\n"),
        (
            "t.arff",
            "@relation r\n@attribute q {a,b}\n@attribute q {a,b}\n@attribute sold {no,yes}\n"
            "@data\na,a,no\nb,a,no\na,b,yes\nb,b,yes\n",
        ),
    ],
)
def test_two_columns_of_one_name(saved, name, text):
    tree = treeviz.fit(path := saved(text, name))
    assert tree.root.feature == "q.1"
    assert list(tree.predict(path)) == ["no", "no", "yes", "yes"]
    assert treeviz.fit(path, names=["one", "two", "sold"]).root.feature == "two"


def test_a_later_table_with_a_tested_column_twice_is_refused(saved):
    tree = treeviz.fit({"q": list("aabb"), "y": list("nnyy")})
    with pytest.raises(TableError, match="could be column 1 or 2"):
        tree.predict(saved("q,q\na,b\n"))


@pytest.mark.usefixtures("either_reader")
def test_a_full_stop_is_missing_as_in_sas(read):
    assert read("size,weight\n1.5,.\n2.5,3\n3.5,4\n")["weight"] == [None, 3, 4]


@pytest.mark.usefixtures("either_reader")
def test_a_comment_after_a_row(read):
    assert read("1,red,0\n2,red,0\n7,blue,1. // a note\n8,blue,1\n")["x2"] == [0, 0, 1, 1]
    assert read("n,y\n1,yes\n2,no // checked\n3,no\n4,either // or\n")["y"] == ["yes", "no", "no", "either // or"]


@pytest.mark.usefixtures("either_reader")
@pytest.mark.parametrize("last", ["sold", "END"])
def test_a_word_on_the_last_line_is_no_row(read, last):
    assert read(f"3\n2\nsize\tcolour\tsold\n1\tred\tno\n7\tblue\tyes\n{last}\n")["size"] == [1, 7]
    with pytest.raises(TableError, match=r"row 4 .* has 1 cells"):
        read("size,colour,sold\n1,red,no\n7,blue,yes\n8\n")


def ods(rows):
    names = {name: f"urn:oasis:names:tc:opendocument:xmlns:{name}:1.0" for name in ("office", "table", "text")}
    spaces = " ".join(f'xmlns:{name}="{urn}"' for name, urn in names.items())
    body = f'<office:spreadsheet><table:table table:name="a">{rows}</table:table></office:spreadsheet>'
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        content = f"<office:document-content {spaces}><office:body>{body}</office:body></office:document-content>"
        archive.writestr("content.xml", content)
    return file.getvalue()


def ods_cell(text, attributes=""):
    return f'<table:table-cell office:value-type="string" {attributes}><text:p>{text}</text:p></table:table-cell>'


def test_repeated_cells_of_an_ods_file_are_counted_before_they_are_loaded(files, read):
    with pytest.raises(TableError, match="span 90,000,000 cells"):
        read(files / "repeat.ods")
    with pytest.raises(TableError, match="512 MB"):
        read(ods(f'<table:table-row table:number-rows-repeated="999999">{ods_cell("x" * 9000)}</table:table-row>'))


def test_a_cell_merged_down_an_ods_column_counts_in_each_row(read):
    rows = [
        ods_cell("town") + ods_cell("sold"),
        ods_cell("Bath", 'table:number-rows-spanned="2"') + ods_cell("no"),
        "<table:covered-table-cell/>" + ods_cell("yes"),
    ]
    table = read(ods("".join(f"<table:table-row>{row}</table:table-row>" for row in rows)), header=True)
    assert table["town"] == ["Bath", "Bath"]


@given(st.lists(st.tuples(st.integers(-999_999, 999_999), st.integers(0, 12)), min_size=1))
def test_a_32_bit_float_is_the_decimal_that_was_typed(numbers):
    typed = [float(f"{digits}e-{places}") for digits, places in numbers]
    assert as_typed(np.array(typed, dtype=np.float32)).tolist() == typed


@pytest.mark.parametrize("algorithm", ["c45", "cart"])
def test_32_bit_columns_give_the_tree_of_their_decimals(files, algorithm):
    table = {"x": [0.1, 0.2, 0.3, 0.7, 0.8, 0.9], "y": list("aaabbb")}
    frames = pl.DataFrame(table).cast({"x": pl.Float32}), pd.DataFrame(table).astype({"x": "Float32"})
    for narrow in (files / "f32.parquet", *frames):
        tree = treeviz.fit(narrow, algorithm=algorithm)
        assert tree.root.threshold == {"c45": 0.3, "cart": 0.5}[algorithm]
        assert list(tree.predict(narrow)) == table["y"]


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
def test_a_narrow_float_on_the_threshold_goes_the_way_of_its_decimal(dtype):
    for value in (0.3, 0.7, 12.1):
        tree = treeviz.fit({"x": [value - 0.2, value - 0.1, value, 20, 21, 22], "y": list("aaabbb")})
        assert list(tree.predict({"x": np.array([value, 20], dtype=dtype)})) == ["a", "b"]
        assert "→ y = a" in treeviz.render(tree, format="dot", row={"x": dtype(value)}).decode()


def test_fractions_are_not_taken_for_percentages(files):
    answers = ["no"] * 4 + ["yes"] * 4
    tree = treeviz.fit(files / "quota.csv")
    assert list(tree.predict(files / "quota.xlsx")) == answers
    assert list(tree.predict({"quota": [20, 40, 60.5, 80, 110, 120, 130, 150]})) == answers
    for fractions in (files / "quota.xls", pd.read_excel(files / "quota.xlsx"), {"quota": [1.1]}):
        with pytest.raises(TableError, match="could be"):
            tree.predict(fractions)


def test_percentages_are_not_taken_for_large_fractions(files):
    tree = treeviz.fit(files / "quota.xls")
    with pytest.raises(TableError, match="could be"):
        tree.predict(files / "quota.csv")


@pytest.mark.parametrize(
    ("training", "later"),
    [
        ("price;y\n1,5;a\n2,25;a\n1.900,1;b\n1.200,0;b\n", "price,z\n1.125,a\n2.250,a\n"),
        ('price,y\n1.5,a\n2.25,a\n"1,900.1",b\n"1,200.0",b\n', "price;z\n1,125;a\n2,250;a\n"),
    ],
)
def test_a_later_file_whose_custom_contradicts_the_training_table(saved, training, later):
    tree = treeviz.fit(saved(training))
    with pytest.raises(TableError, match=r"could be .*1125.*decimal="):
        tree.predict(saved(later))
    assert list(tree.predict(saved(later), decimal="," if ";" in later else ".")) == ["a", "a"]


def test_records_are_never_classes():
    y = np.array([(1, 3.0), (0, 5.0), (1, 8.0)], dtype=[("event", int), ("time", float)])
    with pytest.raises(TableError, match="records of 'event', 'time'"):
        treeviz.fit([[1], [2], [3]], y)
