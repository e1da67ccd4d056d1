"""What a reader sees first, and that all the rest can be reached. Each check is a script, so Firefox runs it too."""

import numpy as np
import pytest

import treeviz
from tests.awkward import chain, grown

LAPTOP, PHONE = (1366, 650), (390, 700)
READY = "document.body.classList.contains('ready') && document.fonts.status === 'loaded'"
TEXT_SIZE = "document.getElementById('scene').getScreenCTM().a * 10"
PICKED = "Number(document.querySelector('[aria-selected=true]').dataset.node)"
# Whether an element is inside another, and is what a click on its start would hit.
IS_SEEN = """(own, outer) => {
    const [box, room] = [own, outer].map((one) => one.getBoundingClientRect());
    const isInside = [box.left - room.left, room.right - box.right, box.top - room.top, room.bottom - box.bottom]
        .every((margin) => margin >= 0);
    return isInside && outer.contains(document.elementFromPoint(box.left + 3, box.top + box.height / 2));
}"""


class Chromium:
    """Playwright's page, with the calls of `tests.firefox.Firefox`."""

    def __init__(self, visit):
        self._visit = visit

    def visit(self, path, fragment, width, height):
        page = self._visit(path, fragment=fragment, viewport={"width": width, "height": height})
        self.evaluate = page.evaluate
        self.wait_for = page.wait_for_function
        self.click = lambda selector: page.locator(selector).first.click()


@pytest.fixture(params=["chromium", "firefox"])
def opened(request, tmp_path):
    is_firefox = request.param == "firefox"
    browser = request.getfixturevalue("firefox") if is_firefox else Chromium(request.getfixturevalue("visit"))

    def call(tree, size=LAPTOP, fragment="", **options):
        browser.visit(treeviz.render(tree, tmp_path / "tree.html", **options), fragment, *size)
        browser.wait_for(READY)
        return browser

    return call


def each(browser, selector, expression="own.textContent"):
    return browser.evaluate(f"[...document.querySelectorAll({selector!r})].map((own) => {expression})")


def seen(browser, selector, within="#canvas"):
    return each(browser, selector, f"({IS_SEEN})(own, document.querySelector({within!r}))")


def search(browser, query):
    """The nodes that Enter visits."""
    return browser.evaluate(f"""(() => {{
        const box = Object.assign(document.getElementById("query"), {{ value: {query!r} }});
        box.dispatchEvent(new Event("input"));
        const count = Number(/\\d+/.exec(document.getElementById("found").value));
        return Array.from({{ length: count }}, () => (box.form.requestSubmit(), {PICKED}));
    }})()""")


@pytest.mark.parametrize(("nodes", "options", "least"), [(15, {}, 11), (15, {"layout": "down"}, 9), (31, {}, 9)])
def test_a_small_tree_is_whole_and_readable_on_a_laptop(opened, nodes, options, least):
    browser = opened(grown(nodes), **options)
    assert seen(browser, "[role=treeitem]") == [True] * nodes
    assert browser.evaluate(TEXT_SIZE) >= least


def test_a_phone_starts_with_the_root_and_its_children(opened, large):
    browser = opened(large, PHONE)
    assert seen(browser, '[aria-level="1"], [aria-level="2"]') == [True] * 3
    assert browser.evaluate(TEXT_SIZE) >= 9
    assert each(browser, "aside", "own.offsetHeight")[0] < 0.1 * PHONE[1]
    browser.click('[aria-level="1"]')
    assert each(browser, "aside", "own.offsetHeight")[0] < 0.25 * PHONE[1]
    browser.click("#more-panel")
    assert each(browser, "aside", "own.offsetHeight")[0] > 0.4 * PHONE[1]


def test_a_teaching_tree_is_whole_on_a_phone(opened, tennis):
    browser = opened(tennis, PHONE)
    assert seen(browser, "[role=treeitem]") == [True] * 8
    assert browser.evaluate(TEXT_SIZE) >= 9


