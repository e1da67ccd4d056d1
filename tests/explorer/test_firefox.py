"""The explorer and the formulas in Firefox."""

import io

import pytest
from PIL import Image

import treeviz
from tests.explorer.cases import assert_agreement, random_rows, random_tree, typed
from tests.explorer.test_embedded import CUT_OFF, MANY_CLASSES
from tests.reading import pdf_text

READY = "document.body.classList.contains('ready')"
TITLE = "document.querySelector('#detail:not([hidden]) h2')?.textContent"
FIRST_CARD = "Number(document.querySelector('[role=treeitem]').dataset.node)"


def test_picking_searching_and_going_back(firefox, tennis, data, tmp_path):
    firefox.visit(treeviz.render(tennis, tmp_path / "tree.html", data=data / "tennis.csv"))
    firefox.wait_for(READY)
    firefox.click('[role=treeitem][data-node="1"]')
    assert firefox.evaluate(TITLE) == "Humidity"
    assert firefox.evaluate("document.querySelector('.chosen').innerText").split()[:2] == ["Humidity", "0.971"]
    firefox.press("/", *"wind", "Enter")
    assert firefox.evaluate(TITLE) == "Wind"
    firefox.evaluate("history.back()")
    firefox.wait_for(f"!{TITLE} && !location.hash")


def test_folds_open_and_history_retraces_them(firefox, large, tmp_path):
    firefox.visit(treeviz.render(large, tmp_path / "tree.html"))
    firefox.wait_for(READY)
    firefox.click("#fit")
    firefox.click(".treeviz-fold")
    opened = firefox.evaluate(FIRST_CARD)
    assert opened > 0
    for way, root in (("back", 0), ("forward", opened)):
        firefox.evaluate(f"history.{way}()")
        firefox.wait_for(f"{FIRST_CARD} === {root}")


def test_tab_reaches_the_tree_and_shows_it(firefox, tennis, tmp_path):
    firefox.visit(treeviz.render(tennis, tmp_path / "tree.html"))
    firefox.wait_for(READY)
    firefox.click("#fit")
    firefox.press("Tab")
    assert firefox.evaluate("document.activeElement.dataset.node") == "0"
    assert firefox.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"


def test_chinese_text_keeps_inside_its_cards(firefox, glasses, tmp_path):
    firefox.visit(treeviz.render(glasses, tmp_path / "tree.html"), "#node-0", 390, 800)
    firefox.wait_for(f"{READY} && document.fonts.status === 'loaded'")
    assert firefox.evaluate(TITLE) == glasses.root.feature
    assert "loaded" in firefox.evaluate("[...document.fonts].map((face) => face.status)")
    margins = firefox.evaluate("""[...document.querySelectorAll("[role=treeitem] text")].map((text) => {
        const [own, card] = [text.getBBox(), text.parentElement.firstElementChild.getBBox()];
        return Math.min(own.x, card.width - own.x - own.width);
    })""")
    assert min(margins) > 0


@pytest.mark.parametrize("width", [390, 1280])
def test_formulas_are_typeset_and_whole(firefox, tmp_path, width):
    treeviz.explain(treeviz.fit(MANY_CLASSES, algorithm="c45"), MANY_CLASSES, 0).save(tmp_path / "working.html")
    firefox.visit(tmp_path / "working.html", width=width)
    stacked = firefox.evaluate("""[...document.querySelectorAll("mfrac")].map((fraction) => {
        const [above, below] = [...fraction.children].map((side) => side.getBoundingClientRect());
        return above.bottom <= below.top;
    })""")
    assert len(stacked) > 10
    assert all(stacked)
    assert firefox.evaluate(CUT_OFF) == []


@pytest.mark.parametrize("seed", [3, 11])
def test_the_form_answers_as_predict_does(firefox, tmp_path, seed):
    tree, rows = random_tree(seed), random_rows(seed, 60)
    firefox.visit(treeviz.render(tree, tmp_path / "tree.html"), "#case")
    firefox.wait_for(READY)
    assert assert_agreement(typed(firefox.evaluate, rows), tree, rows) > 5


def test_the_table_sorts_and_leads_to_a_node(firefox, tennis, tmp_path):
    firefox.visit(treeviz.render(tennis, tmp_path / "tree.html"))
    firefox.wait_for(READY)
    firefox.click("#tab-groups")
    firefox.click("#group-head th:nth-child(4) button")
    firefox.click("#group-rows .conditions")
    assert firefox.evaluate("location.hash") == "#node-4"


def test_a_branch_is_saved_and_printed(firefox, tennis, tmp_path):
    firefox.visit(treeviz.render(tennis, tmp_path / "tree.html"), "#node-0")
    firefox.wait_for(READY)
    firefox.evaluate("void (URL.createObjectURL = (file) => ((window.picture = file), '#'))")
    firefox.evaluate("void (HTMLAnchorElement.prototype.click = () => {})")
    firefox.click("#save summary")
    firefox.click("#save-png")
    firefox.wait_for("window.picture")
    image = Image.open(
        io.BytesIO(bytes(firefox.evaluate("picture.arrayBuffer().then((own) => [...new Uint8Array(own)])")))
    ).convert("RGB")
    assert dict(map(reversed, image.getcolors(1 << 20)))[0x1C, 0x27, 0x33] > 2000
    printed = pdf_text(firefox.printed())
    assert "Overcast" in printed
    assert "Groups" not in printed
