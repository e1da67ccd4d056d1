"""What is printed names a table's columns and values as the table does."""

import treeviz

BY_POSITION = {"feature": 1, "threshold": 4.5, "left": {"label": "p"}, "right": {"label": "q"}}
TABLE = {"height": [5, 6, 5, 6], "width": [1, 2, 7, 8], "depth": [3, 3, 3, 3], "kind": list("ppqq")}


def test_a_feature_known_by_position_is_shown_under_its_columns_name():
    assert "width?" in treeviz.show(BY_POSITION, data=TABLE)
    working = str(treeviz.explain(BY_POSITION, TABLE))
    assert "width" in working
    assert "x1" not in working


def test_the_users_own_name_comes_first():
    assert "span?" in treeviz.show(BY_POSITION, data=TABLE, rename={"x1": "span"})


def test_a_list_with_times_of_day_reads_back():
    table = {"time": ["06:00", "07:30", "15:00", "18:30"], "part": ["am", "am", "pm", "pm"]}
    printed = treeviz.show(treeviz.fit(table), "list")
    assert printed == "time({≤ 07:30}am,{> 07:30}pm)"
    assert treeviz.from_model(printed).predict(table).tolist() == table["part"]


def test_a_list_with_a_numeral_reads_back():
    table = {"sales": ["1.5万", "2.5万", "8万", "9万"], "kind": list("ppqq")}
    printed = treeviz.show(treeviz.fit(table), "list")
    assert treeviz.from_model(printed).predict(table).tolist() == table["kind"]
