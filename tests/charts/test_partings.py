from copy import deepcopy
from itertools import product
from xml.etree import ElementTree

import pytest

import treeviz
from tests.reading import svg_texts
from tests.reporting import assert_printable, prose

NAMES = [f"question {letter}" for letter in "abcde"]


def full(depth):
    """A tree with three branches at every node. One of depth 4 parts from a deeper one at each of its 81 leaves."""
    tree = {NAMES[depth - 1]: {"x": "no", "y": "yes", "z": "no"}}
    for name in reversed(NAMES[: depth - 1]):
        tree = {name: {cell: deepcopy(tree) for cell in "xyz"}}
    return tree


def numbers_in(svg, role):
    for text in ElementTree.fromstring(svg).findall(f".//{{*}}g[@class='treeviz-{role}']/{{*}}text"):
        first, _, last = text.text.partition("–")
        yield from range(int(first), int(last or first) + 1)


def test_the_table_has_every_whole_path():
    text = prose(treeviz.compare(full(5), full(4)))
    for number, cells in enumerate(product("xyz", repeat=4), 1):
        assert f"{number} " + " › ".join(map("{} = {}".format, NAMES, cells)) in text


@pytest.mark.parametrize("look", [{"width": "170mm"}, {"page": "slide"}, {"width": "170mm", "layout": "down"}])
def test_each_tree_marks_every_parting_once_on_its_node_or_on_a_fold(look):
    svg = treeviz.compare(full(5), full(4), **look).export("svg")
    hidden = list(numbers_in(svg, "hidden-partings"))
    assert hidden and sorted([*hidden, *numbers_in(svg, "parting")]) == sorted([*range(1, 82)] * 2)
    assert "Hollow ones lie within a fold." in " ".join(svg_texts(svg))


def test_two_teaching_trees_are_whole_on_a_slide(data, caplog):
    one, other = (treeviz.fit(data / "lenses.csv", algorithm=name) for name in ("id3", "c4.5"))
    pair = treeviz.compare(one, other, page="slide")
    cards = ElementTree.fromstring(pair.export("svg")).findall(".//{*}g[@class='treeviz-leaf']")
    assert len(cards) == one.model.leaf_count() + other.model.leaf_count() and "folded" not in caplog.text
    assert_printable(pair.export("pdf"))


@pytest.mark.parametrize(("pruning", "how"), [("pre", "pre-pruning"), ("post", "post-pruning")])
def test_a_ringed_tree_off_the_pruning_curves_is_labelled_and_explained(pruning, how):
    # Both lower splits mend one training row, so cost-complexity cuts them together. Only the first holds up.
    training = {"a": list("xxxxzzzz"), "b": list("uuuvuuuv"), "y": list("pppqqqqp")}
    validation = {"a": list("xxzzzz"), "b": list("uvuuvu"), "y": list("pqqqqp")}
    tree = treeviz.fit(training, algorithm="id3", validation=validation, pruning=pruning)
    texts = svg_texts(treeviz.chart("pruning", tree, training, validation=validation).export("svg"))
    errors = [1 - treeviz.score(tree, own).accuracy for own in (training, validation)]
    assert "this tree" in texts and f"comes from {how}" in " ".join(texts)
    assert "error is {:.1%} in training and {:.1%} held out".format(*errors) in " ".join(texts)
