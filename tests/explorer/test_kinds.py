"""The table, the form and the panel of each kind of tree."""

import numpy as np
import pytest

import treeviz
from tests.explorer.cases import assert_agreement, typed
from tests.explorer.test_case import CASE, field
from tests.explorer.test_explorer import cells
from tests.explorer.test_groups import GROUPS, rows, sort_by

ROWS = [{"age": age, "stage": stage} for age in (None, 30, 44.5, 45, 60.5, 84) for stage in (None, "I", "III", "IV")]
# In ward A every patient dies, on days 1 to 5. In B two die, on days 20 and 30, and eight are last seen on day 40.
WARDS = {"ward": ["A"] * 5 + ["B"] * 10, "days": [1, 2, 3, 4, 5, 20, 30, *[40] * 8], "died": [1] * 7 + [0] * 8}


def patients(**columns):
    random = np.random.default_rng(0)
    age, stage = random.integers(30, 85, 400), random.choice(["I", "II", "III"], 400)
    risk = np.exp((age - 55) / 15 + (stage == "III"))
    return {"age": age, "stage": stage} | {name: make(random, risk) for name, make in columns.items()}


def sick(random, risk):
    return np.where(random.uniform(size=400) < risk / (1 + risk), "sick", "well")


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        (
            {"days": lambda random, risk: random.exponential(100 / risk), "y": lambda _, r: r % 1 < 0.8},
            {"time": "days"},
        ),
        (
            {"years": lambda _, risk: 1 + risk % 1, "y": lambda random, risk: random.poisson(risk)},
            {"exposure": "years"},
        ),
        ({"y": lambda random, risk: random.lognormal(risk)}, {"criterion": "absolute-error"}),
        ({"y": sick}, {"algorithm": "chaid"}),
        ({"y": sick}, {"algorithm": "ctree"}),
    ],
    ids=["survival", "rates", "medians", "chaid", "ctree"],
)
def test_the_form_answers_as_predict_does(explore, columns, options):
    tree = treeviz.fit(patients(**columns), target="y", max_depth=2, **options)
    found = typed(explore(tree, CASE).evaluate, ROWS)
    assert assert_agreement(found, tree, ROWS) == len(ROWS)
    assert len({str(own) for own in found}) >= 3


def test_an_edited_tree_is_routed_by_its_new_split_and_says_so(explore):
    table = patients(y=sick)
    tree = treeviz.edit(treeviz.fit(table, max_depth=0), table, split={0: "age <= 45"})
    page = explore(tree, CASE)
    assert assert_agreement(typed(page.evaluate, ROWS), tree, ROWS) > 0
    assert "Edited by hand" in page.inner_text("#reasons")


def test_a_survival_tree_has_its_medians_and_its_riskiest_group_first(explore):
    tree = treeviz.fit(WARDS, target="died", time="days", min_leaf=5, prune=False)
    page = explore(tree, GROUPS, at=25)
    head = page.locator("#group-head th").all_inner_texts()

    def column(heading):
        return [row[head.index(heading)] for row in rows(page)]

    assert (column("Median"), column("Survival at 25")) == (["3", "NR"], ["0%", "90%"])
    for heading, figures in (("Median", ["NR", "3"]), ("Events", ["5", "2"]), ("Survival at 25", ["90%", "0%"])):
        sort_by(page, heading)
        assert column(heading) == figures
    page.locator("#group-rows tr", has_text="ward = A").click()
    assert cells(page, ".outcome")[:3] == [["samples", "5"], ["events", "5"], ["median", "3"]]
    page.click("#tab-case")
    field(page, "ward").select_option(label="A")
    assert page.inner_text("#answer h2") == "Median: 3"
    assert "risk = " in page.inner_text("#answer")


def test_a_tree_of_effects_starts_with_the_largest(explore, data):
    tree = treeviz.load(data.parent / "models" / "effects.json")
    page = explore(tree, GROUPS)
    leaves = sorted((node for node in tree.model.nodes if not node.split), key=lambda node: -node.value)
    assert [int(row[0]) for row in rows(page)] == [node.id for node in leaves]
    page.click("#tab-case")
    cases = [{"visits": visits, "age": age} for visits in (7, 8, None) for age in (40, 61)]
    assert assert_agreement(typed(page.evaluate, cases), tree, cases) >= 4
