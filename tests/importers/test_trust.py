"""Only the flag or the keyword opens a pickle."""

import pickle
from pathlib import Path

import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier
from sphinx.cmd.build import build_main

import treeviz
from treeviz.errors import ModelError
from treeviz.options.declarations import declared

COMMANDS = [
    "render m.pkl -o t.svg",
    "show m.pkl",
    "predict m.pkl t.csv",
    "score m.pkl t.csv",
    "explain m.pkl --data t.csv",
    "compare m.pkl m.pkl",
    "chart importances m.pkl -o c.svg",
    "fit t.csv --mimic m.pkl",
]


class Marking:
    """Unpickling this makes an empty file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.fixture
def mark(tmp_path):
    table = pd.DataFrame({"size": [1.5, 2.5, 7.5, 8.5], "kind": list("aabb")})
    table.to_csv(tmp_path / "t.csv", index=False)
    model = DecisionTreeClassifier().fit(table[["size"]], table.kind)
    model.mark = Marking(tmp_path / "opened")
    (tmp_path / "m.pkl").write_bytes(pickle.dumps(model))
    return tmp_path / "opened"


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_needs_the_flag(cli, mark, command):
    refused = cli(*command.split())
    assert refused.code == 1
    assert "add --trust-pickle" in refused.err
    assert not mark.exists()
    trusted = cli(*command.split(), "--trust-pickle")
    assert trusted.code == 0, trusted.err
    assert mark.exists()


def test_each_function_that_opens_a_model_takes_the_keyword(mark):
    functions = [own for name in treeviz.__all__ if hasattr(own := getattr(treeviz, name), "__wrapped__")]
    opening = [own for own in functions if declared(own).keys() & {"source", "first", "path", "estimator", "mimic"}]
    assert len(opening) > 10
    assert all("trust_pickle" in declared(own) for own in opening)
    with pytest.raises(ModelError, match="trust_pickle=True"):
        treeviz.load(mark.with_name("m.pkl"), trust_pickle=False)
    assert treeviz.load(mark.with_name("m.pkl"), trust_pickle=True).classes == ["a", "b"]


@pytest.mark.parametrize("key", ["trust_pickle", "trust-pickle"])
def test_a_style_file_cannot_trust(cli, mark, key):
    Path("style.toml").write_text(f"{key} = true\n")
    assert cli("render", "m.pkl", "-o", "t.svg", "--style", "style.toml").code
    assert not mark.exists()


@pytest.mark.parametrize(
    "text",
    [
        '[[entry]]\nmodel = "m.pkl"\ntrust_pickle = true',
        '[defaults]\ntrust-pickle = true\n[[entry]]\nmodel = "m.pkl"',
        '[[entry]]\nmodel = "m.pkl"\nexplain = true\ndata = "t.csv"\ntrust_pickle = true',
        '[[entry]]\ncompare = ["m.pkl", "m.pkl"]\ntrust_pickle = true',
        '[[entry]]\ntable = "t.csv"\nmimic = "m.pkl"\ntrust_pickle = true',
        '[[entry]]\ntable = "t.csv"\ncompare = [{mimic = "m.pkl", trust_pickle = true}, {}]',
    ],
)
def test_a_gallery_cannot_trust(cli, mark, text):
    Path("gallery.toml").write_text(text)
    assert cli("gallery", ".", "-o", "site").code
    assert not mark.exists()


@pytest.mark.parametrize(("field", "usual"), [("   :trust-pickle:\n", {}), ("", {"trust_pickle": True})])
def test_sphinx_cannot_trust(mark, field, usual):
    top, log = mark.parent, mark.with_name("log.txt")
    (top / "conf.py").write_text(f'extensions = ["treeviz.sphinx"]\ntreeviz_options = {usual}\n')
    (top / "index.rst").write_text(f"T\n=\n\n.. treeviz:: m.pkl\n{field}")
    build_main(["-q", "-w", str(log), str(top), str(top / "out")])
    assert "trust" in log.read_text()
    assert not mark.exists()
