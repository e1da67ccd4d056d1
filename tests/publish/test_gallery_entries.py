"""Every kind of entry: its printed commands, the files that it tracks, and how its page reads."""

import html
import re
import shlex
import shutil

import pytest
import xgboost
from PIL import Image

import treeviz
from tests.awkward import grown
from tests.publish.test_gallery import write_toml
from treeviz.publish.gallery import build

TENNIS, SIZES = 'table = "tennis.csv"\nalgorithm = "id3"\n', 'table = "sizes.csv"\nmax_depth = 2\n'
ENTRIES = {
    "tennis": TENNIS + 'explain = true\nnode = [0, 1]\nwidth = "85mm"',
    "worded": TENNIS
    + 'event = "No"\ntest = "test.csv"\nnote = { 1 = "a = b, c" }\nhighlight = [1, 4]\nmerge = true\n'
    + 'captions = { samples = "days" }\nleaves = "table"\nrename = { Outlook = { Sunny = "Sun" } }',
    "median": SIZES + 'event = "median"\nunit = { x = "cm" }',
    "weighted": TENNIS + 'class_weight = "balanced"\nevent = "No"',
    "plain": TENNIS + 'cards = "plain"\ndownloads = ["pptx", "tiff", "eps"]',
    "steps": TENNIS + "steps = true",
    "clear": TENNIS + 'theme = "dark"\ntransparent = true',
    "depths": 'table = "tennis.csv"\ncompare = [{ max_depth = 1 }, { max_depth = 2 }]',
    "mixed": 'table = "tennis.csv"\ncompare = ["tennis.json", { algorithm = "id3" }]',
    "labelled": 'compare = ["tennis.json", "mine.dot"]\nlabels = ["Learned", "By hand"]',
    "chart": TENNIS + 'chart = "candidates"\nnode = 0',
    "pruning": TENNIS + 'chart = "pruning"\nvalidation = "test.csv"',
    "confusion": TENNIS + 'chart = "confusion"\ndata = "test.csv"',
    "regions": SIZES + 'chart = "regions"\nfeature = ["x", "z"]',
    "pruned": TENNIS + 'validation = "test.csv"\npruning = "pre"\nprefer = ["Wind", "No"]',
    "checked": TENNIS + 'validation = "test.csv"\npruning = "pre"\nexplain = true',
    "exercise": TENNIS + "explain = true\nblank = true",
    "leaf-table": TENNIS + 'leaf_table = true\nevent = "No"\ntest = "test.csv"',
    "mimic": 'table = "tennis.csv"\nmimic = "stump.json"',
    "forest": 'model = "booster.json"\nchart = "importances"',
    "dot": 'model = "mine.dot"\ncaption = """One\nparagraph.\n\nAnd `another`."""',
    "large": 'model = "large.json"',
}
READY = 'name = "ready"\nfigure = "plot.png"\nsource = "plot.py"'


@pytest.fixture(scope="module")
def folder(tmp_path_factory, data, tennis):
    folder = tmp_path_factory.mktemp("entries")
    shutil.copy(data / "tennis.csv", folder)
    (folder / "test.csv").write_text("".join((data / "tennis.csv").read_text().splitlines(True)[:9]))
    rows = (f"{x * 13 % 20 / 2},{x * 7 % 11},{(x * 13 % 20) ** 2 / 7:.2f}\n" for x in range(40))
    (folder / "sizes.csv").write_text("x,z,y\n" + "".join(rows))
    (folder / "mine.dot").write_text('digraph { Outlook -> No [label="Sunny"]; Outlook -> Yes [label="Rain"] }')
    tennis.save(folder / "tennis.json")
    treeviz.fit(data / "tennis.csv", algorithm="id3", max_depth=1).save(folder / "stump.json")
    matrix = xgboost.DMatrix([[x, x % 3] for x in range(40)], [x * x for x in range(40)])
    xgboost.train({"max_depth": 2}, matrix, 3).save_model(folder / "booster.json")
    grown(135).save(folder / "large.json")
    for name in ("tennis.pdf", "tennis.tree.json", "plain.svg", "plot.json"):
        (folder / name).write_text("mine")
    Image.new("RGB", (300, 200), "teal").save(folder / "plot.png")
    (folder / "plot.py").write_text("open('ran', 'w')  # <b>\n")
    write_toml(folder, *(f'name = "{name}"\n{entry}' for name, entry in ENTRIES.items()), READY)
    assert build(folder, folder / "site", run_scripts=True).failed == {}
    return folder


def printed(page, language):
    code = re.search(f'(?s)<code class="{language}">(.*?)</code>', page.read_text("utf-8"))[1]
    return html.unescape(re.sub("<[^>]*>", "", code))


@pytest.mark.parametrize("language", ["shell", "python"])
@pytest.mark.parametrize("name", ENTRIES)
def test_printed_commands_give_the_same_figure_and_overwrite_nothing(folder, cli, tmp_path, name, language):
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("site"))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    code = printed(folder / "site" / name / "index.html", language)
    if language == "python":
        exec(code, {})
    else:
        assert {cli(*shlex.split(line)[1:]).code for line in code.splitlines()} == {0}
    assert {path: path.read_bytes() for path in before} == before
    (figure,) = (path for path in tmp_path.iterdir() if path not in before and path.suffix != ".json")
    assert figure.read_bytes() == (folder / "site" / name / f"{name}{figure.suffix}").read_bytes()


