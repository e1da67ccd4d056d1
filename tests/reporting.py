"""Tables for the tests of explanations, charts and comparisons, and ways to read the results."""

import csv
from itertools import combinations

import numpy as np

from tests.reading import glyphs, pdf_pages
from tests.trees import AWKWARD

TEMPERATURES = [85, 80, 83, 70, 68, 65, 64, 72, 69, 75, 75, 72, 81, 71]
NAMES = [*AWKWARD, "a|b*c*", "100% {x} ~^", "[1] --`a`", "湿度"]


def columns(path):
    with path.open(encoding="utf-8") as file:
        return {name: list(cells) for name, *cells in zip(*csv.reader(file), strict=True)}


def with_id(data):
    return {"ID": [f"D{number}" for number in range(1, 15)], **columns(data / "tennis.csv")}


def noisy(seed=0, rows=200, classes=3, gaps=0.0):
    """Two numeric and two categorical columns, which tell the class imperfectly."""
    chance = np.random.default_rng(seed)
    a, b = chance.normal(size=(2, rows)).round(2)
    c, d = chance.integers(0, 3, rows), chance.integers(0, 4, rows)
    y = ((a > 0) * 1 + (c == 1) + (b > 1) + chance.integers(0, classes, rows) * (chance.random(rows) < 0.4)) % classes
    table = {"a": a.tolist(), "b": b.tolist(), "c": [f"c{n}" for n in c], "d": [f"d{n}" for n in d]}
    table = {name: [None if chance.random() < gaps else cell for cell in cells] for name, cells in table.items()}
    return table | {"y": [f"class {n}" for n in y]}


def awkward():
    """Every awkward name as a column and as a category, and some as the target and its classes."""
    chance = np.random.default_rng(1)
    table = {name: chance.choice(NAMES, 90).tolist() for name in NAMES}
    return table | {"$y$ #1": [NAMES[NAMES.index(cell) % 3] for cell in table[NAMES[0]]]}


def prose(report):
    """The text on one line, however it was wrapped and aligned."""
    return " ".join(str(report).split())


def section(report, node):
    return prose(report).split(f"Node {node}: ")[1].split(" Node ")[0]


def assert_printable(pdf):
    """No glyph is under 7 pt, off its page or on top of another."""
    assert min(glyph.size for glyph in glyphs(pdf)) >= 6.99
    for page in pdf_pages(pdf):
        inked = [one for one in page if hasattr(one, "get_text") and one.get_text().strip()]
        assert all(one.x0 >= 0 and one.x1 <= page.width and one.y0 >= -1 and one.y1 <= page.height + 1 for one in inked)
        for one, other in combinations(inked, 2):
            across = min(one.x1, other.x1) - max(one.x0, other.x0)
            assert across < 0.4 * min(one.width, other.width) or abs(one.y0 - other.y0) > 0.7 * one.size, (one, other)
