"""The table of all the groups."""

from playwright.sync_api import expect

import treeviz
from tests.awkward import CLASSES, chain, write_awkward_table
from tests.explorer.test_explorer import picked, tab_to
from tests.explorer.test_explorer_file import unpacked

GROUPS = {"fragment": "#groups"}
ROWS = "rows => rows.map((row) => [...row.querySelectorAll(':scope > :not(.bar)')].map((cell) => cell.textContent))"


def rows(page):
    return page.locator("#group-rows tr").evaluate_all(ROWS)


def listed(page):
    return [int(row[0]) for row in rows(page)]


def sort_by(page, heading):
    page.locator("#group-head").get_by_role("button", name=heading, exact=True).click()


def wards():
    """Four wards, whose rates of falls are 1/10, 3/4, 25/62 and 2/5. The last two both print as 40%."""
    counts = {"A": (1, 9), "B": (3, 1), "C": (25, 37), "D": (2, 3)}
    cases = [(ward, y) for ward, own in counts.items() for y in ["fell"] * own[0] + ["safe"] * own[1]]
    return treeviz.fit({"ward": [ward for ward, _ in cases], "y": [y for _, y in cases]}, algorithm="id3")


def test_it_is_the_leaf_table(explore, data):
    options = {"event": "Yes", "test": data / "tennis.csv", "leaf_name": {2: "Muggy"}, "percentages": True}
    tree = treeviz.fit(data / "tennis.csv", algorithm="id3")
    page = explore(tree, GROUPS, **options)
    sort_by(page, "Node")
    lines = [line for line in treeviz.leaves(tree, **options).to_markdown().splitlines() if line.startswith("|")]
    head, _, *body = ([cell.strip() for cell in line.split("|")[1:-1]] for line in lines)
    assert page.locator("#group-head th").all_inner_texts() == head
    assert rows(page) == body


def test_a_risk_tree_starts_with_its_riskiest_group_and_sorts_by_exact_figures(explore):
    page = explore(wards(), GROUPS, event="fell")
    assert [row[1][-1] for row in rows(page)] == list("BCDA")
    sort_by(page, "fell")
    assert [row[1][-1] for row in rows(page)] == list("ADCB")
    expect(page.locator("[aria-sort=ascending]")).to_have_text("fell")
    sort_by(page, "Samples")
    assert [row[1][-1] for row in rows(page)] == list("CADB")


def test_a_class_sorts_by_its_share_and_a_number_by_its_value(explore):
    page = explore(wards(), GROUPS)
    sort_by(page, "safe")
    assert [row[1][-1] for row in rows(page)] == list("ADCB")
    page = explore(treeviz.fit({"x": list("pqr"), "y": [9.5, -20.5, 100.5]}, min_leaf=1, prune=False), GROUPS)
    sort_by(page, "Prediction")
    assert [row[2] for row in rows(page)] == ["100.5", "9.5", "-20.5"]


def test_filters_take_conditions_answers_and_a_least_size(explore, tennis):
    page = explore(tennis, GROUPS)
    for query, nodes in (("sunny", [2, 3]), ("outlook=rain, yes", [6]), ("Wind", [6, 7]), ("snow", []), ("", None)):
        page.fill("#filter", query)
        assert listed(page) == (nodes if nodes is not None else [2, 3, 4, 6, 7])
    page.fill("#least", "3")
    assert listed(page) == [2, 4, 6]
    expect(page.locator("#group-count")).to_have_text("3 of 5 groups")


def test_a_row_leads_to_its_node_and_back_by_keyboard(explore, large):
    page = explore(large)
    page.click("#tab-groups")
    expect(page.locator("#group-count")).to_have_text("601 of 601 groups")
    sort_by(page, "Samples")
    largest = max((node for node in large.nodes if node.is_leaf), key=lambda node: node.samples)
    tab_to(page, "#group-rows a")
    page.keyboard.press("Enter")
    assert picked(page) == largest.id
    expect(page.locator("[aria-selected=true]")).to_be_in_viewport()
    page.go_back()
    expect(page.locator("#group-rows tr")).to_have_count(100)
    page.click("#more-groups")
    expect(page.locator("#group-rows a").nth(100)).to_be_focused()


def test_every_figure_is_on_the_screen_of_a_phone_and_names_stay_text(explore, tmp_path):
    tree = treeviz.fit(write_awkward_table(tmp_path / "table.csv"), algorithm="id3")
    page = explore(tree, {"phone": True, **GROUPS}, event=CLASSES[0])
    ends = page.locator("#groups :is(td, th)").evaluate_all("all => all.map(own => own.getBoundingClientRect().right)")
    assert 300 < max(ends) <= 390
    assert {row[2] for row in rows(page)} == set(CLASSES)
    assert page.locator("#groups :is(img, b)").count() == 0


def test_a_fold_that_does_not_open_is_one_group(explore, tennis):
    page = explore(tennis, GROUPS, max_depth=1)
    assert [row[:2] + row[3:4] for row in rows(page)] == [
        ["1", "Outlook = Sunny", "5 (36%)"],
        ["4", "Outlook = Overcast", "4 (29%)"],
        ["5", "Outlook = Rain", "5 (36%)"],
    ]
    expect(page.locator("#group-notes")).to_contain_text("counts as one group")


def test_the_file_grows_no_faster_than_the_depth():
    small, large = (len(str(unpacked(chain(depth)))) for depth in (100, 400))
    assert large < 4.2 * small


def test_a_numbered_class_is_headed_with_its_target():
    tree = treeviz.fit({"x": list("ppqq"), "died": [0, 0, 1, 1]}, task="classification")
    assert [column["heading"] for column in unpacked(tree)["groups"]["columns"]][-2:] == ["died = 0", "died = 1"]
