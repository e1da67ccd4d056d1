"""The explorer in a browser."""

import re

import pytest
from playwright.sync_api import expect

import treeviz
from tests.awkward import CATEGORIES, CLASSES, FEATURE, OTHER, chain, write_awkward_table

CARD = "[role=treeitem]"


def card(page, node):
    return page.locator(f'{CARD}[data-node="{node}"]')


def picked(page):
    return int(page.locator("[aria-selected=true]").get_attribute("data-node"))


def tab_to(page, selector):
    for _ in range(40):
        page.keyboard.press("Tab")
        if page.locator(f"{selector}:focus").count():
            return
    raise AssertionError(f"Tab does not reach {selector}")


def cells(page, table):
    return [row.locator("td").all_text_contents() for row in page.locator(f"{table} tr:has(td)").all()]


def test_a_click_tells_of_the_node(explore, tennis, data):
    page = explore(tennis, data=data / "tennis.csv")
    card(page, 1).click()
    assert page.inner_text("h2") == "Humidity"
    assert page.locator("#detail dd").all_inner_texts() == ["5", "0.971", "0.971", "1.000"]
    assert cells(page, ".classes") == [["No", "", "3", "60%"], ["Yes", "", "2", "40%"]]
    # Mitchell (1997), figure 3.4, gives these gains to two places.
    assert [row[:2] for row in cells(page, ".candidates")] == [
        ["Humidity", "0.971"],
        ["Temperature", "0.571"],
        ["Wind", "0.020"],
    ]
    card(page, 2).click()
    assert page.inner_text(".rule").startswith("Node 2: IF Outlook = Sunny\nAND Humidity = High\nTHEN PlayTennis = No")
    assert page.locator(".path li").all_inner_texts() == ["Root", "Outlook = Sunny", "Humidity = High"]
    assert page.locator(".on-path").count() == 2
    page.locator(".path button").first.click()
    assert picked(page) == 0
    assert len([url for url in page.requested if not url.startswith("data:")]) == 1


def test_pan_zoom_and_fit(explore, tennis):
    page = explore(tennis)
    start = card(page, 0).bounding_box()
    page.mouse.move(start["x"] + 20, start["y"] + 20)
    page.mouse.down()
    page.mouse.move(start["x"] + 120, start["y"] + 60, steps=4)
    page.mouse.up()
    moved = card(page, 0).bounding_box()
    assert (moved["x"] - start["x"], moved["y"] - start["y"]) == pytest.approx((100, 40), abs=1)
    expect(page.locator("#detail")).to_be_hidden()  # a drag is not a click
    page.mouse.wheel(0, -120)
    page.wait_for_function(f"document.querySelector('{CARD}').getBoundingClientRect().width > {start['width'] + 5}")
    page.click("#fit")
    assert card(page, 0).bounding_box() == pytest.approx(start)
    page.click("#zoom-out")
    assert card(page, 0).bounding_box()["width"] < 0.8 * start["width"]


def test_folds_open_and_the_trail_leads_back(explore, large):
    page = explore(large)
    opened = []
    while page.locator(".treeviz-fold").count():
        assert page.locator(CARD).count() < 70
        fold = page.locator(".treeviz-fold").first
        opened.append(int(fold.get_attribute("data-node")))
        page.click("#fit")
        fold.click()
        assert picked(page) == int(page.locator(".treeviz-split").first.get_attribute("data-node")) == opened[-1]
    rule = treeviz.show(large, "rules", node=opened[-1])
    assert page.inner_text(".rule").split() == rule.split()
    assert len(opened) > 1
    page.click("#back")
    assert picked(page) == opened[-1]
    page.locator("#crumbs button").first.click()
    assert picked(page) == 0
    expect(page.locator("#trail")).to_be_hidden()


def test_search_reaches_into_folds(explore, large):
    page = explore(large)
    matches = [node.id for node in large.nodes if node.feature == "x3"]
    page.fill("#query", " Ｘ3")
    assert page.inner_text("#found") == f"{len(matches):,} found"
    assert page.locator(".holds-match").count()
    page.press("#query", "Shift+Enter")
    assert picked(page) == matches[-1]
    page.press("#query", "Enter")
    assert picked(page) == matches[0]
    page.fill("#query", "down")
    assert page.inner_text("#found") == f"{sum(n.is_leaf and n.prediction == 'down' for n in large.nodes):,} found"
    page.fill("#query", "nothing")
    page.press("#query", "Enter")
    assert page.inner_text("#found") == "0 found"


def test_the_keyboard_does_everything(explore, large):
    page = explore(large)
    tab_to(page, CARD)
    page.keyboard.press("Enter")
    first, second = (child.id for child in large.root.children)
    for key, node in (("ArrowRight", first), ("ArrowDown", second), ("ArrowUp", first), ("ArrowLeft", 0)):
        page.keyboard.press(key)
        assert picked(page) == node
    while not page.locator(".treeviz-fold[aria-selected=true]").count():
        page.keyboard.press("ArrowRight")
    fold = picked(page)
    page.keyboard.press("Enter")
    expect(page.locator("#trail")).to_be_visible()
    page.keyboard.press("Backspace")
    expect(page.locator(f'.treeviz-fold[data-node="{fold}"]')).to_be_focused()
    page.keyboard.press("/")
    expect(page.locator("#query")).to_be_focused()


