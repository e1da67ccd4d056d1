"""Which rows a gallery's figures are worked out on, and that no cell of an untested column reaches the site."""

import json
import re

import pytest
from pdfminer.high_level import extract_text

import treeviz
from tests.charts.test_privacy import TABLE
from tests.publish.test_gallery import write_toml
from tests.publish.test_sphinx import images, sphinx, write
from tests.publish.test_sphinx import project as project
from tests.reading import svg_texts
from treeviz.charts.kinds import KINDS
from treeviz.publish.gallery import build

# The tree of these fourteen days is right on all of them, and on three of these five.
TEST = """Outlook,Temperature,Humidity,Wind,PlayTennis
Overcast,Hot,High,Weak,Yes
Sunny,Hot,High,Weak,No
Rain,Mild,High,Weak,Yes
Overcast,Cool,High,Weak,No
Rain,Mild,High,Strong,Yes
"""
PLANTED = re.compile(r"908,?[3-7]\d\d,?\d{3}|19\d\d-03-17|Zzyzx")
NOTE = "worked out on the test rows"


def texts(path):
    return " ".join(svg_texts(path.read_bytes()))


@pytest.fixture(scope="module")
def site(tmp_path_factory, data, tennis):
    folder = tmp_path_factory.mktemp("tested")
    (folder / "tennis.csv").write_bytes((data / "tennis.csv").read_bytes())
    (folder / "test.csv").write_text(TEST)
    tennis.save(folder / "tennis.json")
    entries = {
        "learned": 'table = "tennis.csv"\nchart = "confusion"',
        "saved": 'model = "tennis.json"\ndata = "tennis.csv"\nchart = "confusion"',
        "both": 'table = "tennis.csv"\ncompare = [{ algorithm = "id3" }, { max_depth = 0 }]',
        "files": 'compare = ["tennis.json", "tennis.json"]',
        "pruning": 'table = "tennis.csv"\nchart = "pruning"',
    }
    write_toml(folder, *(f'name = "{name}"\n{keys}\ntest = "test.csv"' for name, keys in entries.items()))
    assert build(folder, folder / "site").failed == {}
    return folder / "site"


@pytest.mark.parametrize("name", ["learned", "saved"])
def test_a_chart_scores_the_test_rows_and_says_so(site, name):
    assert "(3 of 5 rows)" in texts(site / name / f"{name}.svg")
    for page in (site / name / "index.html", site / f"markdown/{name}.md"):
        assert NOTE in page.read_text("utf-8")
    assert "--data test.csv" in (site / f"markdown/{name}.md").read_text("utf-8")


def test_the_explorer_beside_it_still_counts_the_training_rows(site):
    assert "| 14 |" in (site / "markdown/learned.md").read_text("utf-8")


def test_a_comparison_scores_the_test_rows(site):
    # The second tree always says Yes, and the first says No twice.
    assert texts(site / "both/both.svg").count("accuracy 60") == 2
    assert "test rows, where they agree on 3 of 5" in texts(site / "both/both.svg")
    assert "test rows, where they agree on 5 of 5" in texts(site / "files/files.svg")


def test_a_comparison_still_says_why_the_trees_part(site):
    report = (site / "both/both.txt").read_text("utf-8")
    assert "Outlook wins with the largest gain, 0.247" in report  # of the fourteen training rows
    assert "flatters" not in report
    assert NOTE not in (site / "both/index.html").read_text("utf-8")  # its cards count the training rows


def test_a_pruning_chart_does_not_learn_from_the_test_rows(site, data):
    expected = treeviz.chart("pruning", treeviz.fit(data / "tennis.csv"), data / "tennis.csv")
    assert (site / "pruning/pruning.svg").read_bytes() == expected.export("svg")
    assert NOTE not in (site / "pruning/index.html").read_text("utf-8")


def test_a_chart_in_sphinx_scores_the_test_rows(project):
    (project / "test.csv").write_text(TEST)
    write(project, index=".. treeviz:: tennis.csv\n   :chart: confusion\n   :test: test.csv")
    out, warnings = sphinx(project)
    assert "(3 of 5 rows)" in images(out / "index.html")[0][1]
    assert warnings == ""


SCRIPT = """
import shutil, treeviz
tree = treeviz.fit("patients.txt")
treeviz.render(tree, "patients.svg")
shutil.copy("rows.json", "patients.json")
"""


def test_no_cell_of_an_untested_column_is_published_or_printed(cli, tmp_path):
    rows = zip(*([name, *map(str, cells)] for name, cells in TABLE.items()), strict=True)
    text = "\n".join(map(",".join, rows))
    for name, content in {"patients.csv": text, "patients.txt": text, "rows.json": json.dumps(TABLE)}.items():
        (tmp_path / name).write_text(content)
    (tmp_path / "draw.py").write_text(SCRIPT)
    kinds = [
        "",
        'cards = "distribution"',
        "leaf_table = true",
        *(f'chart = "{kind}"' for kind in KINDS if kind != "survival"),
    ]
    scripted = 'name = "own"\nfigure = "patients"\nscript = "draw.py"\ninputs = ["patients.txt", "rows.json"]'
    write_toml(tmp_path, *(f'table = "patients.csv"\ntest = "patients.csv"\n{kind}' for kind in kinds), scripted)
    result = cli("gallery", ".", "-o", "site", "--run-scripts", "--markdown", "md")
    assert result.code == 0
    assert not PLANTED.search(result.err)
    leaks = []
    for path in (own for top in ("site", "md") for own in (tmp_path / top).rglob("*") if own.is_file()):
        content = extract_text(path) if path.suffix == ".pdf" else path.read_text("utf-8", "replace")
        # An explorer packs its data, which its own tests look into.
        if PLANTED.search(content):
            leaks.append(path.name)
    assert leaks == []
