"""An option changes the output or is reported, and never both. `audit.py` has the trials, and can run them all."""

from contextlib import chdir

import pytest

import treeviz
from tests.options import audit
from tests.publish.test_gallery import write_toml
from tests.publish.test_sphinx import project as project
from tests.publish.test_sphinx import sphinx, write
from treeviz.charts.kinds import KINDS
from treeviz.publish.gallery import build

TARGETS = audit.targets()
# These have nothing to act on in the trials: a CSV file has no sheets, and a model has settled its columns' types.
READING = {"sheet", "date_order", "categorical", "numeric"}
# These name something, and no output reports that it does not show that very thing.
NAMING = {"captions", "rename", "unit"}
EVERY = audit.TRIALS.keys() - READING - NAMING
OF_FIGURES = {"root", "width", "colors", "node_ids", "test", "cv", "seed", "digits", "steps", "note"}
OF_EVIDENCE = {"refits", "top", "test", "cv", "bins"}
TRIED = {
    **{f"render MODEL -o out.{kind}": EVERY for kind in ("pdf", "svg", "dot", "json")},
    **{f"chart {kind} MODEL --data TABLE -o out.svg": EVERY for kind in KINDS},
    **{f"chart {kind} MODEL --data TABLE -o out.svg": OF_EVIDENCE for kind in ("stability", "depth", "survival")},
    "edit MODEL --data TABLE --cut 1": {"split", "grow", "max_depth", "alpha", "class_weight", "weights", "digits"},
    "chart importances MODEL -o out.svg": audit.TRIALS.keys() - {"captions"},
    "data TABLE -o out.html": EVERY,
    "show MODEL --as python": EVERY - {"data"},
    "explain MODEL --data TABLE -o out.txt": {"stats"},
    'entry table = "TABLE"': {"cv", "note"},
    'entry table = "TABLE", leaf_table = true': OF_FIGURES - {"digits"},
    'entry table = "TABLE", chart = "pruning"': {"test", "seed", "colors"},
    'entry table = "TABLE", compare = ["MODEL", "stump.json"]': {"algorithm", "test", "root"},
    "directive TABLE": OF_FIGURES,
    "directive TABLE :leaf-table:": OF_FIGURES - {"digits"},
    "directive TABLE :chart: regions": OF_FIGURES,
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    with chdir(folder := tmp_path_factory.mktemp("audit")):
        audit.prepare()
    return folder


def test_every_option_has_a_trial():
    assert {name for target in TARGETS.values() for name in target.options} - audit.UNTRIED == audit.TRIALS.keys()


@pytest.mark.parametrize("name", TRIED)
def test_an_option_is_applied_or_reported(folder, name):
    with chdir(folder):
        assert audit.faults(TARGETS[name], TRIED[name]) == []


def test_the_reports_name_the_option_and_the_reason(cli, model, data):
    assert "--colors has no effect on the importances chart" in cli("chart", "importances", model, "--colors=red").err
    path = ["render", model, "--row", "Outlook=Overcast", "--path-only"]
    assert "--note has no effect on node 2, which --path-only leaves out" in cli(*path, "--note", "2=Look").err
    assert "no effect" not in cli(*path, "--note", "4=Look").err
    explained = cli("explain", model, "--data", data / "tennis.csv", "--stats", "gain_ratio")
    assert ("gain ratio" in explained.out.lower(), explained.err) == (True, "")


def test_a_gallery_reports_what_an_entry_gives_and_not_its_defaults(tmp_path, tennis, caplog):
    tennis.save(tmp_path / "tennis.json")
    defaults = '[defaults]\ncolors = { No = "red" }\ntop = 2\nseed = 1\nevent = "absent"\ndownloads = ["eps"]\n'
    model = 'model = "tennis.json"\n'
    leaves = model + 'name = "leaves"\nleaf_table = true\nroot = 1\ndownloads = ["eps"]'
    write_toml(tmp_path, model, model + 'chart = "importances"', model + "leaf_table = true", leaves, top=defaults)
    assert build(tmp_path, tmp_path / "site").failed == {}
    root, downloads = caplog.messages
    assert root == "leaves: root will change only the explorer, and not the leaf table"
    assert downloads.startswith("leaves: downloads has 'eps', but the leaf table comes only as 'csv'")
    assert (tmp_path / "site/tennis-2/tennis-2.svg").read_bytes() == treeviz.chart("importances", tennis, top=2).export(
        "svg"
    )


def test_sphinx_does_not_report_the_options_of_the_whole_project(project):
    (project / "conf.py").write_text('extensions = ["treeviz.sphinx"]\ntreeviz_options = {"digits": 2, "top": 3}')
    write(
        project, index="\n\n".join(f".. treeviz:: tennis.csv\n   :chart: {kind}" for kind in ("confusion", "regions"))
    )
    assert sphinx(project)[1] == ""
