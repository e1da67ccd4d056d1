"""A table gives the same columns however it was saved."""

import bz2
import gzip
import io
import lzma
import sys
import zipfile

import pytest

import treeviz
from treeviz.errors import OptionError, TableError

pytestmark = pytest.mark.usefixtures("either_reader")

CLEAN = "town,size,price,sold\nGenève,120,1.5,yes\nBern,80,2.25,no\nGenève,95,3,no\nBern,60,4.5,yes\n"
WANTED = {
    "town": ["Genève", "Bern", "Genève", "Bern"],
    "size": [120, 80, 95, 60],
    "price": [1.5, 2.25, 3, 4.5],
    "sold": ["yes", "no", "no", "yes"],
}
LINES = CLEAN.splitlines()
HEADLESS = "\n".join(LINES[1:])

SAVED = {
    "clean": CLEAN,
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 without a BOM": CLEAN.encode("utf-16-le"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "DOS end of file": CLEAN + "\x1a",
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", " "),
    "aligned with spaces": "\n".join("".join(cell.rjust(9) for cell in line.split(",")) + " " for line in LINES),
    "aligned with tabs": CLEAN.replace("Bern,", "Bern,,").replace(",", "\t"),
    "spaces under a title": "Houses sold in the spring\n" + CLEAN.replace(",", " "),
    "full-width commas": CLEAN.replace(",", "，"),
    "Markdown": "\n".join(f"| {line.replace(',', ' | ')} |" for line in [LINES[0], ":--,--:,---,---", *LINES[1:]]),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "space after the comma": CLEAN.replace(",", ", "),
    "spaces round the comma": CLEAN.replace(",", " , "),
    "all quoted": "\n".join('"' + line.replace(",", '","') + '"' for line in LINES),
    "all quoted, with spaces": "\n".join('"' + line.replace(",", '", "') + '"' for line in LINES),
    "title": "Houses\n\n" + CLEAN,
    "padded title": "Houses,,,\n,,,\n" + CLEAN,
    "title with a comma": "Houses, 2024\n" + CLEAN,
    "export details": "# Exported: today\n# By: me, myself\nRows:,4,,\n" + CLEAN,
    "group names": "Where,What,,Result\n" + CLEAN,
    "code fence": f"```csv\n{CLEAN}```\n",
    "empty rows": CLEAN.replace("\nBern", "\n\n   \n,,,\nBern") + ",,,\n\n",
    "empty columns": "\n".join("," + line.replace(",", ",,", 1) for line in LINES),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators under the header": CLEAN.replace("s\n", "s,\n").replace("o\n", "o,\n"),
    "trailing separator in the header": CLEAN.replace("\n", ",\n", 1),
    "index": "\n".join(f"{index - 1 if index else ''},{line}" for index, line in enumerate(LINES)),
    "R row names": "\n".join((f'"{i}" ' if i else "") + line.replace(",", " ") for i, line in enumerate(LINES)),
    "NumPy header": "# " + CLEAN,
    "totals": CLEAN + "Total,355,11.25,\n",
    "totals and means": CLEAN + "合计,355,11.25,\nAverage,88.75,2.81,\n",
    "unlabelled totals": CLEAN + ",355,11.25,\n",
    "source note": CLEAN + "Source: the registry\n",
    "padded note": CLEAN + ",,,\nPrices in millions,,,\n",
    "header again": "\n".join([*LINES[:3], LINES[0], *LINES[3:]]),
    "remark beside the table": "\n".join(line + (",,check" if i == 2 else ",,") for i, line in enumerate(LINES)),
}


@pytest.mark.parametrize("way", SAVED)
def test_same_table(read, way):
    assert read(SAVED[way]) == WANTED


@pytest.mark.parametrize("way", ["single quotes", "gzip", "bzip2", "xz", "zip"])
def test_same_table_quoted_or_packed(read, way):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as packing:
        packing.writestr("houses.csv", CLEAN)
    packers = {"gzip": gzip.compress, "bzip2": bz2.compress, "xz": lzma.compress, "zip": lambda _: archive.getvalue()}
    quoted = "\n".join("'" + line.replace(",", "','") + "'" for line in LINES)
    assert read(packers[way](CLEAN.encode()) if way in packers else quoted) == WANTED


def test_a_damaged_archive(read):
    with pytest.raises(TableError, match="cannot be unpacked"):
        read(gzip.compress(CLEAN.encode())[:-20])


def test_windows_1252(read):
    towns = ["Genève", "Zürich", "Orléans", "Besançon"]
    assert read(("town,n\n" + "".join(f"{town},1\n" for town in towns)).encode("cp1252"))["town"] == towns


def test_a_guessed_encoding_is_announced_and_can_be_named(read, notes):
    """One accented word could be in several code pages."""
    read(CLEAN.encode("cp1252"))
    assert "encoding=... names another" in notes.text
    assert read(CLEAN.encode("cp1252"), encoding="cp1252") == WANTED


def test_gbk_gives_the_same_tree(saved, data):
    text = (data / "glasses.csv").read_text("utf-8")
    assert treeviz.fit(saved(text.encode("gbk"))) == treeviz.fit(data / "glasses.csv")


