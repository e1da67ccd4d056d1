import numpy as np
import pytest

import treeviz
from tests.reporting import columns, prose, with_id


def test_tennis(cli, data):
    text = prose(cli("data", data / "tennis.csv").out)
    assert "14 rows and 5 columns. The target is PlayTennis." in text
    assert "1 Sunny Hot High Weak No" in text
    assert "Outlook categorical 3 0 Sunny (5), Overcast (4), Rain (5)" in text
    assert "No 5 36% Yes 9 64%" in text
    assert "H(D) = −5/14 log₂(5/14) − 9/14 log₂(9/14) = 0.940" in text
    assert "Outlook 0.694 0.247 1.577 0.156 Humidity 0.788 0.152 1.000 0.152" in text


def test_a_chinese_table_is_described_in_chinese(data):
    found = treeviz.describe(data / "dating.csv", categorical="身高")
    assert "身高 0.800 0.171 1.522 0.112" in prose(found)
    assert "信息增益" in str(found)
    assert found.counts == {"满意": 3, "不满意": 2}
    assert found.entropy == pytest.approx(0.971, abs=5e-4)
    assert found.candidates["年龄"].gain == pytest.approx(0.420, abs=5e-4)


def test_missing_cells_numbers_and_dates():
    days = ["2024-01-01", "2024-01-03", "2024-01-05", "2024-01-07", "2024-01-09"]
    found = treeviz.describe({"x": [1, 2, None, 8, 9], "day": days, "y": ["a", "a", "b", "b", None]})
    text = prose(found)
    assert "x numeric 4 1 1 to 9, median 5" in text
    assert "day date 5 0 2024-01-01 to 2024-01-09, median 2024-01-05" in text
    assert "for want of a target: 1 row" in text
    # Three known rows of four, parted perfectly: 3/4 × H(1/3).
    assert "x 5 0.000 0.689" in text


def test_a_continuous_target():
    text = prose(treeviz.describe({"x": [1, 2, 3, 4], "y": [1.5, 2.5, 10.5, 13.5]}))
    assert "a mean of 7" in text
    assert "x 2.5 1.25 25" in text


def test_an_id_is_left_out_as_the_learner_would(data):
    assert "The learner leaves out ID" in prose(treeviz.describe(with_id(data)))
    assert "ID 0.000 0.940 3.807 0.247" in prose(treeviz.describe(with_id(data), categorical="ID"))


def test_a_wide_table_is_bounded_and_keeps_its_target():
    chance = np.random.default_rng(0)
    found = treeviz.describe({f"x{n}": chance.normal(size=30) for n in range(500)} | {"goal": ["p", "q"] * 15})
    first_rows = str(found).split("Columns")[0].split("First rows")[1]
    assert "goal" in first_rows
    assert "columns are left out" in prose(first_rows)
    assert "… and 301 more columns" in str(found)
    assert max(map(len, str(found).splitlines())) <= 100
    assert len(found.columns) == 501


def test_an_unusable_last_column_still_shows_the_table(data, caplog):
    table = columns(data / "tennis.csv") | {"notes": [None] * 14}
    assert "Outlook categorical" in prose(treeviz.describe(table))
    assert "has no values" in caplog.text
    with pytest.raises(treeviz.TreevizError, match="has no values"):
        treeviz.describe(table, target="notes")


def test_an_unknown_target_is_named_with_the_columns(cli, data):
    done = cli("data", data / "tennis.csv", "--target", "play")
    assert done.code == 1
    assert "'PlayTennis'" in done.err
