"""A file holds what its name says, and no input is lost."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import treeviz


def test_save_writes_the_format_that_is_named(tennis, tmp_path):
    tennis.save(tmp_path / "x.pdf")
    tennis.save(tmp_path / "x.model")
    assert (tmp_path / "x.pdf").read_bytes().startswith(b"%PDF")
    assert treeviz.load(tmp_path / "x.model") == tennis
    with pytest.raises(treeviz.TreevizError, match="would mislead"):
        tennis.save(tmp_path / "x.odt")


@pytest.mark.parametrize("name", ["in.csv", "in.txt", "in.data"])
def test_a_tree_does_not_overwrite_its_table(data, tmp_path, name):
    table = shutil.copy(data / "tennis.csv", tmp_path / name)
    for write in (treeviz.Tree.save, treeviz.render):
        with pytest.raises(treeviz.TreevizError):
            write(treeviz.fit(table), table)
    assert table.read_bytes() == (data / "tennis.csv").read_bytes()


def test_a_model_may_be_saved_over_itself_but_not_over_its_source(model, tennis, tmp_path):
    treeviz.load(model).save(model)
    assert treeviz.load(model) == tennis
    (tmp_path / "own.json").write_text('{"a": {"x": "p", "y": "q"}}')
    with pytest.raises(treeviz.TreevizError, match="is an input"):
        treeviz.load(tmp_path / "own.json").save(tmp_path / "own.json")


def test_standard_input_is_an_input(data, tmp_path):
    table = shutil.copy(data / "tennis.csv", tmp_path / "t.txt")
    with table.open() as file:
        done = subprocess.run(
            [sys.executable, "-m", "treeviz", "fit", "-", "-o", table], stdin=file, capture_output=True
        )
    assert (done.returncode, table.read_bytes()) == (1, (data / "tennis.csv").read_bytes())


@pytest.mark.parametrize("name", ["r.docx", "r.pdf", "r.xlsx", "r.json"])
def test_text_is_not_written_under_another_format_s_name(cli, model, name):
    assert (cli("show", model, "-o", name).code, Path(name).exists()) == (1, False)


def test_dot_text_is_a_source_and_not_a_path(tmp_path):
    from sklearn.tree import DecisionTreeClassifier, export_graphviz

    text = export_graphviz(DecisionTreeClassifier().fit([[0], [1], [2], [3]], [0, 1, 0, 1]))
    assert treeviz.render(text, tmp_path / "x.pdf").read_bytes().startswith(b"%PDF")
