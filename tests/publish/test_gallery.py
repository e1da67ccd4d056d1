"""`treeviz gallery`: what it builds, rebuilds, reports and leaves alone."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import treeviz
from tests.awkward import CLASSES, FEATURE, write_awkward_table
from treeviz.publish.gallery import build

FORMATS = ("svg", "pdf", "png", "dot", "json", "txt", "html")


@pytest.fixture
def folder(tmp_path, data):
    folder = tmp_path / "trees"
    for name in ("tennis", "lenses"):
        treeviz.fit(data / f"{name}.csv").save(folder / f"{name}.json")
    shutil.copy(data / "tennis.csv", folder)
    return folder


@pytest.fixture
def site(tmp_path):
    return tmp_path / "site"


def write_toml(folder, *entries, top=""):
    (folder / "gallery.toml").write_text(top + "".join(f"\n[[entry]]\n{entry}\n" for entry in entries), "utf-8")


def stamps(site):
    return {path: (path.stat().st_mtime_ns, path.stat().st_ino) for path in site.rglob("*") if path.is_file()}


def test_a_folder_of_models_becomes_a_site(cli, folder, site):
    (folder / "notes.txt").write_text("Not a model.")
    result = cli("gallery", folder, "-o", site)
    assert (result.code, result.out, result.err) == (0, "", f"wrote {site / 'index.html'}: 2 built\n")
    for kind in FORMATS:
        assert (site / f"tennis/tennis.{kind}").read_bytes() == treeviz.render(folder / "tennis.json", format=kind)
    pages = [*site.rglob("index.html"), *site.glob("markdown/*.md")]
    assert len(pages) == 6
    for page in pages:
        text = page.read_text("utf-8")
        links = re.findall(
            r'(?:href|src)="(?!data:)([^"]+)"', text if page.suffix == ".html" else MarkdownIt().render(text)
        )
        assert links
        assert [link for link in links if not (page.parent / link).is_file()] == []


def test_only_what_changed_is_rebuilt(folder, site, data, monkeypatch):
    build(folder, site)
    before = stamps(site)
    assert build(folder, site).unchanged == ["lenses", "tennis"]
    assert stamps(site) == before
    treeviz.fit(data / "lenses.csv", algorithm="id3").save(folder / "lenses.json")
    assert build(folder, site).built == ["lenses"]
    assert all(stamps(site)[path] == stamp for path, stamp in before.items() if path.parent.name == "tennis")
    (site / "tennis/tennis.pdf").unlink()
    assert build(folder, site).built == ["tennis"]
    assert build(folder, site, force=True).built == ["lenses", "tennis"]
    monkeypatch.setattr(treeviz, "__version__", "99")
    assert build(folder, site).built == ["lenses", "tennis"]


def test_options_and_the_files_that_they_name_count_as_changes(folder, site):
    (folder / "look.toml").write_text("digits = 2")
    write_toml(folder, 'table = "tennis.csv"\nstyle = "look.toml"', 'model = "lenses.json"')
    build(folder, site)
    (folder / "look.toml").write_text("digits = 4")
    assert build(folder, site).built == ["tennis"]
    assert ">0.9403<" in (site / "tennis/tennis.svg").read_text("utf-8")
    write_toml(folder, 'table = "tennis.csv"\nstyle = "look.toml"\ncaption = "New."', 'model = "lenses.json"\nroot = 2')
    assert build(folder, site).built == ["lenses"]
    assert "New." in (site / "index.html").read_text("utf-8")


def test_defaults_reach_the_entries_that_can_use_them(folder, site):
    top = '[defaults]\nalgorithm = "cart"\ndigits = 2\n'
    write_toml(folder, 'table = "tennis.csv"', 'model = "tennis.json"\ndigits = 4', top=top)
    assert build(folder, site).built == ["tennis", "tennis-2"]
    assert treeviz.load(site / "tennis/tennis.json").model.training.algorithm == "cart"
    assert ">0.94<" in (site / "tennis/tennis.svg").read_text("utf-8")
    assert ">0.9403<" in (site / "tennis-2/tennis-2.svg").read_text("utf-8")


def test_bad_entries_are_reported_and_the_rest_are_built(cli, folder, site):
    (folder / "broken.json").write_text('{"format": "treeviz", "nod')
    bad = {
        'model = "broken.json"': "broken failed: ",
        'model = "gone.json"': "gone failed: cannot read",
        'name = "a"\nmodel = "tennis.json"\nwidht = "85mm"': "did you mean 'width'?",
        'name = "b"\nmodel = "tennis.json"\nwidth = "wide"': "is not a length",
        'name = "c"\nmodel = "tennis.json"\nalgorithm = "id3"': "algorithm is for learning",
        'name = "d"\nmodel = 3': "bad value for model",
        'name = "e"': "give one of table, model and figure",
        'name = "../out"\nmodel = "tennis.json"': "a name is up to 80 letters",
        'name = "Tennis"\nmodel = "lenses.json"': "an earlier entry has this name",
    }
    write_toml(folder, 'name = "tennis"\nmodel = "tennis.json"', *bad, 'model = "lenses.json"')
    result = cli("gallery", folder, "-o", site)
    *reports, last = result.err.splitlines()
    assert result.code == 1
    assert [said for said, line in zip(bad.values(), reports, strict=True) if said not in line] == []
    assert last.endswith("2 built, 9 failed")
    assert sorted(path.name for path in site.iterdir() if path.is_dir()) == ["lenses", "markdown", "tennis"]


@pytest.mark.parametrize(
    ("text", "said"), [("title = ", "not a TOML file"), ("titel = 'x'", "unknown field titel"), ("", "no [[entry]]")]
)
def test_a_bad_gallery_file_writes_nothing(cli, folder, site, text, said):
    (folder / "gallery.toml").write_text(text)
    result = cli("gallery", folder, "-o", site)
    assert result.code == 1
    assert said in result.err
    assert not site.exists()


def test_only_its_own_files_are_deleted(folder, site):
    build(folder, site)
    theirs = {site / "CNAME": "example", site / "lenses/notes.md": "mine", site / "lenses/lenses.dot": "edited"}
    for path, text in theirs.items():
        path.write_text(text)
    (folder / "lenses.json").unlink()
    build(folder, site)
    assert {path: path.read_text() for path in [site / "CNAME", *(site / "lenses").iterdir()]} == theirs
    assert "lenses" not in (site / "index.html").read_text("utf-8")


def test_a_record_that_points_outside_the_site_deletes_nothing(folder, site):
    build(folder, site)
    record = json.loads((site / ".treeviz-gallery.json").read_text("utf-8"))
    record["files"]["../trees/tennis.json"] = record["files"]["tennis/tennis.json"]
    (site / ".treeviz-gallery.json").write_text(json.dumps(record))
    build(folder, site)
    assert (folder / "tennis.json").exists()


def test_only_its_own_files_are_replaced(cli, folder, site):
    (site / "tennis").mkdir(parents=True)
    (site / "tennis/tennis.pdf").write_text("my paper")
    (site / "index.html").write_text("my project")
    result = cli("gallery", folder, "-o", site)
    assert result.code == 1
    assert result.err.count("was not written by treeviz") == 2
    assert [(site / name).read_text() for name in ("tennis/tennis.pdf", "index.html")] == ["my paper", "my project"]
    (site / "index.html").unlink()
    assert build(folder, site).unchanged == ["lenses"]


def test_an_entry_that_breaks_keeps_its_last_files(folder, site):
    build(folder, site)
    (folder / "tennis.json").write_text("{")
    assert list(build(folder, site).failed) == ["tennis"]
    assert (site / "tennis/tennis.svg").exists()


def test_a_script_runs_only_when_allowed(folder, site, tmp_path):
    ran = tmp_path / "ran"
    (folder / "make.py").write_text(f"import shutil\nopen({str(ran)!r}, 'w')\nshutil.copy('tennis.csv', 'made.csv')")
    (folder / "fails.py").write_text("1 / 0")
    write_toml(
        folder, 'script = "make.py"\ninputs = ["tennis.csv"]\ntable = "made.csv"', 'script = "fails.py"\nfigure = "f"'
    )
    assert "run_scripts=True" in build(folder, site).failed["made"]
    assert not ran.exists()
    outcome = build(folder, site, run_scripts=True)
    assert outcome.built == ["made"]
    assert outcome.failed == {"f": "fails.py failed: ZeroDivisionError: division by zero"}
    assert ran.exists()
    assert not (folder / "made.csv").exists()


def test_saved_models_can_be_explained_and_compared(cli, folder, site, monkeypatch):
    treeviz.fit(folder / "tennis.csv", algorithm="cart").save(folder / "cart.json")
    write_toml(
        folder,
        'name = "why"\nmodel = "cart.json"\ndata = "tennis.csv"\nexplain = true\nnode = [0, 1]',
        'name = "both"\ncompare = ["tennis.json", "cart.json"]\nlabels = ["Old one", "New one"]',
    )
    assert build(folder, site).built == ["why", "both"]
    monkeypatch.chdir(folder)
    for name, figure in (("why", "why.pdf"), ("both", "both.svg")):
        command = re.search("(?s)```sh\n(.*?)\n```", (site / f"markdown/{name}.md").read_text("utf-8"))[1]
        assert cli(*shlex.split(command)[1:]).code == 0
        assert (folder / figure).read_bytes() == (site / name / figure).read_bytes()


def test_a_gallery_of_chinese_trees_is_in_chinese(tmp_path, site, data):
    treeviz.fit(data / "glasses.csv").save(tmp_path / "树/眼镜.json")
    build(tmp_path / "树", site)
    assert "生成此图" in (site / "眼镜/index.html").read_text("utf-8")


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    write_awkward_table(folder / "-it's <b>.csv")
    text, colours = json.dumps(f"{FEATURE} *a* [b](c) | d"), f'{{ {json.dumps(CLASSES[1])} = "red" }}'
    entry = f'name = "odd"\ntable = "-it\'s <b>.csv"\ntitle = {text}\ncaption = {text}\nsection = {text}\n'
    entry += f'figure_title = "$HOME `ls` ```"\ncolors = {colours}\nstats = ["samples", "gain"]\nprune = false'
    write_toml(folder, entry, top=f"title = {text}\ndescription = {text}")
    assert build(folder, folder / "site", markdown=folder / "md").built == ["odd"]
    return folder


@pytest.mark.parametrize("phone", [False, True])
def test_names_stay_text_on_the_pages(awkward, visit, phone):
    page = visit(awkward / "site/index.html", phone)
    for _ in ("index", "entry"):
        assert page.inner_text("h1") == page.inner_text(".lead") == f"{FEATURE} *a* [b](c) | d"
        assert page.locator("b, i").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]
        assert page.locator("img").evaluate("image => image.decode().then(() => image.naturalWidth)") > 0
        if page.locator(".tiles").count():
            page.click(".tiles a")
            page.wait_for_url("**/odd/index.html")
    page.locator("iframe").scroll_into_view_if_needed()
    frame = page.frame_locator("iframe")
    frame.locator("[role=treeitem]").first.click()
    assert frame.locator("h2").inner_text() == FEATURE


@pytest.mark.parametrize("name", ["site/markdown/README.md", "site/markdown/odd.md", "md/README.md"])
def test_names_stay_text_in_markdown(awkward, name):
    html = MarkdownIt().enable("table").render((awkward / name).read_text("utf-8"))
    assert "<h1>&lt;/script&gt;&lt;b&gt; *a* [b](c) | d</h1>" in html
    assert not re.search("<(/script|b|i|em)>", html)


def test_awkward_commands_run_in_a_real_shell(awkward, visit):
    page, expected = visit(awkward / "site/odd/index.html"), (awkward / "site/odd/odd.svg").read_bytes()
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for program, language in (("sh", "shell"), (sys.executable, "python")):
        code = page.text_content(f"code.{language}")
        subprocess.run([program, "-c", code], cwd=awkward, check=True, env=os.environ | {"PATH": path})
        assert (awkward / "odd.svg").read_bytes() == expected
        (awkward / "odd.svg").unlink()
