"""SPSS, Stata and SAS tables: one survey as R's haven wrote it, and files made here for single cases."""

import gzip
import io
import random
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import treeviz
from treeviz.errors import TableError
from treeviz.options.reading import Reading
from treeviz.tables import statistical
from treeviz.tables.sources import open_table

FILES = Path(__file__).parent / "fixtures"
AGES = ["23", "35", "", "41", "58", "62", "", "19", "33", "47", "51", ""]
TOWNS = ["北京", "Köln", "北京", "", "Köln", "北京", "Köln", "", "北京", "Köln", "北京", "Köln"]
SEXES = ["male", "female", "female", "male", "female", "male", "male", "female", "", "male", "female", "female"]


def opened(source, **options):
    return {column.name: column for column in open_table(source, Reading(**options)).columns}


def texts(column):
    return [column.text_at(row) for row in range(len(column.values))]


@pytest.mark.parametrize("ending", ["sav", "zsav", "dta", "xpt", "sas7bdat"])
def test_declared_missing_values_are_missing_and_labels_are_categories(ending):
    columns = opened(FILES / f"survey.{ending}")
    assert (texts(columns["age"]), texts(columns["town"])) == (AGES, TOWNS)
    assert texts(columns["seen"])[2] == "2024-02-01"
    # Only the ends of the scale have labels.
    assert texts(columns["trust"])[:5] == list("12345")
    if ending in ("xpt", "sas7bdat"):
        assert texts(columns["sex"])[7:9] == ["2", ""]
    else:
        assert texts(columns["sex"]) == SEXES
        assert columns["mood"].cells == ["low", "fair", "high"]
        assert columns["mood"].ordered == (ending != "dta")


def test_options_choose_between_codes_and_labels(caplog):
    columns = opened(FILES / "survey.sav", numeric=("sex",), categorical=("trust",), missing=("2",))
    assert texts(columns["sex"])[:2] == ["1", "2"]
    assert texts(columns["trust"])[:5] == ["not at all", "", "3", "4", "fully"]
    assert not caplog.text
    opened(FILES / "survey.sav")
    assert "read 'trust' as numbers, since only some values have labels" in caplog.text


def test_a_tree_learned_from_spss_answers_for_stata():
    tree = treeviz.fit(FILES / "survey.sav", algorithm="id3", ignore=["age", "mood", "trust", "town", "seen"])
    assert tree.target == "bought" and {child.branch for child in tree.root.children} == {"male", "female"}
    assert list(tree.predict(FILES / "survey.dta"))[:2] == ["没买", "买了"]


@pytest.mark.parametrize("branches", [{"1": 0, "2": 1}, {"<= 1.5": 0, "> 1.5": 1}, {"male": 0, "female": 1}])
def test_a_tree_gets_the_codes_or_the_labels_that_it_tests(branches):
    counted = treeviz.recount({"sex": branches}, FILES / "survey.sav", target="bought")
    assert [child.counts for child in counted.root.children] == [{0: 5, 1: 0}, {0: 0, 1: 6}]


def test_a_packed_file_and_a_stream():
    packed = io.BytesIO(gzip.compress((FILES / "survey.sav").read_bytes()))
    assert texts(opened(packed, names=tuple("abcdefg"))["a"]) == SEXES


def test_two_codes_with_one_label_stay_apart(tmp_path):
    labels = {"x": {1: "other", 2: "own", 3: "other"}}
    pyreadstat.write_sav(pd.DataFrame({"x": [3.0, 2, 1]}), tmp_path / "t.sav", variable_value_labels=labels)
    assert texts(opened(tmp_path / "t.sav")["x"]) == ["other (3)", "own", "other (1)"]


def test_a_portable_file(tmp_path):
    pyreadstat.write_por(pd.DataFrame({"SIZE": [1.5, 2], "KIND": ["a", "b"]}), tmp_path / "t.por")
    assert {name: texts(own) for name, own in opened(tmp_path / "t.por").items()} == {
        "SIZE": ["1.5", "2"],
        "KIND": ["a", "b"],
    }


def test_statas_floats_are_the_decimals_that_were_typed(tmp_path):
    frame = pd.DataFrame({"x": np.float32([0.1, 0.3, 0.7, 0.9]), "y": list("aabb")})
    frame.to_stata(tmp_path / "t.dta", write_index=False)
    assert "≤ 0.3 " in str(treeviz.fit(tmp_path / "t.dta"))


