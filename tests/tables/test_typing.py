"""Cells as people type them."""

import io

import pytest

import treeviz
from treeviz.errors import OptionError, TableError

pytestmark = pytest.mark.usefixtures("either_reader")


@pytest.fixture
def column(read):
    def call(cells, delimiter=",", **options):
        lines = [f"v{delimiter}k", *(f'"{cell}"{delimiter}k{index}' for index, cell in enumerate(cells))]
        return read("\n".join(lines), **options)["v"]

    return call


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (["Yes", "yes", " YES ", "yes", "No", "NO", "no."], ["yes"] * 4 + ["No"] * 3),
        (["New York", "new  york", "New\xa0York", "ＮＥＷ ＹＯＲＫ"], ["New York"] * 4),
        (["café", "cafe\u0301", "Café", "cafe"], ["café", "café", "café", "cafe"]),
        (["it's", "it’s", "a\u200bb", "ab\0", "\x1b[32mab\x1b[0m"], ["it's", "it's", "ab", "ab", "ab"]),
        (["Y", "y", "N", "n"], ["Y", "Y", "N", "N"]),
        (["a", "", "?", "NA", "N/A", "NaN", "null", "#DIV/0!", "#N/A"], ["a"] + [None] * 8),
        (["YES", "NO", "NA"], ["YES", "NO", None]),
    ],
)
def test_spellings_of_one_value(column, typed, meant):
    assert column(typed) == meant


@pytest.mark.parametrize(
    "typed",
    [
        ["AA", "Aa", "aa"],
        ["AaBb", "AABB", "aabb", "Aabb"],
        ["AAA", "Aaa", "BBB", "bbb"],
        ["A", "a", "B"],
        ["none", "some", "None of it"],
        ["None", "Mild"],
        ["TRUE", "FALSE"],
        ["007", "120", "7"],
        ["EU", "NA", "AS"],
        ["NA", "EU", "APAC", "LATAM"],
        ["Na", "Mg", "Nan"],
        ["3G", "4G", "5G"],
        ["10-19", "20-29", ">=30"],
        ["（高）", "（低）"],
        ["R&D <5", "<b>", "C:\\new\\", "a:b", "node", "cost_$_per_$", "_x", "#let", "</script>", "&lt;"],
    ],
)
def test_kept_as_typed(column, typed):
    assert column(typed) == typed


@pytest.mark.parametrize(
    ("typed", "delimiter", "meant"),
    [
        (["1,234.5", "12", "1,000,000"], ",", [1234.5, 12, 1e6]),
        (["1,200", "950"], ",", [1200, 950]),
        (["1,200", "950"], "\t", [1200, 950]),
        (["1.234,5", "12", "2.000"], ";", [1234.5, 12, 2000]),
        (["1 234,5", "1\xa0000", "1'500"], ";", [1234.5, 1000, 1500]),
        (["1,234", "2,500"], ";", [1.234, 2.5]),
        (["0.697", "1.234"], ";", [0.697, 1.234]),
        (["12,34,567", "5"], ",", [1234567, 5]),
        (["１２３", "４．５", "−2"], ",", [123, 4.5, -2]),
        (["(5)", "7-", "+3", "1e-5", ".5"], ",", [-5, -7, 3, 1e-5, 0.5]),
        (["$1,200", "-$5", "$0.50"], ",", [1200, -5, 0.5]),
        (["45%", "5 %"], ",", [45, 5]),
        (["175cm", "180 cm", "169"], ",", [175, 180, 169]),
        (["1", "?", "NA", "", "nan", "#VALUE!"], ",", [1, *[None] * 5]),
        (["0.1234567890123456789", "22485"], ",", [0.1234567890123456789, 22485]),
    ],
)
def test_numbers(column, typed, delimiter, meant):
    assert column(typed, delimiter) == meant


def test_a_mark_that_could_be_either(column, read):
    with pytest.raises(TableError, match=r"'1.234' in row 2, column 'v'.* 1.234 or 1234.*decimal='\.' or decimal=','"):
        column(["1.234", "950"], ";")
    assert column(["1.234", "950"], ";", decimal=",") == [1234, 950]
    assert column(["1.234", "950"], ";", decimal=".") == [1.234, 950]
    assert read("a;b\n1.234;0,5\n950;2\n")["a"] == [1234, 950]


