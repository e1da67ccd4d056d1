"""What the explorer's file holds."""

import json
import re
import subprocess
import sys
import zlib
from base64 import b64decode

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import treeviz
from tests.awkward import grown
from treeviz.explorer import parts


def unpacked(tree, **options):
    page = treeviz.render(tree, format="html", **options).decode()
    return json.loads(zlib.decompress(b64decode(re.search(r'<script id="data"[^>]*>([^<]*)', page)[1])))


@given(st.lists(st.tuples(st.integers(0, 10**6), st.sampled_from([2, 2, 2, 3, 9, 14, 70])), min_size=1, max_size=25))
def test_every_node_is_in_a_part_that_folds_lead_to(splits):
    holder = {"": "leaf"}
    leaves = [(holder, "")]
    for number, (pick, ways) in enumerate(splits):
        owner, key = leaves.pop(pick % len(leaves))
        branches = {f"v{way}": "ab"[way % 2] for way in range(ways)}
        owner[key] = {f"f{number}": branches}
        leaves += [(branches, value) for value in branches]
    tree = treeviz.from_model(holder[""])
    held = unpacked(tree)
    cards = [card for part in held["parts"] for card in part["cards"]]
    assert sorted(card["opens"] for card in cards if card["kind"] in ("fold", "rest")) == list(
        range(1, len(held["parts"]))
    )
    assert sorted(card["node"] for card in cards if card["kind"] == "leaf") == [n.id for n in tree.nodes if n.is_leaf]
    for node in tree.nodes:
        home = held["parts"][held["nodes"][str(node.id)]["home"]]
        assert next(card["kind"] for card in home["cards"] if card["node"] == node.id) in ("split", "leaf")


def test_past_the_limit_folds_stay_shut_and_the_page_says_so(monkeypatch, caplog):
    monkeypatch.setattr(parts, "MOST_NODES", 100)
    tree = grown(601)
    count = len(unpacked(tree)["nodes"])
    assert 100 <= count < 200
    assert f"leaves {601 - count} folded" in caplog.text
    assert f"The other {601 - count} are in folds".encode() in treeviz.render(tree, format="html")


def test_no_rows_go_into_the_file():
    def held(rows):
        random = np.random.default_rng(1)
        table = {"x": random.normal(size=rows), "who": [f"secret{row % 7}" for row in range(rows)]}
        table["y"] = np.where(table["x"] > 0, "p", "q")
        return json.dumps(unpacked(treeviz.fit(table, algorithm="cart"), data=table))

    small, large = held(200), held(20_000)
    assert "secret" not in large
    assert len(large) < 1.05 * len(small)


def test_a_few_rows_do_not_give_their_values_away():
    table = {"x": [1, 2, 3, 4], "salary": [51234, 70000, 61234, 90000], "y": ["a", "a", "b", "b"]}
    rows = unpacked(treeviz.fit(table, algorithm="id3"), data=table)["nodes"]["0"]["candidates"]["rows"]
    assert [row[0].split() for row in rows] == [["x", "≤", "2"], ["salary"]]


@pytest.mark.parametrize(
    ("options", "head"),
    [
        ({"algorithm": "c45"}, ["gain", "gain ratio", "net gain ratio"]),
        ({"algorithm": "cart"}, ["fall in Gini"]),
        ({"algorithm": "cart", "criterion": "entropy"}, ["gain"]),
        ({"task": "regression"}, ["fall in MSE"]),
    ],
)
def test_candidates_are_headed_by_what_the_algorithm_compares(options, head):
    table = {"x": list(range(20)), "y": [0] * 10 + [1] * 10}
    found = unpacked(treeviz.fit(table, **options), data=table)["nodes"]["0"]["candidates"]
    assert found["head"] == ["feature", *head]
    assert float(found["rows"][0][1]) == {"gain": 1, "fall in Gini": 0.5, "fall in MSE": 0.25}[head[0]]


def test_a_table_without_the_target_can_still_supply_a_row(data, caplog):
    tree = treeviz.fit(data / "tennis.csv")
    held = unpacked(tree, data={"Outlook": ["Sunny"], "Humidity": ["High"], "Wind": ["Weak"]}, row=1)
    assert "candidates" not in held["nodes"]["0"]
    assert "no candidate splits" in caplog.text


def test_the_same_tree_gives_the_same_bytes(data):
    first, second = (treeviz.render(treeviz.fit(data / "glasses.csv"), format="html") for _ in range(2))
    assert first == second


def test_a_losing_threshold_keeps_the_digits_that_part_the_rows():
    table = {"x": list(range(12)), "stamp": [10**13 + 2 * (row > 4) for row in range(12)], "y": ["a"] * 6 + ["b"] * 6}
    tree = {"x": {"<= 5.5": {"stamp": {"<= 0": "a", "> 0": "a"}}, "> 5.5": "b"}}
    rows = unpacked(tree, data=table)["nodes"]["0"]["candidates"]["rows"]
    assert [row[0].split() for row in rows] == [["x", "≤", "5"], ["stamp", "≤", "10000000000001"]]


def test_names_in_the_title_and_the_legend_stay_text():
    tree = treeviz.fit({"x": [1, 2, 3, 4], "<u>y": ["<u>a", "<u>a", "b", "b"]}, algorithm="cart")
    page = treeviz.render(tree, format="html").decode()
    assert "<u>" not in page
    assert "<h1>Decision tree for &lt;u&gt;y</h1>" in page
    assert "</i>&lt;u&gt;a</span>" in page


def test_only_html_loads_the_template_engine():
    code = """
import sys, treeviz
for kind in ("pdf", "html"):
    treeviz.render({"x": {"p": "a", "q": "b"}}, format=kind)
    print("jinja2" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["False", "True"]


def test_an_outline_is_reported_and_plain_cards_are_drawn(tennis, caplog):
    treeviz.render(tennis, format="html", layout="outline")
    assert "no effect on .html" in caplog.text
    assert b">Outlook?</text>" in treeviz.render(tennis, format="html", cards="plain")


def test_a_plain_page_needs_no_warning(tennis, caplog):
    treeviz.render(tennis, format="html")
    assert [record.message for record in caplog.records if record.levelname == "WARNING"] == []
