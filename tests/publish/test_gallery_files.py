"""Which files of a folder become entries, and which damage to a site's own files a build mends."""

import shutil

import pytest
import xgboost

import treeviz
from tests.publish.test_gallery import write_toml
from treeviz.publish.gallery import build

RPART = """n= 10

node), split, n, loss, yval, (yprob)
      * denotes terminal node

1) root 10 4 no (0.6000000 0.4000000)
  2) age< 40 6 0 no (1.0000000 0.0000000) *
  3) age>=40 4 0 yes (0.0000000 1.0000000) *
"""
EXPORT_TEXT = "|--- age <= 40.00\n|   |--- class: no\n|--- age >  40.00\n|   |--- class: yes\n"
PMML = """<PMML version="4.4" xmlns="http://www.dmg.org/PMML-4_4"><Header/><DataDictionary>
<DataField name="age" optype="continuous" dataType="double"/>
<DataField name="y" optype="categorical" dataType="string"/>
</DataDictionary><TreeModel functionName="classification">
<MiningSchema><MiningField name="age"/><MiningField name="y" usageType="target"/></MiningSchema><Node score="no"><True/>
<Node score="no"><SimplePredicate field="age" operator="lessOrEqual" value="40"/></Node>
<Node score="yes"><SimplePredicate field="age" operator="greaterThan" value="40"/></Node></Node></TreeModel></PMML>
"""


def test_models_of_every_kind_are_found_and_other_files_are_not(cli, tmp_path, tennis, data):
    folder = tmp_path / "trees"
    folder.mkdir()
    booster = xgboost.train({"max_depth": 1}, xgboost.DMatrix([[0], [1], [2], [3]], [0, 0, 9, 9]), 1)
    for name in ("binary.ubj", "unmarked.model"):
        (folder / name).write_bytes(booster.save_raw("ubj"))
    booster.dump_model(folder / "dump.txt")
    texts = {"rpart.txt": RPART, "printed.txt": EXPORT_TEXT, "standard.pmml": PMML, "spss.xml": PMML}
    texts |= {"README.txt": "Our trees.\n", "pom.xml": "<project/>", "table.txt": (data / "tennis.csv").read_text()}
    texts |= {"shown.txt": treeviz.show(tennis), "old.pkl": ""}
    for name, text in texts.items():
        (folder / name).write_text(text, "utf-8")
    done = cli("gallery", folder, "-o", "site")
    pages = {page.parent.name for page in tmp_path.glob("site/*/index.html")}
    assert (done.code, pages) == (0, {"binary", "unmarked", "dump", "rpart", "printed", "standard", "spss"})
    assert "skipped shown.txt: it is a figure that treeviz drew" in done.err
    assert "skipped 'old.pkl': a gallery opens no pickle" in done.err


def test_a_printed_tree_that_is_damaged_fails_and_is_not_passed_over(tmp_path, tennis):
    tennis.save(tmp_path / "tennis.json")
    (tmp_path / "rpart.txt").write_text(RPART.rpartition("  3)")[0])
    assert list(build(tmp_path, tmp_path / "site").failed) == ["rpart"]


@pytest.mark.parametrize("name", ["shop.csv", "shop.sav", "shop.dta"])
def test_a_folder_of_tables_is_told_how_to_learn_from_them(cli, tmp_path, name):
    (tmp_path / name).touch()
    assert f"to learn from '{name}', name each as the `table`" in cli("gallery", ".", "-o", "site").err


@pytest.fixture(scope="module")
def published(tmp_path_factory, tennis):
    folder = tmp_path_factory.mktemp("published")
    tennis.save(folder / "tennis.json")
    write_toml(folder, 'model = "tennis.json"')
    build(folder, folder / "site")
    return folder


@pytest.fixture
def site(published, tmp_path):
    return shutil.copytree(published, tmp_path / "copy") / "site"


@pytest.mark.parametrize(
    ("name", "left", "force"),
    [
        ("tennis/tennis.pdf", 0, False),
        ("tennis/tennis.png", 5000, True),
        ("tennis/index.html", 0, False),
        ("index.html", 0, False),
    ],
)
def test_a_file_that_was_cut_short_is_mended(site, name, left, force):
    whole = (site / name).read_bytes()
    (site / name).write_bytes(whole[:left])
    assert build(site.parent, site, force=force).failed == {}
    assert (site / name).read_bytes() == whole


def test_a_text_whose_last_lines_were_deleted_has_been_edited(site):
    path = site / "tennis/tennis.txt"
    path.write_bytes(b"".join(path.read_bytes().splitlines(True)[:3]))
    assert "has been edited" in build(site.parent, site, force=True).failed["tennis"]


def test_line_ends_that_git_changed_on_windows_are_no_edit(site):
    for path in site.rglob("*.*"):
        if path.suffix not in (".png", ".pdf"):
            path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    write_toml(site.parent, 'model = "tennis.json"\nname = "renamed"')
    assert build(site.parent, site).failed == {}
    assert not (site / "tennis").exists()


def test_a_windows_path_in_double_quotes_is_told_its_mend(cli, tmp_path):
    write_toml(tmp_path, r'table = "data\iris.csv"')
    assert "write a path with / in place of \\" in cli("gallery", ".", "-o", "site").err