def test_the_trail_and_the_path_mark_their_gaps_and_open_them(opened):
    browser = opened(chain(40), fragment="#node-80")
    root = each(browser, "[role=treeitem]", "Number(own.dataset.node)")[0]
    steps = ["Root", *(f"q{level} = yes" for level in range(40))]
    above = steps[: root // 2 + 1]
    assert each(browser, "#crumbs li") == ["Root", f"… {len(above) - 6} more …", *above[-5:]]
    browser.click("#crumbs .gap button")
    assert each(browser, "#crumbs li") == above
    browser.evaluate("document.querySelector('.path .gap button').click()")
    assert each(browser, ".path li") == steps


@pytest.mark.parametrize(
    ("options", "text"),
    [
        ({"highlight": [80]}, "highlighted"),
        ({"note": {80: "Look <here>"}}, "Look <here>"),
        ({"row": {f"q{level}": "yes" for level in range(40)}}, "the row ends here"),
    ],
)
def test_a_mark_inside_a_fold_has_a_sign_and_a_link(opened, options, text):
    browser = opened(chain(40), **options)
    assert seen(browser, ".flag") == [True]
    assert each(browser, "#mark-links button") == [f"node 80: {text}"]
    browser.click("#mark-links button")
    assert browser.evaluate(PICKED) == 80
    assert each(browser, "#marks", "own.hidden") == [True]


def test_a_condition_is_found_however_it_is_typed(opened):
    table = {"calls": [0, 1, 2, 10, 11, 12] * 3, "城市": ["广州"] * 6 + ["深圳"] * 6 + ["北京"] * 6}
    table["y"] = list("aabbccaabbcc") + ["d"] * 6
    tree = treeviz.fit(table, algorithm="cart", prune=False)
    browser = opened(tree, layout="right")
    steps = dict(each(browser, "[role=treeitem]", "[own.querySelector('text').textContent, +own.dataset.node]"))
    for query in ("calls <= 1", "calls≤1", "CALLS =< 1", "calls < 2", "ｃａｌｌｓ＜＝１"):
        assert search(browser, query) == [steps["calls ≤ 1"]]
    assert search(browser, "calls > 1") == search(browser, "calls>=2") == [steps["calls ≥ 2"]]
    assert search(browser, "城市=北京") == [steps["城市 = 北京"]]
    assert search(browser, "城市＝广州") == [1 + (steps["城市 = 北京"] == 1)]
    assert search(browser, "calls=广州") == []


@pytest.mark.parametrize(("size", "classes"), [(LAPTOP, 19), (PHONE, 30)])
def test_every_class_is_in_the_legend_and_the_panel(opened, size, classes):
    table = {"x": np.arange(2 * classes), "y": [f"a long name {at // 2}" for at in range(2 * classes)]}
    browser = opened(treeviz.fit(table, algorithm="cart", max_depth=2, prune=False), size, "#node-0")
    if size == PHONE:
        browser.click("#whole-legend")
    assert seen(browser, "#legend span", "#legend") == [True] * classes
    browser.evaluate("document.querySelector('.classes .gap button').click()")
    assert len(set(each(browser, ".classes td:first-child"))) == classes


def test_further_branches_have_an_address_and_a_list_that_opens(opened):
    tree = treeviz.from_model({"code": {f"P{number:02}": "ab"[number % 2] for number in range(60)}})
    browser = opened(tree)
    browser.click(".treeviz-rest")
    address, leaves = browser.evaluate("location.hash"), each(browser, ".treeviz-leaf")
    assert address == "#node-0-more-44"
    browser = opened(tree, fragment=address)
    assert each(browser, ".treeviz-leaf") == leaves
    browser.evaluate("document.querySelector('.branches .gap button').click()")
    assert each(browser, ".branches li") == [f"code = P{number}" for number in range(16, 60)]


def test_the_roots_rule_says_that_it_is_all_rows(opened, tennis):
    assert each(opened(tennis, fragment="#node-0"), ".rule") == ["Node 0: all rows, before any split"]