def test_an_old_stata_file_does_not_name_its_encoding(tmp_path, caplog):
    cities = ["北京市朝阳区", "上海市浦东新区", "广州市天河区"]
    frame = pd.DataFrame({"city": [city.encode("gbk").decode("latin-1") for city in cities]})
    frame.to_stata(tmp_path / "t.dta", write_index=False, version=114)
    assert texts(opened(tmp_path / "t.dta")["city"]) == cities
    assert "as in '北京市朝阳区'" in caplog.text
    assert texts(opened(tmp_path / "t.dta", encoding="latin-1")["city"]) == list(frame.city)


def test_spss_weights_are_reported(caplog):
    data = bytearray((FILES / "survey.sav").read_bytes())
    data[76] = 4
    opened(io.BytesIO(data))
    assert "SPSS weighs the rows" in caplog.text


@pytest.mark.parametrize("name", ["coded", "formats"])
def test_sas_keeps_its_labels_in_a_catalogue_beside_the_table(name, tmp_path):
    (tmp_path / "coded.sas7bdat").write_bytes(gzip.decompress((FILES / "coded.sas7bdat.gz").read_bytes()))
    (tmp_path / f"{name}.sas7bcat").write_bytes(gzip.decompress((FILES / "coded.sas7bcat.gz").read_bytes()))
    assert texts(opened(tmp_path / "coded.sas7bdat")["sex"]) == ["female", "male", "female"]


def test_a_catalogue_that_cannot_be_read_is_named(tmp_path):
    shutil.copy(FILES / "survey.sas7bdat", tmp_path)
    (tmp_path / "formats.sas7bcat").write_bytes(b"none")
    with pytest.raises(TableError, match=r"formats\.sas7bcat cannot be read"):
        opened(tmp_path / "survey.sas7bdat")


@pytest.mark.parametrize("ending", ["sav", "xpt"])
def test_too_many_cells_are_refused(ending, monkeypatch):
    monkeypatch.setattr(statistical, "MAX_PARSED_CELLS", 50)
    with pytest.raises(TableError, match="more than the 50 cells"):
        opened(FILES / f"survey.{ending}")


@pytest.mark.parametrize("script", ["import os; os._exit(139)", "import time; time.sleep(60)"])
def test_a_reader_that_dies_or_hangs_gives_one_line(script, tmp_path, monkeypatch):
    (tmp_path / "reader.py").write_text(script)
    monkeypatch.setattr(statistical, "SCRIPT", tmp_path / "reader.py")
    monkeypatch.setattr(statistical, "SECONDS", 0.2)
    with pytest.raises(TableError, match="it is damaged"):
        opened(FILES / "survey.sav")


@pytest.mark.parametrize("ending", ["sav", "zsav", "dta", "xpt", "sas7bdat"])
def test_damaged_files(ending, tries=3):
    whole = (FILES / f"survey.{ending}").read_bytes()
    pick = random.Random(ending)
    places = [at for at in range(40, len(whole)) if any(whole[at - 4 : at + 4])]
    for attempt in range(tries):
        data = bytearray(whole if attempt else whole[: pick.choice(places)])
        for place in pick.sample(places, 3):
            data[place : place + 1] = [pick.choice([0, 127, 255, pick.randrange(256)])]
        try:
            assert str(treeviz.fit(io.BytesIO(data)))
        except treeviz.TreevizError as error:
            assert "\n" not in str(error)


@pytest.mark.parametrize("start", [b"X\n\0\0\0\x03", b"RDX3\nX\n\0\0\0\x03"])
def test_rs_own_files_are_named(start, tmp_path):
    (tmp_path / "fit.rds").write_bytes(gzip.compress(start + bytes(100)))
    with pytest.raises(TableError, match=r"R's own format.*write\.csv"):
        treeviz.fit(tmp_path / "fit.rds")
    with pytest.raises(treeviz.TreevizError, match=r"R's own format.*capture\.output"):
        treeviz.load(tmp_path / "fit.rds", trust_pickle=True)


def test_names_may_leave_out_the_last_column_as_the_id3_tutorials_do(caplog):
    rows = [[1, 1, "yes"], [1, 1, "yes"], [1, 0, "no"], [0, 1, "no"], [0, 1, "no"]]
    tree = treeviz.fit(rows, names=["no surfacing", "flippers"], algorithm="id3")
    assert (tree.features, tree.target) == (["no surfacing", "flippers"], "class")
    assert list(tree.predict(rows, names=["no surfacing", "flippers"])) == [row[-1] for row in rows]
    with pytest.raises(TableError, match="gives 1 names"):
        treeviz.fit(rows, names=["flippers"])
    # With y apart, every column is a feature.
    with pytest.raises(TableError, match="gives 2 names"):
        treeviz.fit(rows, list("aabab"), names=["no surfacing", "flippers"])
