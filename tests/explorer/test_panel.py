"""The figures in the explorer's panel."""

import pytest
from playwright.sync_api import expect
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import treeviz
from tests.explorer.test_explorer import card, cells
from tests.explorer.test_explorer_file import unpacked

# The trees below cut x between 2 and 3. On these rows, a cut between 6 and 7 is perfect.
X = list(range(1, 13))
Y = [0] * 6 + [1] * 6
EARLY = [0] * 2 + [1] * 10


def test_an_imported_test_is_bold_and_the_best_is_marked_apart(explore):
    model = DecisionTreeClassifier().fit([[x] for x in X], EARLY)
    page = explore(model, data={"x": X, "y": Y}, feature_names=["x"])
    card(page, 0).click()
    # Gini falls from 1/2 to 10/12 × (1 − 0.4² − 0.6²) = 0.4.
    assert [" ".join(row).split() for row in cells(page, ".candidates")] == [
        ["x", "≤", "6", "best", "0.500"],
        ["x", "≤", "2", "0.100"],
    ]
    assert page.inner_text(".chosen").split() == ["x", "≤", "2", "0.100"]


@pytest.mark.parametrize(
    ("model", "figure"),
    [
        # 1 − 10/12 × H(0.4), and 1/4 − 10/12 × 0.4 × 0.6.
        (DecisionTreeClassifier(criterion="entropy"), 0.191),
        (DecisionTreeRegressor(), 0.05),
    ],
)
def test_the_own_test_is_scored_by_the_trees_criterion(model, figure):
    model.fit([[x] for x in X], EARLY)
    table = unpacked(model, data={"x": X, "y": Y}, feature_names=["x"])["nodes"]["0"]["candidates"]
    assert (table["best"], table["chosen"], float(table["rows"][1][1])) == (0, 1, figure)


def test_the_own_test_is_weighted_as_its_rivals_are():
    tree = treeviz.fit({"x": X, "w": [1] * 12, "y": EARLY}, algorithm="cart", weights="w", task="classification")
    other = {"x": X, "w": [3] * 2 + [1] * 10, "y": Y}
    table = unpacked(tree, data=other)["nodes"]["0"]["candidates"]
    # Weights of 10 and 6 have a Gini of 0.469, and 10/16 × 0.48 = 0.3 is left.
    assert [row[1] for row in table["rows"]] == ["0.469", "0.169"]


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart"])
def test_on_the_training_rows_the_own_test_is_listed_once(algorithm):
    table = {"x": [*X, None, None], "y": [*"aaaaaabbbbbb", "a", "b"]}
    found = unpacked(treeviz.fit(table, algorithm=algorithm), data=table)["nodes"]["0"]["candidates"]
    assert (len(found["rows"]), found["chosen"], found["best"]) == (1, 0, -1)


def test_further_branches_have_their_own_figures(explore):
    codes = [f"P{number:02}" for number in range(70)]
    page = explore(treeviz.fit({"code": codes * 2, "y": ["a", "b"] * 70}, algorithm="id3", categorical=["code"]))
    hidden = 70 - page.locator(".treeviz-leaf").count()
    page.locator(".treeviz-rest").press("Enter")
    expect(page.locator("h2")).to_contain_text(str(hidden))
    assert page.locator("#detail dd").first.inner_text() == str(2 * hidden)
    assert sum(int(row[2]) for row in cells(page, ".classes")) == 2 * hidden


@pytest.mark.parametrize("cards", ["full", "plain"])
def test_a_split_shows_its_rate_its_test_rows_and_its_note(explore, tennis, data, cards):
    test = {
        "Outlook": ["Sunny"] * 4,
        "Humidity": ["High"] * 4,
        "Wind": ["Weak"] * 4,
        "PlayTennis": ["Yes"] + ["No"] * 3,
    }
    page = explore(tennis, event="Yes", test=test, note={1: "Dry days"}, cards=cards)
    card(page, 1).click()
    # Wilson's intervals for 2 of 5 and for 1 of 4.
    assert cells(page, ".outcome") == [
        ["samples", "5", "4"],
        ["PlayTennis", "2 (40%)", "1 (25%)"],
        ["95% CI", "12–77%", "5–70%"],
    ]
    assert page.inner_text(".remark") == "Dry days"