@pytest.mark.parametrize("words", [["男", "女"], ["男性", "女性"], ["是", "否"]])
def test_gbk_with_only_two_chinese_words(read, words):
    assert read(("age,label\n" + "22,{}\n38,{}\n".format(*words) * 200).encode("gbk"))["label"][:2] == words


def test_an_accent_on_the_last_line_of_a_long_file(read):
    assert read(("a,b\n" + "x,1\n" * 70_000 + "é,2\n").encode("cp1252"))["a"][-1] == "é"


def test_encoding_can_be_named(read):
    text = "город,n\nМосква,1\n".encode("cp1251")
    assert read(text, encoding="cp1251") == {"город": ["Москва"], "n": [1]}
    with pytest.raises(TableError, match="encoding="):
        read(text, encoding="utf-8")
    with pytest.raises(OptionError, match="no encoding 'klingon'"):
        read(text, encoding="klingon")


def test_standard_input_and_open_files(read, monkeypatch):
    assert read(io.StringIO(CLEAN)) == WANTED
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode("utf-16"))))
    assert treeviz.fit("-").root.samples == 4


def test_the_classic_lenses_file_has_no_header(saved, data, notes):
    rows = (data / "lenses.csv").read_text().replace("none", "no lenses").replace(",", "\t").split("\n", 1)[1]
    path = saved(rows, "lenses.txt")
    tree = treeviz.fit(path, algorithm="id3")
    assert (tree.root.samples, tree.root.feature, tree.root.counts["no lenses"]) == (24, "x3", 15)
    assert "looks like data" in notes.text and "names=" in notes.text
    named = treeviz.fit(path, algorithm="id3", names=["age", "prescript", "astigmatic", "tearRate", "lenses"])
    assert (named.root.samples, named.root.feature, named.target) == (24, "tearRate", "lenses")
    assert list(named.predict(path)) == [line.split("\t")[-1] for line in rows.splitlines()]


def test_names_fill_in_for_a_header_or_replace_it(read):
    assert read(HEADLESS, names=list(WANTED)) == WANTED
    assert read(CLEAN.replace("size", "town"), names=list(WANTED)) == WANTED
    with pytest.raises(TableError, match=r"2 names, and .* has 4 columns"):
        read(HEADLESS, names=["a", "b"])


def test_years_can_head_columns(read):
    assert list(read("country,2019,2020,rich\nA,5,6,y\nB,7,8,n\nC,1,2,n\n")) == ["country", "2019", "2020", "rich"]


def test_a_doubtful_first_row_is_asked_about(read):
    text = "0,1,2\n5,3,8\n4,4,9\n"
    with pytest.raises(TableError, match=r"row 1 .* header or data.*header=True"):
        read(text)
    assert read(text, header=True)["2"] == [8, 9]
    assert read(text, header=False)["x2"] == [2, 8, 9]


def test_skip_counts_rows_of_the_file(read):
    assert read("a,b,c,d\n\n" + CLEAN, skip=2) == WANTED


def test_ragged_rows_are_named(read):
    short, long = CLEAN.replace("80,2.25,no", "80"), CLEAN.replace("2.25", "2,25")
    with pytest.raises(TableError, match=r"row 3 .* 2 cells for 4 .*'price'.*ragged='pad'"):
        read(short)
    with pytest.raises(TableError, match=r"row 3 .* 5 cells for 4 .*'sold'.*ragged='skip'"):
        read(long, ragged="pad")
    assert read(short, ragged="pad")["price"] == [1.5, None, 3, 4.5]
    assert read(long, ragged="skip")["size"] == [120, 95, 60]


def test_a_file_cut_off_in_its_last_row_is_not_a_note(read):
    with pytest.raises(TableError, match="row 6 "):
        read(CLEAN + "Gen")


def test_an_open_quote_loses_no_rows(read):
    with pytest.raises(TableError, match=r"row 2 .* quote"):
        read(CLEAN.replace("1.5,yes", '1.5,"yes'))
    assert read('a,b\n5" disk,1\n"two\nlines",2\n3" disk,3\n')["a"] == ['5" disk', "two lines", '3" disk']


def test_duplicate_names_are_numbered_as_in_pandas(read):
    assert list(read(CLEAN.replace("size", "town ")))[:2] == ["town", "town.1"]


def test_a_company_called_total_is_kept(read):
    assert read("firm,staff\nShell,90\nBP,70\nEni,30\nTotal,100\n")["staff"] == [90, 70, 30, 100]


def test_rows_that_start_with_a_hash_are_data(read):
    assert read("colour,n\n#fff,1\n#000,2\n#let,3\n")["colour"] == ["#fff", "#000", "#let"]


def test_one_column_may_hold_phrases(read):
    assert read("sky\nvery sunny\nrain\nlight rain\n") == {"sky": ["very sunny", "rain", "light rain"]}


@pytest.mark.parametrize(("content", "cause"), [("", "is empty"), (" \n,,\n", "is empty"), ("a,b\n", "no rows")])
def test_nothing_to_read(read, content, cause):
    with pytest.raises(TableError, match=cause):
        read(content)


def test_a_picture_is_not_a_table(read):
    with pytest.raises(TableError, match="not text"):
        read(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\xff\xfe\x81")
