"""Gallery entries and directives take every way to learn and judge a tree, or say in a line why not."""

import random
import shlex
import zipfile

import polars
import pyreadstat
import pytest

import treeviz
from tests.publish.test_gallery import write_toml
from tests.publish.test_gallery_entries import printed
from tests.publish.test_sphinx import images, sphinx, write
from tests.publish.test_sphinx import project as project
from tests.reading import svg_texts
from treeviz.publish.gallery import build

CLASSES = {"target": "died", "ignore": ["days", "years", "claims"]}
SURVIVAL = {"target": "died", "time": "days", "ignore": ["years", "claims"], "max_depth": 1}
RATES = {"target": "claims", "exposure": "years", "ignore": ["days", "died"], "max_depth": 1}
HELD_OUT = CLASSES | {"max_depth": 1, "test": 0.3, "seed": 2}
# For each entry: the keywords of `fit`, the others, and a text of its figure that only these give.
ENTRIES = {
    "auto": (CLASSES | {"max_leaves": "auto", "cv": 3, "seed": 1}, {}, "stage"),
    "share": (HELD_OUT, {}, "test"),
    "percent": (CLASSES | {"test": "30%", "validation": "20%"}, {}, "test"),
    "ctree": (CLASSES | {"algorithm": "ctree", "significance": 0.01}, {}, "adjusted p"),
    "chaid": (CLASSES | {"algorithm": "chaid"}, {}, "adjusted p"),
    # TODO "survival": (SURVIVAL, {"at": 365}, "365"),
    # TODO "rates": (RATES, {}, "years"),
    "confusion": (HELD_OUT, {"chart": "confusion"}, "of 36 rows"),
    "roc": (HELD_OUT, {"chart": "roc"}, "test"),
    "calibration": (CLASSES | {"max_depth": 1}, {"chart": "calibration", "test": "later.csv"}, "test"),
    "depth": (HELD_OUT, {"chart": "depth"}, "test"),
    "stability": (HELD_OUT, {"chart": "stability", "refits": 5}, "stage"),
    # TODO "curves": (SURVIVAL, {"chart": "survival"}, "days"),
}


def write_tables(folder):
    pick, rows = random.Random(1), []
    for _ in range(160):
        age, stage, years = pick.randint(30, 85), pick.choice(["I", "II", "III"]), pick.randint(1, 3)
        risk = 6 if stage == "III" else 1
        days = int(pick.expovariate(risk / 1500)) + 1
        rows.append(f"{age},{stage},{min(days, 700)},{int(days < 700)},{years},{pick.randint(0, risk * years)}\n")
    for name, own in {"patients.csv": rows[:120], "later.csv": rows[120:]}.items():
        (folder / name).write_text("age,stage,days,died,years,claims\n" + "".join(own))


def toml(keys):
    return "\n".join(f"{key} = {value!r}" for key, value in keys.items())


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("learning")
    write_tables(folder)
    entries = [{"name": name, "table": "patients.csv"} | fit | other for name, (fit, other, _) in ENTRIES.items()]
    write_toml(folder, *map(toml, entries))
    assert build(folder, folder / "site").failed == {}
    return folder


@pytest.mark.parametrize("name", ENTRIES)
def test_an_entry_gives_the_figure_of_the_command_line(folder, cli, tmp_path, name):
    figure = (folder / "site" / name / f"{name}.svg").read_bytes()
    assert ENTRIES[name][2] in " ".join(svg_texts(figure)).lower()
    write_tables(tmp_path)
    for line in printed(folder / "site" / name / "index.html", "shell").splitlines():
        done = cli(*shlex.split(line)[1:])
        assert done.code == 0 and "no effect" not in done.err
    assert (tmp_path / f"{name}.svg").read_bytes() == figure


def test_directives_give_the_figures_of_the_entries(folder, project):
    write_tables(project)
    directives = []
    for fit, other, _ in ENTRIES.values():
        values = {key: ", ".join(own) if isinstance(own, list) else own for key, own in (fit | other).items()}
        fields = "".join(f"\n   :{key.replace('_', '-')}: {value}" for key, value in values.items())
        directives.append(f".. treeviz:: patients.csv{fields}")
    write(project, index="\n\n".join(directives))
    out, warnings = sphinx(project)
    assert warnings == ""
    for name, (_, svg) in zip(ENTRIES, images(out / "index.html"), strict=True):
        expected = svg_texts((folder / "site" / name / f"{name}.svg").read_bytes())
        assert ENTRIES[name][2] in " ".join(svg_texts(svg.encode())).lower(), name
        assert name == "percent" or sorted(svg_texts(svg.encode())) == sorted(expected), name


def test_a_share_among_the_defaults_is_for_tables_and_an_edited_tree_is_a_model(tmp_path, data, tennis):
    write_tables(tmp_path)
    treeviz.edit(tennis, data / "tennis.csv", cut=[1]).save(tmp_path / "edited.json")
    learned = toml({"table": "patients.csv", "downloads": ["docx", "tex"]} | CLASSES | {"max_depth": 1})
    write_toml(
        tmp_path, learned, 'model = "edited.json"', f'name = "cut"\n{learned}\ncut = [1]', top="[defaults]\ntest = 0.25"
    )
    result = build(tmp_path, tmp_path / "site")
    assert result.failed == {"cut": "cut is an edit; save the edited tree with `treeviz edit`, and name that model"}
    assert "| 90 |" in (tmp_path / "site/markdown/patients.md").read_text("utf-8")
    assert "ID3, edited" in (tmp_path / "site/markdown/edited.md").read_text("utf-8")
    assert b"25%" in zipfile.ZipFile(tmp_path / "site/patients/patients.docx").read("word/document.xml")
    assert "tikzpicture" in (tmp_path / "site/patients/patients.tex").read_text("utf-8")


def test_a_directive_knows_a_table_of_spss_and_refuses_an_edit(project):
    pyreadstat.write_sav(polars.read_csv((project / "tennis.csv").read_bytes()), str(project / "tennis.sav"))
    write(project, index=".. treeviz:: tennis.sav\n\n.. treeviz:: model.json\n   :cut: 1")
    out, warnings = sphinx(project)
    assert images(out / "index.html")[0][0].startswith("Decision tree for PlayTennis")
    assert "cut is an edit; save the edited tree with `treeviz edit`" in warnings
