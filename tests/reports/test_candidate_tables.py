"""The candidates that a student checks by hand: each value's Gini index, and the gains beside each step."""

import re
from itertools import product

import pytest

import treeviz
from treeviz.drawing.export import request_for
from treeviz.figure.compose import compose
from treeviz.options.given import Options


def working(table, **options):
    tree = treeviz.fit(table, algorithm="cart", prune=False, **options)
    return treeviz.explain(tree, table, node=0).to_markdown()


def value_rows(text):
    """Each value with its index; those in bold keep their stars."""
    return re.findall(r"(?m)^\| (\S+) +\| +\$[^|]*\\times[^|]*\| +(\S+) \|$", text)


def test_each_value_has_its_gini_index(data):
    # Overcast: 10/14 × 0.5. Sunny: 5/14 × 0.48 + 9/14 × 28/81. Rain: 5/14 × 0.48 + 9/14 × 4/9.
    rows = value_rows(working(data / "tennis.csv"))
    assert rows[:3] == [("Sunny", "0.394"), ("**Overcast**", "**0.357**"), ("Rain", "0.457")]
    assert [name for name, _ in rows[3:]] == ["**Hot**", "Mild", "Cool"]


def test_missing_is_a_value_and_a_better_subset_is_said_to_be_one():
    text = working({"a": ["p", "q", "r", None] * 2, "y": ["u", "u", "v", "v"] * 2})
    assert value_rows(text) == [(name, "0.333") for name in ("p", "q", "r", "missing")]
    assert "A subset of several values does better" in text


def test_a_value_that_leaves_too_few_rows_is_not_called_the_best():
    text = working({"a": list("pqqqrrr"), "y": list("uvvvvvv")}, min_leaf=2)
    assert ("p", "0.000") in value_rows(text) and "leaves too few rows" in text


def test_each_cut_of_a_number_has_its_gini_index():
    text = working({"a": [1.0, 2.0, 3.0, 4.0], "y": list("uuvv")})
    assert re.search(r"Gini \w+ +\| +0.333 \| +\*\*0.000\*\* \| +0.333", text)


def test_id3_has_no_such_table(tennis, data):
    assert "against all the others" not in treeviz.explain(tennis, data / "tennis.csv").to_markdown()


def steps_of(tree, table, **options):
    asked = request_for(tree, Options.of(options, data=table, steps=True), ["pages"], "on .pdf")
    return compose(asked.only(), paged=True).pages


def panel_of(page):
    return next((group for group in page.groups if group.role == "candidates"), None)


def test_each_step_shows_the_gains_of_the_split_that_comes_next(tennis, data):
    *pages, last = steps_of(tennis, data / "tennis.csv")
    texts = [[mark for mark in panel_of(page).marks if hasattr(mark, "text")] for page in pages]
    assert [own[0].text for own in texts] == ["all rows", "Outlook = Sunny", "Outlook = Rain"]
    # Each row is its name, its ratio and its gain. The gains are Mitchell's.
    gains = [{name.text: gain.text for name, gain in zip(own[4::3], own[6::3], strict=True)} for own in texts]
    assert gains[0] == {"Outlook": "0.247", "Humidity": "0.152", "Wind": "0.048", "Temperature": "0.029"}
    assert gains[1] == {"Humidity": "0.971", "Temperature": "0.571", "Wind": "0.020"}
    assert [mark.text for mark in texts[1][1:] if mark.bold] == ["Humidity", "1.000", "0.971"]
    assert panel_of(last) is None


@pytest.mark.parametrize("options", [{}, {"page": "slide"}, {"cards": "plain"}, {"layout": "right", "width": "170mm"}])
def test_the_candidates_cover_nothing_and_stay_on_the_page(data, options):
    table = data / "oranges.csv"
    pages = steps_of(treeviz.fit(table, algorithm="id3"), table, **options)
    assert len({(page.width, page.height) for page in pages}) == 1
    for page in pages[:-1]:
        panel = panel_of(page)
        assert 0 < panel.x < page.width - panel.width and 0 < panel.y < page.height - panel.height
        for own, other in product([panel], (group for group in page.groups if group is not panel and group.width)):
            is_beside = own.x > other.x + other.width or other.x > own.x + own.width
            assert is_beside or own.y > other.y + other.height or other.y > own.y + own.height


def test_without_the_table_a_note_says_how_to_get_them(tennis, caplog):
    caplog.set_level("INFO", "treeviz")
    assert not any(map(panel_of, steps_of(tennis, None)))
    assert "with data=TABLE, each step also shows" in caplog.text
