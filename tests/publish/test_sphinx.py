"""The directive, in real Sphinx builds."""

import html
import pickle
import re
import shutil
import subprocess
import sys

import pytest
from pdfminer.high_level import extract_pages, extract_text
from sphinx.cmd.build import build_main

import treeviz
from tests.awkward import FEATURE, grown, write_awkward_table


@pytest.fixture
def project(tmp_path, data):
    folder = tmp_path / "my docs [v1]"
    treeviz.fit(data / "lenses.csv").save(folder / "model.json")
    shutil.copy(data / "tennis.csv", folder)
    (folder / "conf.py").write_text('project = "p"\nextensions = ["treeviz.sphinx"]\n')
    return folder


def write(project, **pages):
    for name, text in pages.items():
        path = project / f"{name.replace('__', '/')}.rst"
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"{'' if name == 'index' else ':orphan:'}\n\n{name}\n{'=' * len(name)}\n\n{text}\n", "utf-8")


def sphinx(project, builder="html"):
    """The output folder, and the warnings."""
    out, log = project.parent / builder, project.parent / "warnings.txt"
    doctrees = project.parent / "doctrees"
    assert build_main(list(map(str, ["-q", "--no-color", "-b", builder, "-d", doctrees, "-w", log, project, out]))) == 0
    return out, log.read_text("utf-8")


def images(page):
    tags = re.findall(r'<img alt="([^"]*)"[^>]*? src="([^"]*)"', page.read_text("utf-8"))
    return [(html.unescape(alt), (page.parent / source).read_text("utf-8")) for alt, source in tags]


def test_html_gets_svg_and_latex_gets_pdf(project):
    grown(301).save(project / "large.json")
    directives = """
.. treeviz:: tennis.csv
   :algorithm: id3
   :width: 85mm
   :colors: No=red, Yes=#00ff00
   :percentages:
   :no-legend:
   :name: tennis

   Playing *tennis*.

.. treeviz:: large.json
   :alt: Our own words
   :caption: A large tree.

See :ref:`tennis`.
"""
    write(project, index=directives)
    out, warnings = sphinx(project)
    (alt, tennis), (own_alt, large) = images(out / "index.html")
    tree = treeviz.fit(project / "tennis.csv", algorithm="id3")
    options = {"width": "85mm", "colors": ["No=red", "Yes=#00ff00"], "percentages": True, "legend": False}
    assert tennis.encode() == treeviz.render(tree, format="svg", **options)
    assert (alt, own_alt) == (
        "Decision tree for PlayTennis with 8 nodes; the first split is on Outlook.",
        "Our own words",
    )
    assert "nodes are folded" in large
    assert "Playing <em>tennis</em>." in (out / "index.html").read_text("utf-8")
    out, more = sphinx(project, "latex")
    tex = (out / "p.tex").read_text("utf-8")
    first, second = (out / f"{stem}.pdf" for stem in re.findall(r"\\sphinxincludegraphics\{\{(.*?)\}\.pdf\}", tex))
    assert "Outlook" in extract_text(first)
    (page,) = extract_pages(second)
    assert page.width <= 159 / 25.4 * 72
    assert r"\caption{A large tree.}" in tex
    assert warnings + more == ""


def test_a_changed_source_rebuilds_its_page_alone(project, data):
    write(project, index=".. treeviz:: model.json", other=".. treeviz:: tennis.csv")
    out, _ = sphinx(project)
    stamp = (out / "other.html").stat().st_mtime_ns
    treeviz.fit(data / "glasses.csv", algorithm="id3").save(project / "model.json")
    sphinx(project)
    assert "是否戴眼镜" in images(out / "index.html")[0][1]
    assert (out / "other.html").stat().st_mtime_ns == stamp


def test_errors_have_the_file_and_line(project):
    bad = [
        ".. treeviz:: gone.json",
        ".. treeviz:: model.json\n   :width: wide",
        ".. treeviz:: tennis.csv\n   :digits: x",
    ]
    write(project, index="\n\n".join([*bad, ".. treeviz:: model.json\n   :rename: a=b"]))
    out, warnings = sphinx(project)
    assert re.search(r"index.rst:6: ERROR: treeviz: cannot read .*gone.json", warnings)
    assert "index.rst:8: ERROR: treeviz: :width: 'wide' is not a length" in warnings
    assert "index.rst:11: ERROR: treeviz: :digits: is 'x'; it must be a number" in warnings
    assert "index.rst:14: WARNING: treeviz: Nothing was renamed" in warnings
    assert len(images(out / "index.html")) == 1
    shutil.copy(project / "model.json", project / "gone.json")
    sphinx(project)
    assert len(images(out / "index.html")) == 2


