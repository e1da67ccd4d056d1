"""A split into several ranges of one number reads back from each form that treeviz writes."""

import numpy as np
import pytest

import treeviz

FORMS = {
    "text": treeviz.show,
    "list": lambda tree: treeviz.show(tree, "list"),
    "dict": lambda tree: treeviz.show(tree, "dict"),
    "cards": treeviz.to_dot,
    "plain": lambda tree: treeviz.to_dot(tree, cards="plain"),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("gap", [1, 3])
@pytest.mark.parametrize("steps", [1, 4])
def test_a_chaid_tree_reads_back(form, gap, steps):
    x = np.tile(np.arange(8 * steps) / steps, 40)
    y = np.searchsorted([0.9, 3.9, 4.9], x) % 3
    table = {"x": [*x, *[None] * 40], "y": ["abcd"[own] for own in [*y, *[gap] * 40]]}
    tree = treeviz.fit(table, algorithm="chaid", max_depth=1)
    assert len(tree.root.children) > 3
    assert list(treeviz.from_model(FORMS[form](tree)).predict(table)) == list(tree.predict(table))


def test_bands_that_do_not_meet_stay_categories():
    tree = treeviz.from_model({"age": {"<=30": "no", "31-40": "yes", ">40": "no"}})
    assert list(tree.predict({"age": ["31-40"]})) == ["yes"]