def test_a_stray_word_is_named_with_what_settles_it(column):
    typed = ["1.5", "2", "about 3", "4"]
    with pytest.raises(
        TableError, match=r"'about 3' in row 4, column 'v'.*missing='about 3'.*numeric='v'.*categorical='v'"
    ):
        column(typed)
    assert column(typed, missing=["about 3"]) == column(typed, numeric="v") == [1.5, 2, None, 4]
    assert column(typed, categorical="V") == typed


@pytest.mark.parametrize(
    "typed",
    [
        ["5 kg", "7 kg", "300 mg"],
        [*map(str, range(30)), *["unknown"] * 50],
        [*map(str, range(700)), "l2"],
        [*["1", "2"] * 20, "two"],
    ],
)
def test_numbers_never_quietly_become_categories(column, typed):
    with pytest.raises(TableError, match="is not a number"):
        column(typed)


def test_levels_that_mix_numbers_and_words(column, notes):
    assert column(["2", "4", "more"] * 4) == ["2", "4", "more"] * 4
    assert "as categories" in notes.text


def test_missing_replaces_the_usual_markers(column):
    assert column(["a", "NA", "?", "-", ""], missing="-") == ["a", "NA", "?", None, None]
    assert column(["5", "-999", "-999.0"], missing=[-999]) == [5, None, None]


def test_infinity_is_refused(column):
    with pytest.raises(TableError, match=r"row 3, column 'v' .* infinite.*missing='-inf'"):
        column(["1", "-inf", "2"])
    assert column(["1", "-inf", "2"], missing="-inf") == [1, None, 2]


@pytest.mark.parametrize(
    "typed",
    [
        ["2024-01-31", "2023-12-02"],
        ["2024/1/31", "2023/12/2"],
        ["31/01/2024", "02/12/2023"],
        ["1/31/24", "12/2/23"],
        ["31.01.2024", "2.12.2023"],
        ["31 Jan 2024", "December 2, 2023"],
        ["2024年1月31日", "2023年12月2日"],
        ["2024-01-31T05:30:00+05:30", "2023-12-02 00:00:00Z"],
        ["1/31/2024 12:00 AM", "12/2/2023 0:00"],
    ],
)
def test_dates(column, typed):
    assert column(typed) == ["2024-01-31", "2023-12-02"]


def test_day_or_month_first(column):
    typed = ["01/01/2024", "01/02/2024"]
    with pytest.raises(TableError, match=r"'01/02/2024' in row 3, column 'v'.*date_order='dmy'"):
        column(typed)
    assert column(typed, date_order="dmy")[1] == "2024-02-01"
    assert column(typed, date_order="mdy")[1] == "2024-01-02"
    with pytest.raises(TableError, match="month first, and others the day"):
        column(["31/01/2024", "01/31/2024"])


def test_a_date_that_does_not_exist(column):
    with pytest.raises(TableError, match=r"'2023-02-30' in row 4.* not a date"):
        column(["2023-01-01", "2023-01-02", "2023-02-30"])


def test_names_in_options_match_loosely_where_that_is_safe(read):
    text = "Petal Length,aa,AA\n1,2,3\n4,5,6\n"
    assert read(text, categorical="petal_length", ignore="AA") == {"Petal Length": ["1", "4"], "aa": [2, 5]}
    with pytest.raises(TableError, match="'Aa' could be column 2 or 3"):
        read(text, ignore="Aa")
    with pytest.raises(TableError, match=r"no column 'petal'.*'Petal Length'"):
        read(text, ignore="petal")


@pytest.mark.parametrize("options", [{"colour": 1}, {"decimal": ";"}, {"skip": -1}, {"delimiter": "ab"}])
def test_bad_options(options):
    with pytest.raises(OptionError, match=next(iter(options))):
        treeviz.fit(io.StringIO("a,b\n1,2\n"), **options)
