"""Figures and worked calculations in a notebook or a page, on a phone and on paper."""

import re

import pytest

import treeviz

# Notebooks shrink any picture to the width of its cell.
NOTEBOOK = '<meta charset="utf-8"><meta name="viewport" content="width=device-width"><style>svg{max-width:100%}</style>'
# Each formula or cell that reaches past the right edge of the window.
CUT_OFF = """[...document.querySelectorAll("math, td")]
    .filter((one) => one.getBoundingClientRect().right > document.documentElement.clientWidth)
    .map((one) => one.textContent)"""
MANY_CLASSES = {
    "a long name for a feature": list("ppppppppqqqqqqqq"),
    "x": list(range(16)),
    "y": list("abcdefghabcdijkl"),
}


def notebook(tmp_path, shown):
    (path := tmp_path / "notebook.html").write_text(f"<!doctype html>{NOTEBOOK}{shown._repr_html_()}", "utf-8")
    return path


def test_a_figure_stays_readable_and_scrolls_on_a_phone(visit, tmp_path):
    page = visit(notebook(tmp_path, treeviz.fit(MANY_CLASSES, algorithm="id3")), phone=True)
    sizes = page.locator("text").evaluate_all("all => all.map(t => t.getAttribute('font-size') * t.getScreenCTM().a)")
    assert min(sizes) > 8.9
    assert page.locator(".treeviz").evaluate("own => own.scrollWidth > own.clientWidth")
    assert page.evaluate("document.documentElement.scrollWidth") == 390


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart"])
def test_a_working_is_whole_on_a_phone(visit, tmp_path, algorithm):
    treeviz.explain(treeviz.fit(MANY_CLASSES, algorithm=algorithm), MANY_CLASSES, 0).save(tmp_path / "working.html")
    page = visit(tmp_path / "working.html", phone=True)
    assert page.locator("math").count() > 10
    assert page.evaluate(CUT_OFF) == []


def test_a_long_numerator_breaks_too(visit, tmp_path):
    table = {f"f{column}": [f"v{row // (column + 2) % 2}" for row in range(60)] for column in range(7)}
    table["y"] = ["a"] * 25 + ["b"] * 35
    treeviz.explain(treeviz.fit(table, algorithm="c45", prune=False), table, 0).save(tmp_path / "working.html")
    page = visit(tmp_path / "working.html", phone=True)
    assert ")∕7" in page.text_content("body")
    assert page.evaluate(CUT_OFF) == []


def test_a_working_scrolls_in_a_cell_and_prints_whole(visit, tmp_path):
    working = treeviz.explain(treeviz.fit(MANY_CLASSES, algorithm="id3"), MANY_CLASSES)
    page = visit(notebook(tmp_path, working), viewport={"width": 700, "height": 900})
    scrolls = "own => own.scrollHeight > own.clientHeight + 1"
    assert page.locator(".treeviz-document").evaluate(scrolls)
    page.emulate_media(media="print")
    assert not page.locator(".treeviz-document").evaluate(scrolls)
    assert page.evaluate(CUT_OFF.replace("math, td", "math, td, svg")) == []


@pytest.mark.parametrize(("theme", "is_dark"), [("default", False), ("dark", True)])
def test_a_transparent_figure_lies_on_a_mat_that_suits_its_ink(visit, tmp_path, tennis, theme, is_dark):
    page = visit(notebook(tmp_path, treeviz.chart("importances", tennis, theme=theme, transparent=True)))
    colour = page.locator("svg").evaluate("own => getComputedStyle(own.parentElement).backgroundColor")
    assert colour.startswith("rgb(")
    assert (sum(map(int, re.findall(r"\d+", colour))) < 380) == is_dark