def test_touch_on_a_phone(explore, tennis):
    page = explore(tennis, {"phone": True})
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    before = card(page, 0).bounding_box()["width"]
    touch = page.context.new_cdp_session(page)
    for kind, apart in (("touchStart", 40), ("touchMove", 60), ("touchMove", 80), ("touchEnd", 0)):
        points = [{"x": 195 + side * apart, "y": 330, "id": side + 1} for side in (-1, 1) if apart]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        page.wait_for_timeout(60)  # fingers that lift at speed start a fling, which swallows the next tap
    assert card(page, 0).bounding_box()["width"] == pytest.approx(2 * before, rel=0.05)
    page.tap("#fit")
    card(page, 2).tap()
    expect(page.locator("h2")).to_have_text("No")
    expect(card(page, 2)).to_be_in_viewport(ratio=0.99)
    shown, panel = card(page, 2).bounding_box(), page.locator("aside").bounding_box()
    assert shown["y"] + shown["height"] <= panel["y"]


def test_the_default_theme_follows_the_screen(explore, tennis):
    def lightness(page, selector, style):
        colour = page.locator(selector).first.evaluate(f"own => getComputedStyle(own).{style}")
        return sum(map(int, re.findall(r"\d+", colour)[:3])) / 765

    page = explore(tennis, {"color_scheme": "dark"})
    assert lightness(page, "body", "backgroundColor") < 0.2
    assert lightness(page, ".treeviz-leaf rect", "fill") < 0.35 < 0.8 < lightness(page, ".treeviz-leaf text", "fill")
    page.click("#theme")
    assert lightness(page, ".treeviz-leaf text", "fill") < 0.2 < 0.8 < lightness(page, ".treeviz-leaf rect", "fill")
    page = explore(tennis, {"color_scheme": "dark"}, theme="greyscale")
    assert lightness(page, "body", "backgroundColor") == 1


def test_names_stay_text(explore, tmp_path):
    table = write_awkward_table(tmp_path / "table.csv")
    page = explore(treeviz.fit(table, algorithm="id3"), data=table)
    assert page.title() == "Decision tree for </title><i>"
    assert page.locator(".legend span").all_inner_texts() == list(CLASSES)
    card(page, 0).click()
    assert page.inner_text("h2") == FEATURE
    assert [row[0] for row in cells(page, ".candidates")] == [FEATURE, OTHER]
    card(page, 3).click()
    assert f"{FEATURE} = {CATEGORIES[1]}\nAND {OTHER} = u" in page.inner_text(".rule")
    page.fill("#query", FEATURE)
    assert page.inner_text("#found") == "1 found"
    assert page.locator("img, b:not(.legend > b)").count() == 0
    assert page.locator("script").count() == 2


def test_a_chinese_tree_has_a_chinese_page(explore, data):
    page = explore(treeviz.fit(data / "glasses.csv", algorithm="id3"))
    assert page.get_attribute("html", "lang") == "zh-Hans"
    page.fill("#query", "头发")
    page.press("#query", "Enter")
    assert page.inner_text("h2") == "头发长短"
    assert page.locator("#detail dt").all_inner_texts() == ["样本数", "信息熵", "信息增益", "增益率"]


def test_the_end_of_a_deep_chain_has_an_address(explore):
    page = explore(chain(5000), {"fragment": "#node-10000"})
    assert page.inner_text("h2") == "end"
    assert page.inner_text(".rule").count("= yes") == 5000
    assert "… 4,977 more …" in page.locator(".path li").all_inner_texts()
    assert page.locator("#crumbs li").count() == 7


def test_every_branch_of_a_wide_split_can_be_reached(explore):
    page = explore(treeviz.from_model({"postcode": {f"P{number:03}": "ab"[number % 2] for number in range(200)}}))
    seen = set()
    while True:
        seen |= set(page.locator(".treeviz-leaf").evaluate_all("all => all.map(one => one.dataset.node)"))
        if not page.locator(".treeviz-rest").count():
            break
        page.locator(".treeviz-rest").press("Enter")
    assert len(seen) == 200


def test_a_lone_leaf_and_a_part_picked_by_hand(explore, tennis):
    page = explore(treeviz.fit({"x": [1, 2, 3], "y": ["a", "a", "a"]}))
    card(page, 0).click()
    assert "ALWAYS y = a" in page.inner_text(".rule")
    page = explore(tennis, root=1, max_depth=0)
    card(page, 1).click()
    assert "not in this file" in page.inner_text("#detail")
    assert "IF Outlook = Sunny" in page.inner_text(".rule")


def test_the_first_part_shows_without_the_script(visit, tennis, tmp_path):
    page = visit(treeviz.render(tennis, tmp_path / "tree.html"), java_script_enabled=False)
    assert page.locator("#canvas").get_by_text("Outlook", exact=True).is_visible()
