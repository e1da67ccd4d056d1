"""The form for a reader's own case."""

import math

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace
from playwright.sync_api import expect
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeRegressor

import treeviz
from tests.awkward import CATEGORIES, CLASSES, FEATURE, OTHER, write_awkward_table
from tests.explorer.cases import assert_agreement, random_rows, random_tree, typed
from tests.explorer.test_explorer import card, picked, tab_to
from tests.explorer.test_explorer_file import unpacked
from treeviz.model.splits import Presence
from treeviz.model.tree import Feature, Node, Tree

CASE = {"fragment": "#case"}
SEEDS = 16


def field(page, label):
    return page.locator("#fields").get_by_label(label, exact=True)


def on_path(page):
    return page.locator("[role=treeitem]:not(.off-path)").evaluate_all("all => all.map(own => +own.dataset.node)")


def test_random_trees_answer_as_predict_does(explore, tmp_path):
    page = explore(random_tree(0), CASE)
    answered = 0
    for seed in range(SEEDS):
        tree, rows = random_tree(seed), random_rows(seed, 100)
        page.goto(treeviz.render(tree, tmp_path / f"{seed}.html").as_uri() + "#case")
        page.wait_for_selector("#answer h2")
        answered += assert_agreement(typed(page.evaluate, rows), tree, rows)
    assert SEEDS * 40 < answered < SEEDS * 95


def test_the_drawn_path_ends_at_the_leaf_of_a_librarys_own_routing(explore):
    x = np.random.default_rng(0).uniform(size=(60, 2)).round(2)
    model = DecisionTreeRegressor(max_leaf_nodes=8, random_state=0).fit(x, x[:, 0] + x[:, 1] ** 2)
    cuts = model.tree_.threshold[model.tree_.feature >= 0]
    edges = [near for cut in cuts for near in (cut, round(cut, 3), math.nextafter(cut, 1), cut + 3e-8, cut - 3e-8)]
    rows = np.random.default_rng(1).choice(edges, (200, 2)).tolist()
    tree = treeviz.from_model(model, feature_names=["a", "b"])
    found = typed(explore(tree, CASE).evaluate, [{"a": a, "b": b} for a, b in rows])
    assert [own["answer"] for own in found] == model.predict(rows).tolist()
    assert [[tree.model.nodes[at].value for at in own["ends"]] for own in found] == [[own["answer"]] for own in found]


def test_a_value_that_is_left_out_is_shared_among_the_branches(explore, tennis):
    page = explore(tennis)
    page.click("#tab-case")
    field(page, "Outlook").select_option("Sunny")
    # Of the five sunny days, three were humid and had no game.
    assert page.inner_text("#answer").split("\n\n") == [
        "PlayTennis = No",
        "probabilities: No (60%), Yes (40%)",
        "The answer is a weighted average of 2 groups.",
        "Tested on the path, but not given: Humidity.",
    ]
    assert on_path(page) == [0, 1, 2, 3]
    assert page.locator(".asked label").all_inner_texts() == ["Outlook", "Humidity"]
    field(page, "Humidity").select_option("Normal")
    expect(page.locator("#answer h2")).to_have_text("PlayTennis = Yes")
    assert (on_path(page), page.locator(".on-path").count()) == ([0, 1, 3], 2)
    assert page.locator("#reasons .path li").all_inner_texts() == ["Root", "Outlook = Sunny", "Humidity = Normal"]
    assert page.url.endswith("#case")
    page.click(".ends button")
    assert picked(page) == 3
    page.go_back()
    expect(field(page, "Humidity").locator("option:checked")).to_have_text("Normal")
    page.click("#clear")
    expect(page.locator("#answer")).to_contain_text("Yes (64%), No (36%)")


def test_a_table_of_other_rows_changes_no_answer(explore, tennis):
    other = {"Outlook": ["Sunny", "Foggy", "Rain"], "Humidity": ["Normal"] * 3, "Wind": ["Weak"] * 3}
    page = explore(tennis, CASE, data=other | {"PlayTennis": ["No"] * 3})
    outlooks = ("Sunny", "Foggy", "Rain", None)
    rows = [{"Outlook": own, "Humidity": wet, "Wind": None} for own in outlooks for wet in ("Normal", None)]
    assert assert_agreement(typed(page.evaluate, rows), tennis, rows) == 8


def test_numbers_are_read_as_the_cards_write_them(explore):
    table = {"pay": [f"${pay:,}" for pay in (900, 1100, 1300, 1500)], "cost": ["10 kg"] * 2 + ["15001 kg"] * 2}
    model = treeviz.fit(table, task="regression", min_leaf=1, prune=False).model
    root, *leaves = model.nodes
    sharing = replace(root, split=replace(root.split, missing=None))
    page = explore(treeviz.Tree(replace(model, nodes=(sharing, *leaves))), CASE)
    # Half of the rows go each way.
    expect(page.locator("#answer h2")).to_have_text("cost = 7506 kg")
    for text, cost in (("$1,201", "15,001"), ("１２００", "10"), ("−5", "10"), ("1.3e3", "15,001")):
        field(page, "pay").fill(text)
        expect(page.locator("#answer h2")).to_have_text(f"cost = {cost} kg")
    for text in ("1,2", "10²", "€5", "1e999", "many"):
        field(page, "pay").fill(text)
        expect(page.locator("#answer")).to_have_text("No answerThe value of pay cannot be read.")
        expect(page.locator(".fault")).to_contain_text("Write a number")
        assert page.locator(".on-path").count() == 0