def test_a_default_that_a_tree_has_no_use_for_is_not_in_its_command(folder, cli, tmp_path):
    shutil.copy(folder / "sizes.csv", tmp_path)
    write_toml(tmp_path, SIZES, top='[defaults]\nevent = "No"\ndownloads = ["eps"]')
    assert build(tmp_path, tmp_path / "site").built == ["sizes"]
    assert (tmp_path / "site/sizes/sizes.eps").exists()
    assert cli(*shlex.split(printed(tmp_path / "site/sizes/index.html", "shell"))[1:]).code == 0


def test_an_option_that_no_flag_can_give_is_shown_in_python_alone(folder, tmp_path):
    shutil.copy(folder / "tennis.json", tmp_path)
    write_toml(tmp_path, 'model = "tennis.json"\nclass_names = { No = "Stay" }')
    build(tmp_path, tmp_path / "site")
    assert re.findall("```(\\w+)", (tmp_path / "site/markdown/tennis.md").read_text("utf-8")) == ["python"]


def test_a_mimic_plots_the_answers_of_its_model(folder, tmp_path):
    table, stump = (shutil.copy(folder / name, tmp_path) for name in ("tennis.csv", "stump.json"))
    write_toml(tmp_path, 'table = "tennis.csv"\nmimic = "stump.json"\ncards = "distribution"')
    build(tmp_path, tmp_path / "site")
    tree = treeviz.fit(table, mimic=stump)
    expected = treeviz.render(tree, format="svg", cards="distribution", data=table, y=tree.mimicked)
    assert (tmp_path / "site/tennis/tennis.svg").read_bytes() == expected
    assert "y=tree.mimicked" in printed(tmp_path / "site/tennis/index.html", "python")


def test_an_exercise_sheet_does_not_give_its_answer_away(folder):
    assert "Outlook" not in (folder / "site/exercise/index.html").read_text("utf-8")
    assert not (folder / "site/exercise/tree.1.html").exists()


def test_every_file_that_an_entry_names_is_tracked(folder, tmp_path):
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    for name in ("test.csv", "stump.json", "plot.py"):
        (tmp_path / name).write_text((folder / name).read_text() + "\n")
    uses = [name for name, entry in ENTRIES.items() if "test.csv" in entry or "stump.json" in entry]
    assert build(tmp_path, tmp_path / "site").built == [*uses, "ready"]


def test_further_downloads_and_none_that_mkdocs_would_take_for_a_page(folder):
    for kind in ("pptx", "tiff", "eps"):
        assert f'href="plain.{kind}"' in (folder / "site/plain/index.html").read_text("utf-8")
    assert (folder / "site/plain/plain.eps").read_bytes().startswith(b"%!PS")
    assert {path.parent.name for path in (folder / "site").rglob("*.md")} == {"markdown"}
    assert 'href="tennis.md.txt" download="tennis.md"' in (folder / "site/tennis/index.html").read_text("utf-8")


def test_a_ready_made_picture_is_shown_with_its_source_which_never_runs(folder, visit):
    page = visit(folder / "site/ready/index.html")
    assert page.inner_text("pre") == "open('ran', 'w')  # <b>"
    assert page.locator("img").evaluate("image => image.naturalWidth") == 300
    assert sorted(path.name for path in (folder / "site/ready").iterdir()) == ["index.html", "ready.png", "ready.py"]
    assert not list(folder.rglob("ran"))


def test_a_large_figure_scrolls_on_a_phone_and_opens_at_its_root(folder, visit):
    page = visit(folder / "site/large/index.html", phone=True)
    svg = (folder / "site/large/large.svg").read_text("utf-8")
    scale = page.locator("figure img").bounding_box()["width"] / float(re.search(r'width="([\d.]+)pt', svg)[1])
    assert scale * min(map(float, re.findall(r'font-size="([\d.]+)', svg))) >= 9
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    root = float(re.search(r'data-node="0" transform="translate\(([\d.]+)', svg)[1]) * scale
    assert 0 < page.locator("figure img").bounding_box()["x"] + root < 390


def test_a_reader_goes_through_the_steps(folder, visit):
    page, seen = visit(folder / "site/steps/index.html"), []
    for _ in range(3):
        seen.append(
            (folder / "site/steps" / page.locator("figure img:visible").get_attribute("src")).read_text("utf-8")
        )
        page.get_by_role("button", name="Next").click()
    assert [len(re.findall("treeviz-edge", svg)) for svg in seen] == [0, 3, 5]


def test_a_transparent_figure_is_shown_on_its_own_background(folder, tennis):
    assert (folder / "site/clear/clear.svg").read_bytes() == treeviz.render(
        tennis, format="svg", theme="dark", transparent=True
    )
    shown = re.search(r"!\[.*\]\((.*)\)", (folder / "site/markdown/clear.md").read_text("utf-8"))[1]
    assert (folder / "site/markdown" / shown).read_bytes() == treeviz.render(tennis, format="svg", theme="dark")


def test_labels_and_paragraphs_reach_the_pages(folder, visit):
    page = visit(folder / "site/labelled/index.html")
    assert page.locator("tr").first.inner_text().split("\t")[1:] == ["Learned", "By hand"]
    assert page.locator(".heading h2").all_inner_texts() == ["Explore · Learned", "Explore · By hand"]
    assert visit(folder / "site/dot/index.html").locator(".lead").all_inner_texts() == [
        "One paragraph.",
        "And another.",
    ]
    assert "One paragraph.\n\nAnd `another`." in (folder / "site/markdown/dot.md").read_text("utf-8")