def test_a_parallel_build_with_shared_options_and_awkward_names(project):
    write_awkward_table(project / "awkward.csv")
    with (project / "conf.py").open("a") as conf:
        conf.write('treeviz_options = {"digits": 5, "algorithm": "id3"}\n')
    pages = {
        f"part__p{n}": f".. treeviz:: ../tennis.csv\n   :title: T{n}\n\n.. treeviz:: /model.json" for n in range(8)
    }
    write(project, index=".. treeviz:: awkward.csv", **pages)
    out = project.parent / "html"
    subprocess.run([sys.executable, "-m", "sphinx", "-q", "-W", "-j", "2", project, out], check=True, timeout=120)
    for number in range(8):
        (_, tennis), (_, lenses) = images(out / f"part/p{number}.html")
        assert f">T{number}<" in tennis
        assert ">0.94029<" in tennis
        assert "astigmatism" in lenses
    assert FEATURE in images(out / "index.html")[0][0]
    assert FEATURE not in (out / "index.html").read_text("utf-8")


def test_a_caption_keeps_its_paragraphs(project):
    write(project, index=".. treeviz:: model.json\n\n   The *first*.\n\n   The second.\n\n   - An item")
    out, warnings = sphinx(project)
    page = (out / "index.html").read_text("utf-8")
    assert '<span class="caption-text">The <em>first</em>.</span>' in page
    assert re.search(r'class="legend">\s*<p>The second.</p>\s*<ul', page)
    assert warnings == ""


def test_rates_notes_steps_and_charts_with_files_named_from_the_document(project, tennis):
    rows = (project / "tennis.csv").read_text().splitlines(True)
    options = ":event: No\n   :test: test.csv\n   :note: 1=One, and two\n   :highlight: 1, 4\n   :width: 15cm"
    directives = (options, ":steps:\n   :cards: plain", ":chart: confusion\n   :data: test.csv")
    pages = "\n\n".join(f".. treeviz:: /tennis.csv\n   :algorithm: id3\n   {own}" for own in directives)
    write(project, index="", part__page=pages)
    for count in (9, 6):
        (test := project / "part/test.csv").write_text("".join(rows[:count]))
        out, warnings = sphinx(project)
        assert warnings == ""
        rates, *steps, confusion = (svg for _, svg in images(out / "part/page.html"))
        worded = {"event": "No", "test": test, "note": {1: "One, and two"}, "highlight": [1, 4], "width": "15cm"}
        assert rates.encode() == treeviz.render(tennis, format="svg", **worded)
        assert [svg.count("treeviz-edge") for svg in steps] == [0, 3, 5, 7]
        assert confusion.encode() == treeviz.chart("confusion", tennis, test).export("svg")


@pytest.mark.parametrize(("conf", "field"), [("", ":trust-pickle:"), ('treeviz_options = {"trust_pickle": True}', "")])
def test_no_document_can_trust_a_pickle(project, conf, field):
    (project / "tree.pkl").write_bytes(pickle.dumps({"Windy": {"yes": "stay", "no": "go"}}))
    (project / "conf.py").write_text(f'extensions = ["treeviz.sphinx"]\n{conf}')
    write(project, index=f".. treeviz:: tree.pkl\n   {field}")
    out, warnings = sphinx(project)
    assert "cannot give trust_pickle" in warnings
    assert images(out / "index.html") == []


def test_a_figure_is_readable_on_a_phone_and_on_a_page_of_either_brightness(project, visit):
    clear = ".. treeviz:: model.json\n   :transparent:\n"
    write(project, index=f"{clear}\n{clear}   :theme: dark")
    out, _ = sphinx(project)
    page = visit(out / "index.html", phone=True)
    points = float(re.search(r'width="([\d.]+)pt', images(out / "index.html")[0][1])[1])
    assert page.locator("figure img").first.bounding_box()["width"] / points * 8 >= 9
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    mats = "images => images.map(image => !getComputedStyle(image.parentNode).backgroundColor.endsWith(' 0)'))"
    assert page.locator("figure img").evaluate_all(mats) == [False, True]
    page.add_style_tag(content="figure { color: #ccc }")
    assert page.locator("figure img").evaluate_all(mats) == [True, False]


def test_a_leaf_table_a_mimic_and_regions(project, tennis):
    stump = treeviz.fit(project / "tennis.csv", algorithm="id3", max_depth=1)
    stump.save(project / "stump.json")
    directives = (":algorithm: id3\n   :leaf-table:\n\n   Five *groups*.", ":mimic: stump.json\n   :width: 15cm")
    directives += (":chart: regions\n   :feature: Outlook, Humidity\n   :algorithm: id3",)
    write(project, index="\n\n".join(f".. treeviz:: tennis.csv\n   {own}" for own in directives))
    out, warnings = sphinx(project)
    mimic, regions = (svg.encode() for _, svg in images(out / "index.html"))
    table = project / "tennis.csv"
    assert mimic == treeviz.render(treeviz.fit(table, mimic=project / "stump.json"), format="svg", width="15cm")
    assert regions == treeviz.chart("regions", tennis, table, feature=["Outlook", "Humidity"]).export("svg")
    assert (out / "index.html").read_text("utf-8").count("Outlook = Sunny") == 2
    out, more = sphinx(project, "latex")
    assert treeviz.leaves(tennis).to_latex() in (out / "p.tex").read_text("utf-8")
    assert warnings + more == ""