@pytest.mark.parametrize(
    ("cells", "tried", "wrong"),
    [
        (["2023-11", "2023-12", "2024-01", "2024-02"], ["2023年12月", "2023-12-16", "2023-12-17", "2024-1"], "2024-13"),
        (["08:00", "09:30", "09:32", "23:00"], ["9:30", "09:31", "09:31:01", "00:00"], "24:10"),
        (["2023-02-26", "2023-02-28", "2023-03-01", "2024-01-01"], ["2023/2/28", "2023年3月1日"], "2023-02-29"),
    ],
)
def test_months_times_and_dates(explore, cells, tried, wrong):
    tree = treeviz.fit({"when": cells, "y": list("aabb")}, algorithm="cart", min_leaf=1, prune=False)
    page = explore(tree, CASE)
    rows = [{"when": text} for text in [*cells, *tried]]
    *found, refused = typed(page.evaluate, [*rows, {"when": wrong}])
    assert [own["answer"] for own in found] == ["ab".index(tree.predict([row])[0]) for row in rows]
    assert refused["answer"] is None


def test_a_value_between_the_printed_threshold_and_the_exact_one_is_explained(explore):
    page = explore(treeviz.fit({"age": [1, 2, 3, 4], "y": list("aabb")}, algorithm="cart", prune=False), CASE)
    field(page, "age").fill("2.4")
    assert page.locator("#reasons .path li").last.inner_text().split("\n\n") == [
        "age ≤ 2",
        "The exact threshold is 2.5.",
    ]
    field(page, "age").fill("2")
    assert page.locator("#reasons .path .note").count() == 0


def test_a_risk_tree_leads_with_the_rate_of_the_group(explore, tennis):
    page = explore(tennis, CASE, event="Yes", lang="zh")
    field(page, "Outlook").select_option("Overcast")
    # Wilson's interval for 4 of 4.
    expect(page.locator("#answer h2")).to_contain_text("100%")
    expect(page.locator("#answer")).to_contain_text("51–100%")


def test_the_view_follows_a_case_into_a_fold(explore, large):
    page = explore(large, CASE)
    row = {"x0": 0.31, "x1": -0.2, "x2": 1.1, "x3": 0.05}
    for name, value in row.items():
        field(page, name).fill(str(value))
    (leaf,) = large.apply([row]).tolist()
    expect(page.locator("#trail")).to_be_visible()
    expect(card(page, leaf)).to_be_in_viewport()
    assert on_path(page)[-1] == leaf


@pytest.mark.parametrize("part", [{"max_depth": 1}, {"root": 1}])
def test_a_page_of_a_part_answers_only_within_it_and_holds_no_more(explore, tennis, part):
    page = explore(tennis, CASE, **part)
    field(page, "Outlook").select_option("Rain")
    expect(page.locator("#answer")).to_contain_text("No answerThe case goes on into a part of the tree that is not in")
    assert "Strong" not in str(unpacked(tennis, **part))


def test_names_in_the_form_stay_text_and_the_keyboard_fills_it(explore, tmp_path):
    page = explore(treeviz.fit(write_awkward_table(tmp_path / "table.csv"), algorithm="id3"))
    tab_to(page, "#tab-case")
    page.keyboard.press("Enter")
    tab_to(page, "#fields select")
    for key in ("ArrowDown", "ArrowDown", "Tab", "v"):
        page.keyboard.press(key)
    assert page.locator("#fields label").all_inner_texts() == [FEATURE, OTHER]
    assert page.locator("#fields option:checked").all_inner_texts() == [CATEGORIES[1], "v"]
    assert page.inner_text("#answer h2") == f"</title><i> = {CLASSES[0]}"
    assert page.locator("aside img").count() == 0


def test_a_column_that_is_tested_only_for_presence_keeps_its_categories_out(explore):
    nodes = (Node(0, Presence("carer"), (1, 2)), Node(1, label=0), Node(2, label=1))
    carer = Feature("carer", "categorical", ("Ann Secret", "Bo Secret"))
    tree = treeviz.Tree(Tree(task="classification", classes=("home", "ward"), features=(carer,), nodes=nodes))
    assert "Secret" not in str(unpacked(tree))
    page = explore(tree, CASE)
    expect(page.locator("#answer h2")).to_have_text("class = ward")
    field(page, "carer").select_option(label="any value")
    expect(page.locator("#answer h2")).to_have_text("class = home")


def test_an_empty_field_is_a_pipelines_own_missing_value(explore):
    table = pd.DataFrame({"deck": ["A", "B", np.nan] * 4, "fare": [1.0, np.nan, 3.0, 9.0] * 3}).astype({"deck": object})
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    columns = make_column_transformer((OneHotEncoder(handle_unknown="ignore"), ["deck"]), (numbers, ["fare"]))
    model = make_pipeline(columns, DecisionTreeRegressor(random_state=0)).fit(table, range(12))
    page = explore(model, CASE)
    assert field(page, "deck").locator("option").all_inner_texts() == ["not given", "A", "B", "another value"]
    found = typed(page.evaluate, table.replace({np.nan: None}).to_dict("records"))
    assert [own["answer"] for own in found] == model.predict(table).tolist()
