"""Reaching a node by the search, the address and the browser's history, and on a small screen."""

import pytest
from playwright.sync_api import expect

import treeviz
from tests.explorer.test_explorer import CARD, card, picked, tab_to

PHONE = {"has_touch": True, "is_mobile": True}
TEXT_SIZE = "document.getElementById('scene').getScreenCTM().a * 10"


def found(page, query):
    """The matches, in the order that Enter visits them."""
    page.fill("#query", query)
    visited = []
    for _ in range(int(page.inner_text("#found").removeprefix("找到").split()[0])):
        page.press("#query", "Enter")
        visited.append(picked(page))
    return visited


def test_search_finds_categories_that_no_edge_names(explore):
    towns = [f"town {letter}" for letter in "abcdefghijklmnopqrstuvwxyz"]
    tree = treeviz.fit({"home": towns * 2, "y": (["p"] * 12 + ["q"] * 14) * 2}, algorithm="cart")
    page = explore(tree, rename={"town l": "Lund", "home": "birthplace", "q": "stays"}, note={1: "Ask again"})
    shown = page.text_content("#scene")
    assert "+4 more" in shown
    assert "town z" not in shown
    assert "Lund" not in shown
    (few,), (many,) = ([node.id for node in tree.nodes if node.is_leaf and node.prediction == y] for y in "pq")
    assert found(page, "lund") == found(page, "town l") == [few]
    assert found(page, "town z") == found(page, "stays") == [many]
    assert found(page, "home") == found(page, "birthplace") == [0]
    assert found(page, "ask ag") == [1]
    assert found(page, "#2") == found(page, "node 2") == found(page, "2") == [2]


def test_search_finds_a_word_as_a_class_and_as_a_branch(explore):
    page = explore(treeviz.from_model({"有房": {"否": {"有工作": {"否": "否", "是": "是"}}, "是": "是"}}))
    assert found(page, "否") == [1, 2]
    assert found(page, "节点 4") == [4]


def test_whole_names_come_before_parts_of_names(explore):
    page = explore(treeviz.from_model({"air": {"normal": "yes", "wet": "no"}}))
    assert found(page, "no") == [2, 1]


def test_back_and_forward_retrace_the_folds(explore, large):
    page = explore(large)
    roots = [0]
    while len(roots) < 3:
        page.click("#fit")
        page.locator(".treeviz-fold").first.click()
        roots.append(picked(page))
    for go, root in ((page.go_back, roots[1]), (page.go_back, 0), (page.go_forward, roots[1])):
        go()
        expect(page.locator(CARD).first).to_have_attribute("data-node", str(root))


def test_back_from_an_address_and_one_that_names_no_node(explore, tennis):
    page = explore(tennis, max_depth=1)
    page.evaluate("location.hash = 'node-1'")
    expect(page.locator("h2")).to_have_text("Humidity")
    page.go_back()
    expect(page.locator("#detail")).to_be_hidden()
    for node, message in ((99999, "no node 99999. Its nodes are 0 to 7."), (2, "Node 2 is not in this file.")):
        page.evaluate(f"location.hash = 'node-{node}'")
        expect(page.locator("#notice")).to_contain_text(message)
    card(page, 0).click()
    expect(page.locator("#notice")).to_be_hidden()


def test_tab_rings_the_card_that_it_reaches(explore, tennis):
    page = explore(tennis)
    tab_to(page, CARD)
    expect(card(page, 0)).to_have_css("outline-style", "solid")
    expect(card(page, 0)).to_have_css("outline-width", "2px")


@pytest.mark.parametrize(("width", "height"), [(390, 800), (667, 375), (568, 320)])
def test_a_large_tree_is_readable_on_a_phone(explore, large, width, height):
    page = explore(large, {"viewport": {"width": width, "height": height}, **PHONE})
    assert page.evaluate(TEXT_SIZE) >= 8
    card(page, 0).tap()
    assert page.locator("#canvas").bounding_box()["height"] > 220
    expect(card(page, 0)).to_be_in_viewport(ratio=0.99)
    assert page.evaluate("document.documentElement.scrollWidth") == width
