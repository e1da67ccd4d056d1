"""Pictures that a reader saves, and pages that they print."""

import io
import subprocess
from xml.etree import ElementTree

import pytest
from PIL import Image

import treeviz
from tests.awkward import CLASSES, FEATURE, write_awkward_table
from tests.explorer.test_case import CASE, field
from tests.explorer.test_explorer import card, tab_to
from tests.reading import pdf_text

SVG = "{http://www.w3.org/2000/svg}"
# Each text that reaches outside the picture.
OUTSIDE = """[...document.querySelectorAll("text")].filter((text) => {
    const [own, whole] = [text, document.querySelector("rect")].map((one) => one.getBoundingClientRect());
    return own.left < whole.left || own.top < whole.top || own.right > whole.right || own.bottom > whole.bottom;
}).map((text) => text.textContent)"""


def saved(page, extension, folder):
    page.click("#save summary")
    with page.expect_download() as started:
        page.click(f"#save-{extension}")
    path = folder / started.value.suggested_filename
    started.value.save_as(path)
    return path


def texts(path):
    return [text.text for text in ElementTree.parse(path).iter(f"{SVG}text")]


def cards(path):
    groups = ElementTree.parse(path).iter(f"{SVG}g")
    return [int(own.get("data-node")) for own in groups if own.get("class") in ("treeviz-split", "treeviz-leaf")]


@pytest.mark.parametrize("options", [{}, {"layout": "right"}, {"event": "Yes"}])
def test_a_branch_has_its_cards_its_legend_and_its_conditions(explore, visit, tennis, tmp_path, options):
    page = explore(tennis, **options)
    card(page, 5).click()
    path = saved(page, "svg", tmp_path)
    legend = ["Rate of PlayTennis"] if "event" in options else ["PlayTennis", "No", "Yes"]
    assert (path.name, cards(path)) == ("tree-node-5.svg", [5, 6, 7])
    assert texts(path)[: 2 + len(legend)] == ["Decision tree for PlayTennis", "Node 5: Outlook = Rain", *legend]
    assert not any("Sunny" in text or "High" in text for text in texts(path))
    assert "@font-face" in path.read_text("utf-8")
    assert visit(path).evaluate(OUTSIDE) == []


def test_a_deep_branch_names_every_condition_and_says_that_it_has_folds(explore, visit, large, tmp_path):
    page = explore(large)
    page.locator(".treeviz-fold").first.press("Enter")
    root = int(page.locator("[role=treeitem]").first.get_attribute("data-node"))
    path = saved(page, "svg", tmp_path)
    conditions = treeviz.show(large, "rules", node=root).partition(" IF ")[2].partition(" THEN ")[0]
    assert f"Node {root}: {conditions.replace(' AND ', ' and ')}" in " ".join(texts(path))
    assert "A dashed card stands for nodes that are not drawn." in texts(path)
    assert visit(path).evaluate(OUTSIDE) == []


def test_a_png_is_sharp_and_light_on_a_dark_screen(explore, tennis, tmp_path):
    page = explore(tennis, {"color_scheme": "dark"})
    tab_to(page, "#save summary")
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    with page.expect_download() as started:
        page.keyboard.press("Enter")
    image = Image.open(started.value.path()).convert("RGB")
    colours = {colour: count for count, colour in image.getcolors(1 << 20)}
    assert image.width > 1200
    assert max(colours, key=colours.get) == (255, 255, 255)
    # The two classes' colours, and the ink.
    assert min(colours[own] for own in ((0xE6, 0x8A, 0x28), (0x2A, 0x72, 0xB0), (0x1C, 0x27, 0x33))) > 2000


def test_names_stay_text_and_fit_in_a_program_without_the_fonts(explore, tmp_path):
    page = explore(treeviz.fit(write_awkward_table(tmp_path / "table.csv"), algorithm="id3"))
    path = saved(page, "svg", tmp_path)
    assert {*CLASSES} <= {*texts(path)}
    assert any(FEATURE in text for text in texts(path))
    image = Image.open(io.BytesIO(subprocess.check_output(["rsvg-convert", path]))).convert("L")
    assert image.crop((image.width - 6, 0, image.width - 1, image.height - 1)).getextrema() == (255, 255)


def test_a_case_is_saved_with_its_values_and_its_answer(explore, tennis, tmp_path):
    page = explore(tennis, CASE)
    field(page, "Outlook").select_option("Overcast")
    assert "Case: Outlook = Overcast → PlayTennis = Yes" in texts(saved(page, "svg", tmp_path))


def test_paper_has_the_whole_tree_however_it_was_zoomed(explore, tennis):
    page = explore(tennis, {"color_scheme": "dark"})
    card(page, 2).click()
    for _ in range(6):
        page.click("#zoom-in")
    printed = pdf_text(page.pdf())
    for text in ("Decision tree for PlayTennis", "Strong", "Overcast", "Node 2: IF"):
        assert text.replace(" ", "") in printed
    assert "Tryacase" not in printed
    page.emulate_media(media="print")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"


def test_paper_has_every_row_of_the_table(explore):
    tree = treeviz.from_model({"code": {f"P{number:03}": "ab"[number % 2] for number in range(130)}})
    printed = pdf_text(explore(tree, {"fragment": "#groups"}).pdf())
    assert printed.count("code=P") == 130
    assert printed.count("NodeRulePrediction") > 1
