"""A feature that a source tests only for presence may hold words."""

import pytest

import treeviz
from treeviz.errors import TableError

TABLE = {"remark": ["late", None, "rude", "?"], "y": ["a", "b", "a", "b"]}
ASKS = {"remark": {"is present": "a", "is missing": "b"}}


def test_words_are_present():
    assert treeviz.from_model(ASKS).predict(TABLE).tolist() == TABLE["y"]
    assert [node.samples for node in treeviz.recount(ASKS, TABLE).nodes] == [4, 2, 2]
    assert treeviz.render(ASKS, format="svg", row={"remark": "late"})


def test_words_are_still_refused_where_a_number_is_compared():
    tree = treeviz.from_model({"remark": {"is present": {"remark": {"<= 1": "a", "> 1": "b"}}, "is missing": "b"}})
    with pytest.raises(TableError, match="not a number"):
        tree.predict(TABLE)
